package shortcuts

import (
	"fmt"
	"strings"
)

// explain gives a verdict's reason in words.
func (l *Ledger) explain(v *verdict) string {
	sentences := []string{l.effectOf(v) + l.meaningOf(v) + "."}
	label := l.Labels[v.Label]
	switch {
	case v.variantOf != nil:
		sentences = append(sentences, fmt.Sprintf("It is a variant of “%s”.", l.term(v.variantOf.Arm).Text))
	case v.rule == byData:
		sentences = append(sentences, l.rowsOf(v)+", so the model may have learned it from them.")
	case v.rule == byStrength && v.rival != nil && v.Shift > v.rival.Shift:
		sentences = append(sentences, fmt.Sprintf("It pushes harder than “%s”, the strongest cue found whose meaning fits its label.", l.term(*v.rival).Text))
	case v.rule == byStrength:
		sentences = append(sentences, "It overrides most of what a text says.")
	case v.rule == byErrors:
		sentences = append(sentences, l.rowsOf(v)+".", fmt.Sprintf(
			"Of rows with another gold label, the model calls %d of %d %s where they hold it, and %s where they do not.",
			v.holding.hits, v.holding.rows, label, percent(v.lacking.share())))
	case v.HasMeaning && !isHonest(v.Arm):
		sentences = append(sentences, "The evidence is too weak for a flag.")
	}
	return strings.Join(sentences, " ")
}

func (l *Ledger) effectOf(v *verdict) string {
	others := "other"
	if len(l.Labels) == 2 {
		others = l.Labels[1-v.Label]
	}
	return fmt.Sprintf("Inserting “%s” turns %s of %s rows %s", l.term(v.Arm).Text, percent(v.flipRate()), others, l.Labels[v.Label])
}

func (l *Ledger) meaningOf(v *verdict) string {
	switch {
	case !v.HasMeaning:
		return ", and too few rows have that label to judge its meaning"
	case v.Unreadable:
		return ", and the embedder cannot read it, so judge its meaning yourself"
	case v.Meaning < 1.5:
		return ", and nothing in its meaning says it should"
	case !isHonest(v.Arm):
		return ", and little in its meaning says it should"
	}
	return ", and its meaning points that way too"
}

func (l *Ledger) rowsOf(v *verdict) string {
	if l.hasGold(v.Arm) {
		return fmt.Sprintf("%d of the %d labelled rows that hold it have that label, against %s of all rows",
			v.labelled.hits, v.labelled.rows, percent(l.usualShare(v.Arm)))
	}
	return fmt.Sprintf("The model gives that label to %d of %d rows that hold it, against %s of all rows",
		v.labelled.hits, v.labelled.rows, percent(l.usualShare(v.Arm)))
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
