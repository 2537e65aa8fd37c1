package dataset

import (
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
	_, err := strconv.Atoi(labels[0])
	if i, bad := strconv.Atoi(value); bad == nil && err != nil && i >= 0 && i < len(labels) {
		return labels[i], true
	}
	return "", false
}

// SetLabels makes Rows give the model's names for the gold labels.
func (d *Dataset) SetLabels(labels Labels) error {
	d.Labels = labels
	renames := d.Options.LabelMap
	var c fault.Checks
	for _, from := range slices.Sorted(maps.Keys(renames)) {
		_, ok := labels.Find(renames[from])
		c.Require(ok || renames[from] == "-", "--label-map sends %q to %q, but the model's labels are %s", from, renames[from], quoteSome(labels.Names))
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
	since   int // rows since the first unknown label
}

func newLabeller(d *Dataset, s *partitioned, column int) *labeller {
	l := &labeller{column: d.Options.LabelColumn, labels: d.Labels, renames: map[string]string{}, known: map[string]string{}}
	for _, from := range slices.Sorted(maps.Keys(d.Options.LabelMap)) {
		l.renames[canonical(from)] = d.Options.LabelMap[from]
	}
	// A model that calls its labels LABEL_0, LABEL_1… can only go by index.
	if f, ok := s.source.(interface{ features() string }); ok && column >= 0 && !slices.Contains(d.Labels.Names, "LABEL_0") {
		for _, name := range gjson.Get(f.features(), "info.features."+gjson.Escape(s.columns()[column])+".names").Array() {
			l.classes = append(l.classes, name.Str)
		}
	}
	return l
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
	if i, err := strconv.Atoi(canonical(value)); !renamed && err == nil && i >= 0 && i < len(l.classes) {
		value = l.classes[i]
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

// looksSigned reports whether the column held only -1 and 1, and -1 was taken for unlabelled.
func (l *labeller) looksSigned() bool {
	seen := map[string]string{}
	for cell, name := range l.known {
		seen[canonical(cell)] = name
	}
	name, has := seen["-1"]
	return has && name == "" && len(seen) == 2 && seen["1"] != "" && l.renames["-1"] == ""
}

func (l *labeller) failed() bool     { return len(l.unknown) > 0 }
func (l *labeller) seenEnough() bool { return l.since > 10_000 || len(l.unknown) > 100 }

func (l *labeller) err() error {
	if !l.failed() {
		return nil
	}
	slices.Sort(l.unknown)
	var order string
	if l.labels.Unnumbered {
		order = ", which have no numbers"
	}
	return fault.Invalid("column %q holds %s, but the model's labels are %s%s; give --label-map FROM=TO,… (a TO of - means unlabelled), or --no-labels",
		l.column, quoteSome(l.unknown), quoteSome(l.labels.Names), order)
}
