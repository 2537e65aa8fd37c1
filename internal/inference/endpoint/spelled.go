package endpoint

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A labelSet finds labels in what a chat model writes. It holds them in their loose form.
type labelSet []string

func labelSetOf(names []string) (s labelSet) {
	for _, name := range names {
		s = append(s, Loose(name))
	}
	return s
}

// Loose is the form in which a label is looked for, so two labels must differ in it.
func Loose(label string) string { return strings.TrimRight(loose(label), " ") }

var (
	// dash is one that is set apart, and so may end a label.
	dash    = regexp.MustCompile(`[ \t]+-+\s`)
	joiners = regexp.MustCompile(`[\pZ\t_-]+`)
	// sign is the minus of a number, or a label by itself.
	sign = regexp.MustCompile(`^-(\d|\.\d|$)`)
	// alike gives one form to Turkish's two kinds of i, and to an emoji with or without its selector.
	alike = strings.NewReplacer("ı", "i", "i\u0307", "i", "\uFE0F", "")
)

// loose is an answer without its case or the markup before it, and with a space for each hyphen or underscore. It may stop inside a character.
func loose(answer string) string {
	whole := strings.ToValidUTF8(answer, "")
	part, endsInPart := strings.CutPrefix(answer, whole)
	if !endsInPart {
		whole, part = answer, ""
	}
	whole = sign.ReplaceAllString(strings.TrimLeftFunc(whole, isMarkup), "−$1")
	whole = dash.ReplaceAllString(strings.TrimLeft(whole, "- "), "—")
	return joiners.ReplaceAllString(norm.NFC.String(alike.Replace(cases.Fold().String(whole))), " ") + part
}

func isMarkup(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("*_`#", r) || unicode.In(r, unicode.Quotation_Mark, unicode.Ps)
}

// goesOn is what makes a label a part of something else: a longer number, a longer word, a key or a question.
var goesOn = regexp.MustCompile(`^([.,]\d|['’]\pL|[ *"'”’\x60]*[:?：？])`)

// endsLabel reports whether what follows a label sets it apart: the end, a line break or punctuation.
func endsLabel(rest string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(rest, " "))
	switch {
	case goesOn.MatchString(rest):
		return false
	case strings.TrimLeft(rest, " ") == "":
		return true
	}
	return strings.ContainsRune("\r\n*`<—–…", next) || unicode.In(next, unicode.Terminal_Punctuation, unicode.Quotation_Mark, unicode.Ps, unicode.Pe)
}

// leading gives the longest label that a loose answer starts with and sets apart, or -1, and what follows it.
func (s labelSet) leading(answer string) (label int, rest string) {
	label = -1
	for i, name := range s {
		for _, form := range []string{name, strings.ReplaceAll(name, " ", "—")} {
			after, starts := strings.CutPrefix(answer, form)
			if starts && endsLabel(after) && (label < 0 || len(name) > len(s[label])) {
				label, rest = i, after
			}
		}
	}
	return label, rest
}

// fenced is a Markdown block of code.
var fenced = regexp.MustCompile("(?s)^```\\w*\\s*(.*?)\\s*```$")

// find gives the label of a whole message, or -1, and where it stands.
func (s labelSet) find(said string) (label, offset int) {
	start, end := 0, len(said)
	if at := fenced.FindStringSubmatchIndex(said); at != nil {
		start, end = at[2], at[3]
	}
	object := gjson.Parse(said[start:end])
	if !object.IsObject() || !gjson.Valid(said[start:end]) {
		return s.spelled(said), 0
	}
	found := 0
	for _, value := range answersIn(object) {
		if at := slices.Index(s, Loose(value.String())); at >= 0 {
			found++
			label, offset = at, start+value.Index+strings.IndexFunc(value.Raw, func(r rune) bool { return r != '"' })
		}
	}
	if found != 1 {
		return -1, 0
	}
	return label, offset
}

// answersIn gives the values of a JSON object, of which just one must be a label. If it has a field named label, only that counts.
// Beside a null or an error, a number or a boolean is more likely to be about the failure.
func answersIn(object gjson.Result) (values []gjson.Result) {
	var named []gjson.Result
	hasFailed := false
	object.ForEach(func(key, value gjson.Result) bool {
		name := strings.ToLower(key.Str)
		if name == "label" {
			named = append(named, value)
		}
		isNull := value.Type == gjson.Null
		if name == "error" && !isNull || name != "error" && isNull {
			hasFailed = true
		}
		values = append(values, value)
		return true
	})
	if named != nil {
		return named
	}
	return slices.DeleteFunc(values, func(value gjson.Result) bool { return hasFailed && value.Type != gjson.String })
}

// spelled gives the label that an answer is, or -1. An explanation may follow it, but not another label.
func (s labelSet) spelled(answer string) int {
	label, rest := s.leading(loose(answer))
	rest = strings.TrimLeftFunc(rest, func(r rune) bool { return unicode.IsPunct(r) || unicode.IsSpace(r) })
	if next, _ := s.leading(rest); rest != "" && next >= 0 && next != label {
		return -1
	}
	return label
}

// open lists the labels that the start of an answer is, or could still become.
func (s labelSet) open(start string) (labels []int) {
	start = loose(start)
	for i, name := range s {
		if strings.HasPrefix(name+" ", start) {
			labels = append(labels, i)
		}
	}
	return labels
}

// only gives the one label that the start of an answer could be, or -1.
func (s labelSet) only(start string) int {
	switch open := s.open(start); len(open) {
	case 0:
		return s.spelled(start)
	case 1:
		return open[0]
	}
	return -1
}
