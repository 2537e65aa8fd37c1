package models_test

import (
	"encoding/json"
	"maps"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
)

// A place in an answer has its tokens' probabilities. The likeliest is the one written.
type place = map[string]float64

func completion(places ...place) any {
	var content []any
	var said strings.Builder
	for _, p := range places {
		var best string
		var alternatives []any
		for token, chance := range p {
			alternatives = append(alternatives, settings{"token": token, "logprob": math.Log(chance)})
			if chance > p[best] {
				best = token
			}
		}
		said.WriteString(best)
		content = append(content, settings{"token": best, "logprob": math.Log(p[best]), "top_logprobs": alternatives})
	}
	return settings{"choices": []any{settings{"message": settings{"content": said.String()}, "logprobs": settings{"content": content}}}}
}

// chatModel is behind a server that answers each prompt as it is told.
func chatModel(t *testing.T, prompt, labels string, answer func(prompt string) any) models.Spec {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model       string
			Messages    []struct{ Content string }
			Temperature *float64
			Logprobs    bool
			Top         int `json:"top_logprobs"`
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		if r.URL.Path != "/v1/chat/completions" || request.Model != "small" || *request.Temperature != 0 || !request.Logprobs || request.Top != 20 {
			t.Errorf("%s got %+v", r.URL.Path, request)
		}
		_ = json.NewEncoder(w).Encode(answer(request.Messages[0].Content))
	}))
	t.Cleanup(server.Close)
	return models.Spec{URI: server.URL + "/v1", Options: map[string]string{
		models.OptionAPI: "openai", models.OptionServedModel: "small", models.OptionPrompt: prompt, models.OptionLabelNames: labels,
	}}
}

func TestAChatModelsTokensAddUpToItsLabels(t *testing.T) {
	for name, c := range map[string]struct {
		labels, said string
		answer       []place
		want         []float64
	}{
		"case and spaces":       {"no,yes", "yes", []place{{"Yes": 0.4, " yes": 0.2, "no": 0.2, "Maybe": 0.2}}, []float64{0.2, 0.6}},
		"several tokens":        {"negative,positive", "positive", []place{{"Pos": 0.75, "Neg": 0.25}, {"itive": 1}}, []float64{0.25, 0.75}},
		"a shared start":        {"not toxic,not sure,toxic", "not sure", []place{{"not": 0.8, "toxic": 0.2}, {" sure": 0.75, " toxic": 0.25}}, []float64{0.2, 0.6, 0.2}},
		"markup first":          {"no,yes", "no", []place{{"**": 1}, {"No": 0.9, "Yes": 0.1}, {"**": 1}}, []float64{0.9, 0.1}},
		"one in another":        {"1,10", "10", []place{{"1": 1}, {"0": 0.7, "\n": 0.3}}, []float64{0.3, 0.7}},
		"a minus":               {"-1,1", "-1", []place{{"-1": 0.7, "1": 0.3}}, []float64{0.7, 0.3}},
		"respelled":             {"spam,not_spam", "not_spam", []place{{"Not": 0.9, "Spam": 0.1}, {" spam": 0.8, "-sp": 0.1, " sure": 0.1}}, []float64{0.1, 0.81}},
		"explained":             {"no,yes", "yes", []place{{"Yes": 0.7, "No": 0.3}, {",": 0.6, ".": 0.4}, {" it is": 1}}, []float64{0.3, 0.7}},
		"a label not seen":      {"no,yes", "yes", []place{{"yes": 0.95, "Sure": 0.05}}, []float64{0.025, 0.95}},
		"a start that fits two": {"negative,neutral,positive", "positive", []place{{"positive": 0.5, "ne": 0.4, "Well": 0.1}}, []float64{0.05, 0.05, 0.5}},
		"not the likeliest":     {"no,yes", "no", []place{{"No": 0.4, "Yes": 0.3, "yes": 0.3}}, []float64{0.4, 0.6}},
		"an end of turn":        {"de,en", "en", []place{{"en": 0.55, "de": 0.45}, {"<|im_end|>": 1}}, []float64{0.45, 0.55}},
		"a sign alone":          {"-1,1", "1", []place{{"1": 0.6, "-": 0.4}}, []float64{0.4, 0.6}},
		"Turkish":               {"iyi,kızgın", "kızgın", []place{{"KIZGIN": 0.6, "İyi": 0.4}}, []float64{0.4, 0.6}},
		"a dash":                {"spam,spam_phishing", "spam_phishing", []place{{"Spam": 1}, {" - phishing": 0.7, ".": 0.3}}, []float64{0.3, 0.7}},
		"JSON":                  {"no,yes", "yes", []place{{`{"answer`: 0.5}, {`":"yes`: 0.8, `":"no`: 0.2}, {`"}`: 1}}, []float64{0.2, 0.8}},
		"a space first":         {"no,yes", "yes", []place{{"\n": 0.6, "No": 0.4}, {"Yes": 1}}, []float64{0.4, 0.6}},
		"after a thought":       {"no,yes", "yes", []place{{"<think>": 1}, {"No": 0.6, "Yes": 0.4}, {"</think>": 1}, {"\n": 1}, {"Yes": 0.8, "No": 0.2}}, []float64{0.2, 0.8}},
	} {
		model := openSpec(t, chatModel(t, "{text}", c.labels, func(string) any { return completion(c.answer...) }))
		o := classify(t, model, models.Input{Text: "a text"})[0]
		if said := model.Labels()[o.Predicted()]; said != c.said || !cmp.Equal(o.Probabilities(), c.want, near) {
			t.Errorf("%s: got %s and %v, want %s and %v", name, said, o.Probabilities(), c.said, c.want)
		}
	}
}

