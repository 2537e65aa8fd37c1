package dataset

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/drivel-go/drivel/internal/fault"
)

// featuresKey is the metadata in which Hugging Face's datasets library names a column's classes.
const featuresKey = "huggingface"

var unlabelled = []string{"", "-", "-1", "nan", "na", "null"}

// canonical gives one spelling to 1, 1.0, 1,0 and " 1", and to a name in any case.
func canonical(value string) string {
	value = fold(value)
	if n, err := strconv.ParseFloat(strings.TrimSuffix(value, ",0"), 64); err == nil && n == math.Trunc(n) && math.Abs(n) < 1<<31 {
		return strconv.Itoa(int(n))
	}
	return value
}

// Labels are those of a model.
type Labels struct {
	Names []string
	// Synonyms give further values their names. Their keys are in lower case.
	Synonyms map[string]string
	// Unnumbered says that the order of Names means nothing, so that no index can stand for one.
	Unnumbered bool
}

// Find gives the model's name for a label given by name, in any case, or by index.
func (l Labels) Find(value string) (name string, ok bool) {
	labels := l.Names
	if found := matching(labels, value); len(found) == 1 {
		return labels[found[0]], true
	}
	if found := matching(labels, fastTextPrefix+value); len(found) == 1 {
		return labels[found[0]], true
	}
	if bare, prefixed := strings.CutPrefix(value, fastTextPrefix); prefixed {
		return l.Find(bare)
	}
	value = canonical(value)
	if i := slices.Index(labels, value); i >= 0 {
		return labels[i], true
	}
	if name, ok := l.Synonyms[value]; ok || l.Unnumbered {
		return name, ok
	}
	if truth, isBool := map[string]string{"false": "0", "true": "1"}[value]; isBool && len(labels) == 2 {
		value = truth
	}
	// Where the names are numbers themselves, a number is never an index.
	if _, err := strconv.Atoi(labels[0]); err == nil {
		return "", false
	}
	return atIndex(labels, value)
}

// atIndex takes value for a place among names, if it is one.
func atIndex(names []string, value string) (name string, ok bool) {
	i, err := strconv.Atoi(value)
	if err != nil || i < 0 || i >= len(names) {
		return "", false
	}
	return names[i], true
}

// setLabels makes Rows give the model's names for the gold labels.
func (d *Dataset) setLabels(labels Labels) error {
	d.Labels = labels
	renames := d.Options.LabelMap
	var c fault.Checks
	for _, from := range slices.Sorted(maps.Keys(renames)) {
		_, ok := labels.Find(renames[from])
		c.RequireFlag("label-map", ok || renames[from] == "-", "sends %q to %q, but the model's labels are %s", from, renames[from], quoteSome(labels.Names))
	}
	return c.Err()
}

// A labeller maps one file's labels to the model's. After a failure it goes on
// for a while, so that the message can list what the column holds.
type labeller struct {
	column  string
	labels  Labels
	renames map[string]string
	classes []string // the file's own names for 0, 1, 2…

	known   map[string]string
	unknown []string
	several string // the first cell that lists more than one label
	since   int    // rows since the first unknown label
}

func newLabeller(d *Dataset, s *partitioned, column int) *labeller {
	l := &labeller{column: d.Options.LabelColumn, labels: d.Labels, renames: d.Options.renames(), known: map[string]string{}}
	if column >= 0 && !d.Labels.goByIndex() {
		l.classes = classNames(featuresOf(s), s.columns()[column])
	}
	return l
}

// renames is the label map, by the canonical form of its keys.
func (o Options) renames() map[string]string {
	renames := map[string]string{}
	for _, from := range slices.Sorted(maps.Keys(o.LabelMap)) {
		renames[canonical(from)] = o.LabelMap[from]
	}
	return renames
}

func featuresOf(s *partitioned) string {
	if f, ok := s.source.(interface{ features() string }); ok {
		return f.features()
	}
	return ""
}

// goByIndex is true of a model that calls its labels LABEL_0, LABEL_1…, to which a file's names for its classes mean nothing.
func (l Labels) goByIndex() bool { return slices.Contains(l.Names, "LABEL_0") }

// classNames are a file's own names for a column's numbers.
func classNames(features, column string) (names []string) {
	for _, name := range gjson.Get(features, "info.features."+gjson.Escape(column)+".names").Array() {
		names = append(names, name.Str)
	}
	return names
}

func (l *labeller) name(cell string) string {
	if len(l.labels.Names) == 0 {
		return cell
	}
	if l.failed() {
		l.since++
	}
	if name, ok := l.known[cell]; ok {
		return name
	}
	value := cell
	to, renamed := l.renames[canonical(value)]
	if class, isIndex := atIndex(l.classes, canonical(value)); isIndex && !renamed {
		value = class
		to, renamed = l.renames[canonical(value)]
	}
	if renamed {
		value = to
	}
	name, ok := l.labels.Find(value)
	if !ok && !slices.Contains(unlabelled, canonical(value)) {
		l.unknown = append(l.unknown, value)
	}
	l.known[cell] = name
	return name
}

// unlist takes a label out of its list, as doccano and Label Studio write it.
func (l *labeller) unlist(cell string) string {
	isList := strings.HasPrefix(cell, "[") && !tooDeep(cell) && gjson.Valid(cell)
	if !isList || len(l.labels.Names) == 0 || l.renames[canonical(cell)] != "" {
		return cell
	}
	switch list := gjson.Parse(cell).Array(); len(list) {
	case 0:
		return ""
	case 1:
		return list[0].String()
	}
	l.several = cmp.Or(l.several, cell)
	return ""
}

func (l *labeller) failed() bool     { return len(l.unknown) > 0 || l.several != "" }
func (l *labeller) seenEnough() bool { return l.since > 10_000 || len(l.unknown) > 100 }

func (l *labeller) err(d *Dataset) error {
	if !l.failed() {
		return nil
	}
	if l.several != "" {
		return fault.Invalid("column %q gives one row several labels, %.100s, and a row can have only one; name another with --label-column, or give --no-labels", l.column, l.several)
	}
	slices.Sort(l.unknown)
	// Far more values than the model has labels suggest a column of something else, such as the texts.
	mostPlausible := 2*len(l.labels.Names) + 20
	if len(l.unknown) > mostPlausible {
		return fault.Invalid("column %q has too many values to be labels, such as %s, and the model's labels are %s; name another with --label-column, or give --no-labels. If they are labels, --label-map pairs them",
			l.column, quoteSome(l.unknown[:2]), quoteSome(l.labels.Names))
	}
	var order string
	if l.labels.Unnumbered {
		order = ", which have no numbers"
	}
	return fault.Invalid("column %q holds %s, but the model's labels are %s%s; give --label-map FROM=TO,… (a TO of - means unlabelled), or --no-labels%s",
		l.column, quoteSome(l.unknown), quoteSome(l.labels.Names), order, d.numbering(slices.Collect(maps.Keys(l.known))).hint())
}
