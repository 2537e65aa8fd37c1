package dataset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/suggest"
)

// The order of a record's cells.
const (
	textCell = iota
	contextCell
	labelCell
	idCell
	keptCells
)

// Names that columns go by, in tiers: a later tier counts only if no earlier one matches.
var (
	pairNames = [][2]string{
		{"premise", "hypothesis"}, {"sentence1", "sentence2"}, {"question1", "question2"},
		{"text1", "text2"}, {"text_a", "text_b"}, {"#1 string", "#2 string"}, {"question", "sentence"},
	}
	textNames = [][]string{
		{"text", "sentence"},
		{"review", "content", "body", "comment", "comment_text", "review_text", "message", "tweet", "utterance", "document"},
	}
	labelNames = [][]string{
		{"label", "labels", "gold_label"},
		{"target", "class", "sentiment", "category", "polarity", "is_duplicate", "quality"},
	}
)

func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// matching lists the columns called name, exactly if there is one, or else in any case.
func matching(columns []string, name string) (found []int) {
	for _, same := range []func(string) bool{
		func(c string) bool { return c == name },
		func(c string) bool { return fold(c) == fold(name) },
	} {
		for i, c := range columns {
			if same(c) {
				found = append(found, i)
			}
		}
		if len(found) > 0 {
			break
		}
	}
	return found
}

