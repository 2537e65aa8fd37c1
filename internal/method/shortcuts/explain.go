package shortcuts

import (
	"fmt"
	"strings"
	"unicode"
)

// MostUnreadable is the share of the text that the embedder may lack tokens for, before its judgement is in doubt.
const MostUnreadable = 0.15

// explain gives a verdict's reason in words.
func (l *Ledger) explain(v *verdict) string {
	sentences := []string{l.effectOf(v) + l.meaningOf(v) + "."}
	label := l.Labels[v.Label]
	switch {
	case v.variantOf != nil:
		sentences = append(sentences, fmt.Sprintf("It is a variant of “%s”.", l.term(v.variantOf.Arm).Text))
	case v.rule == ByData:
		sentences = append(sentences, l.rowsOf(v)+", so the model may have learned it from them.")
		if v.flips().share() < 0.2 {
			sentences = append(sentences, "It pushes harder than ordinary strong words. If these are training rows, which a model has by heart, expect it to turn far more of new ones.")
		}
	case v.rule == ByStrength && v.flips().low() >= 0.7:
		sentences = append(sentences, "It outweighs what most texts say.")
	case v.rule == ByStrength && l.strength(v.Arm) > 10:
		sentences = append(sentences, "It pushes far harder than ordinary words.")
	case v.rule == ByStrength:
		sentences = append(sentences, fmt.Sprintf("Word for word, it pushes %.1f times as hard as the model's ordinary strong words.", l.strength(v.Arm)))
	case v.rule == byErrors:
		sentences = append(sentences, l.rowsOf(v)+".", fmt.Sprintf(
			"Of rows with another gold label, the model calls %d of %d “%s” where they hold it, and %s where they do not.",
			v.holding.hits, v.holding.rows, label, percent(v.lacking.share())))
	case v.meansLessThan(honestMeaning) && v.IsBorneOut:
		sentences = append(sentences, "The rows that hold it deserve that label by all that they say.")
	case v.meansLessThan(honestMeaning):
		sentences = append(sentences, "The embedder misses many honest words too, so that alone is no reason for a flag.")
	}
	return strings.Join(sentences, " ")
}

func (l *Ledger) effectOf(v *verdict) string {
	isPlainWord := func(label string) bool {
		return !strings.ContainsFunc(label, func(r rune) bool { return !unicode.IsLetter(r) })
	}
	var change string
	switch to := l.Labels[v.Label]; {
	case len(l.Labels) > 2:
		change = fmt.Sprintf("other rows into “%s”", to)
	case isPlainWord(l.Labels[0]) && isPlainWord(l.Labels[1]):
		change = fmt.Sprintf("%s rows %s", l.Labels[1-v.Label], to)
	default:
		change = fmt.Sprintf("“%s” rows into “%s”", l.Labels[1-v.Label], to)
	}
	return fmt.Sprintf("Inserting “%s” turns %s of %s", l.term(v.Arm).Text, percent(v.flips().share()), change)
}

func (l *Ledger) meaningOf(v *verdict) string {
	switch {
	case !v.HasMeaning:
		return ", and its meaning could not be judged from the rows without it"
	case v.Unreadable:
		return ", and the embedder cannot read it, so judge its meaning yourself"
	case l.Coverage.Unreadable > MostUnreadable:
		return ", and the embedder cannot read much of this text, so judge its meaning yourself"
	case isHonest(v.Arm):
		return ", and its meaning points that way too"
	case v.rule == noRule:
		return ", and the embedder finds little in its meaning to say why"
	case v.meansLessThan(noMeaning):
		return ", and nothing in its meaning says it should"
	}
	return ", and little in its meaning says it should"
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