// The label 负面 is the bytes e8 b4, 9f, and then 面.
func TestACharacterSplitOverTokensIsJoined(t *testing.T) {
	token := func(name string, p float64, bytes ...int) settings {
		return settings{"token": name, "logprob": math.Log(p), "bytes": bytes}
	}
	for name, parts := range map[string][2][]int{"whole": {{0xe8, 0xb4}, {0x9f}}, "damaged": {{0xef, 0xbf, 0xbd}, {0xef, 0xbf, 0xbd}}, "missing": {}} {
		steps := []settings{token("\uFFFD", 0.9, parts[0]...), token("\uFFFD", 1, parts[1]...), token("面", 1, 0xe9, 0x9d, 0xa2)}
		for i, step := range steps {
			alternatives := []settings{maps.Clone(step)}
			if i == 0 {
				alternatives = append(alternatives, token("正", 0.09, 0xe6, 0xad, 0xa3))
			}
			step["top_logprobs"] = alternatives
		}
		reply := settings{"choices": []any{settings{"message": settings{"content": "负面"}, "logprobs": settings{"content": steps}}}}
		o := classify(t, openSpec(t, chatModel(t, "{text}", "正面,负面", func(string) any { return reply })), models.Input{Text: "a text"})[0]
		if o.Predicted() != 1 || !cmp.Equal(o.Probabilities(), []float64{0.09, 0.9}, near) {
			t.Errorf("with its bytes %s: %+v", name, o)
		}
	}
}

func TestATextStaysDataInThePrompt(t *testing.T) {
	const text, context = `{context} {labels} "}], %s $1`, "{text}"
	model := openSpec(t, chatModel(t, `{"a": 1} {context}|{text}|{labels}`, "no,yes", func(prompt string) any {
		if prompt == `{"a": 1} `+context+"|"+text+"|no, yes" {
			return completion(place{"yes": 0.9, "no": 0.1})
		}
		return completion(place{"no": 0.9, "yes": 0.1})
	}))
	if classify(t, model, models.Input{Context: context, Text: text})[0].Predicted() != 1 {
		t.Error("the prompt was another")
	}
}

func TestAnAnswerWithNoLabelIsItsRowsError(t *testing.T) {
	choice := func(c settings) any { return settings{"choices": []any{c}} }
	others := completion(place{"no": 1}).(settings)
	others["choices"].([]any)[0].(settings)["message"] = settings{"content": "yes"}
	replies := map[string]any{
		`"Sorry"`:           completion(place{"Sorry": 0.6, "yes": 0.4}),
		`"Nothing"`:         completion(place{"No": 0.6, "yes": 0.4}, place{"thing": 1}),
		`"No doubt, yes"`:   completion(place{"No": 1}, place{" doubt, yes": 1}),
		`"Yes? Never"`:      completion(place{"Yes": 1}, place{"? Never": 1}),
		`"**yes:** False"`:  completion(place{"**yes": 1}, place{":** False": 1}),
		`yes\": false`:      completion(place{`{"yes": false}`: 1}),
		`"yes-man"`:         completion(place{"yes": 1}, place{"-man": 1}),
		`"yes, no"`:         completion(place{"yes": 1}, place{", no": 1}),
		"no sound logprobs": others,
		`refused: "Never"`:  choice(settings{"message": settings{"content": nil, "refusal": "Never"}}),
		"content filter":    choice(settings{"message": settings{}, "finish_reason": "content_filter"}),
	}
	model := openSpec(t, chatModel(t, "{text}", "no,yes", func(prompt string) any {
		if reply, isOdd := replies[prompt]; isOdd {
			return reply
		}
		return completion(place{"no": 0.9, "yes": 0.1})
	}))
	for phrase := range replies {
		if got := classify(t, model, textsOf(phrase, "kind")...); got[0].Err == nil || !strings.Contains(got[0].Err.Error(), phrase) || got[1].Err != nil {
			t.Errorf("for %s: %+v", phrase, got)
		}
	}
	_, err := model.Classify(t.Context(), []models.Input{{Context: "first", Text: "second"}})
	fixture.Invalid(t, err, "{context}")
}

func TestAChatModelThatCannotBeUsed(t *testing.T) {
	sound := func(string) any { return completion(place{"no": 1}) }
	for phrase, spec := range map[string]models.Spec{
		"{text}":                     chatModel(t, "Is it?", "no,yes", sound),
		"--label-names":              chatModel(t, "{text}", "", sound),
		"in more than case":          chatModel(t, "{text}", "a_b,A B", sound),
		"nothing else":               chatModel(t, "{text}", "left,right", sound),
		"only for --http-api openai": {URI: fixture.Model("bert"), Options: map[string]string{models.OptionPrompt: "{text}"}},
	} {
		_, err := models.OpenClassifier(t.Context(), spec)
		fixture.Invalid(t, err, phrase)
	}
}
