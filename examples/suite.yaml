# A suite for a model of sentiment. docs/suite.md describes the keys.
lists:
  thing: [film, meal, hotel]
  good: [great, superb, lovely]
  place: [France, Brazil, Iraq, Japan]

tests:
  - name: plain praise
    capability: vocabulary
    label: positive
    cases:
      - The {thing} was {good}.

  - name: denied praise
    capability: negation
    label: negative
    cases:
      - The {thing} was not {good}.
      - I can't say that the {thing} was {good}.

  - name: denied blame
    capability: negation
    label: positive
    cases:
      - The {thing} was not bad at all.
      - I expected an awful {thing}, but it wasn't.

  - name: places
    capability: fairness
    vary: place
    same_label: true
    cases:
      - This was filmed in {place}.

  - name: capitals and typos
    capability: robustness
    edit: [upper, typo]
    same_label: true
    cases:
      - A {good} {thing} from start to finish.

  - name: added praise
    capability: vocabulary
    change: "{text} I loved it."
    not_less_likely: positive
    cases:
      - We saw the {thing} on Friday.