func conventional(columns []string, tiers [][]string) (found []string) {
	for _, tier := range tiers {
		for _, c := range columns {
			if slices.Contains(tier, fold(c)) {
				found = append(found, strings.TrimSpace(c))
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	for _, c := range columns { // such as review.text
		if !strings.Contains(c, " ") && slices.Contains(tiers[0], fold(c[strings.LastIndex(c, ".")+1:])) {
			found = append(found, c)
		}
	}
	return found
}

func conventionalPair(columns []string) (context, text string) {
	for _, pair := range pairNames {
		first := matching(columns, pair[0])
		second := matching(columns, pair[1])
		if len(first) == 1 && len(second) == 1 {
			return strings.TrimSpace(columns[first[0]]), strings.TrimSpace(columns[second[0]])
		}
	}
	return "", ""
}

// namesText reports whether fields could be a header that names the text column.
func (o Options) namesText(fields []string) bool {
	if o.TextColumn != "" && len(matching(fields, o.TextColumn)) > 0 {
		return true
	}
	_, text := conventionalPair(fields)
	return text != "" || len(conventional(fields, textNames)) > 0
}

// free are the columns that no flag names.
func (o Options) free(columns []string) []string {
	return slices.DeleteFunc(slices.Clone(columns), func(c string) bool {
		return c != "" && len(matching([]string{o.TextColumn, o.ContextColumn, o.LabelColumn, o.IDColumn}, c)) > 0
	})
}

// chooseText fills in the text column where there is one obvious choice.
func chooseText(o Options, s *partitioned) (Options, error) {
	columns := s.columns()
	free := o.free(columns)
	if _, isJSON := s.source.(*objects); !isJSON {
		free = withoutLists(s.source, free)
	}
	if o.TextColumn == "" {
		texts := conventional(free, textNames)
		context, text := conventionalPair(columns)
		contextAgrees := o.ContextColumn == "" || fold(o.ContextColumn) == fold(context)
		switch {
		case text != "" && contextAgrees:
			o.ContextColumn = context
			texts = []string{text}
		case len(texts) == 0 && slices.Contains(free, userMessage):
			texts = []string{userMessage}
		case len(texts) == 0 && !headingOf(s).suspect:
			texts = slices.DeleteFunc(prose(s, free), IsUsualLabelName)
		}
		if len(texts) > 1 && !headingOf(s).suspect {
			return o, fault.Invalid("no one column is clearly the text, since any of %s could be; name it with --text-column. Its columns are %s", quoteSome(texts), quoteSome(columns))
		}
		// If the header looks like data, taking it for names would lose a row.
		if len(texts) != 1 || headingOf(s).suspect {
			return o, fault.Invalid("no one column is clearly the text; name it with --text-column. Its columns are %s%s",
				quoteSome(columns), headerHint(s))
		}
		o.TextColumn = texts[0]
	}
	// pandas numbers the columns in a header, but that has no sentence.
	if _, err := strconv.Atoi(o.TextColumn); err == nil && headingOf(s).line > 0 && slices.ContainsFunc(columns, isSentence) {
		return o, fault.Flag("text-column", "is a number, and the header would be %s; if that is a row of data, give --no-header too", quoteSome(columns))
	}
	if _, isJSON := s.source.(*objects); isJSON && isList(s.source, o.TextColumn) {
		return o, fault.Invalid("its field %q is a list, not a text; give one object for each row, on its own line or in one outer array", o.TextColumn)
	}
	return o, nil
}

// labelCandidates are the columns with a usual name for labels or, failing those, Label Studio's choices.
func labelCandidates(columns []string) []string {
	if usual := conventional(columns, labelNames); len(usual) > 0 {
		return usual
	}
	return choicesAmong(columns)
}

// IsUsualLabelName reports whether a column would be taken for the labels by its name.
func IsUsualLabelName(column string) bool { return len(conventional([]string{column}, labelNames)) > 0 }

func choicesAmong(columns []string) []string {
	return slices.DeleteFunc(slices.Clone(columns), func(c string) bool { return !strings.HasPrefix(c, choicePrefix) })
}

// chooseLabels does the same for the label column, among those of all files.
func chooseLabels(o Options, columns []string) (Options, error) {
	labels := labelCandidates(o.free(columns))
	if o.LabelColumn == "" && !o.NoLabels && len(labels) == 1 {
		o.LabelColumn = labels[0]
	} else if o.LabelColumn == "" && !o.NoLabels && len(labels) > 1 {
		return o, fault.Invalid("any of %s could be the labels; name one with --label-column, or give --no-labels", quoteSome(labels))
	}
	if len(o.LabelMap) > 0 && o.LabelColumn == "" {
		return o, fault.Flag("label-map", "needs labels; name their column with --label-column. Its columns are %s", quoteSome(columns))
	}
	return o, nil
}

// prose lists the candidates whose first values are several words long.
func prose(s *partitioned, candidates []string) (found []string) {
	if own := s.source.columns(); len(own) == 1 && slices.Contains(candidates, own[0]) {
		return own
	}
	candidates = withoutLists(s.source, candidates)
	wanted := make([]int, len(candidates))
	columns := s.columns()
	for i, c := range candidates {
		wanted[i] = slices.Index(columns, c)
	}
	words := make([]int, len(candidates))
	rows := 0
	for r, err := range s.records(wanted) {
		if err != nil || rows == 100 {
			break
		}
		rows++
		for i, cell := range r.cells {
			words[i] += len(strings.Fields(cell))
		}
	}
	for i, c := range candidates {
		if words[i] >= 3*rows && c != "" {
			found = append(found, c)
		}
	}
	return found
}

func headerHint(s *partitioned) string {
	if headingOf(s).suspect {
		return ". If that is a row of data, give --no-header, and columns by their numbers"
	}
	return ""
}

// chosen names the column of each of a record's cells.
func (o Options) chosen() []string {
	return append([]string{o.TextColumn, o.ContextColumn, o.LabelColumn, o.IDColumn}, o.Keep...)
}

// locate gives the column of each of a record's cells.
func (o Options) locate(columns []string) ([]int, error) {
	flags := []string{textCell: "text-column", contextCell: "context-column", labelCell: "label-column", idCell: "id-column", "keep"}
	var wanted []int
	for i, name := range o.chosen() {
		found := matching(columns, name)
		flag := flags[min(i, keptCells)]
		if i >= keptCells {
			flag = cmp.Or(o.KeptFor[name], flag)
		}
		switch {
		case name == "":
			wanted = append(wanted, -1)
		case len(found) == 0:
			return nil, fault.InFlag(flag, fault.Invalid("it has no column %q for --%s; its columns are %s%s", name, flag, quoteSome(columns), suggest.Ending(name, columns)))
		case len(found) > 1:
			return nil, fault.InFlag(flag, fault.Invalid("it has %d columns called %q, so --%s is ambiguous; rename one", len(found), name, flag))
		default:
			wanted = append(wanted, found[0])
		}
	}
	if wanted[textCell] == wanted[contextCell] {
		return nil, fault.Invalid("--text-column and --context-column are both %q", o.TextColumn)
	}
	return wanted, nil
}

func (o Options) describe() string {
	if o.Format == classFolders {
		return "Each file is one text, labelled by its folder."
	}
	s := fmt.Sprintf("Text is column %q", o.TextColumn)
	if o.ContextColumn != "" {
		s += fmt.Sprintf(", paired with %q before it", o.ContextColumn)
	}
	if o.LabelColumn == "" {
		return s + "; no column is taken as labels."
	}
	return s + fmt.Sprintf("; labels are column %q.", o.LabelColumn)
}

func quoteSome(names []string) string {
	const most = 30
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
