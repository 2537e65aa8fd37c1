package dataset

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/labels"
)

// featuresKey is the metadata in which Hugging Face's datasets library names a column's classes.
const featuresKey = "huggingface"

var unlabelled = []string{"", "-", "-1", "nan", "na", "null"}

// Labels are those of a model.
type Labels = labels.Scheme

// setLabels makes Rows give the model's names for the gold labels.
func (d *Dataset) setLabels(model Labels) error {
	d.Labels = model
	var c fault.Checks
	for _, from := range slices.Sorted(maps.Keys(d.Options.LabelMap)) {
		to := d.Options.LabelMap[from]
		_, ok := model.Find(to)
		c.RequireFlag("label-map", ok || to == "-" || to == from, "sends %q to %q, but the model's labels are %s", from, to, quoteSome(model.Names))
	}
	return c.Err()
}

// A labeller maps one file's labels to the model's. After a failure it goes on
// for a while, so that the message can list what the column holds.
type labeller struct {
	column  string
	model   Labels
	renames map[string]string
	classes []string // the file's own names for 0, 1, 2…
	lists   lists

	known   map[string]string
	unknown []string
	since   int // rows since the first unknown label
}

func newLabeller(d *Dataset, s *partitioned, column int) *labeller {
	l := &labeller{column: d.Options.LabelColumn, model: d.Labels, renames: d.Options.renames(), known: map[string]string{}}
	if column < 0 {
		return l
	}
	names := classNames(featuresOf(s), s.columns()[column])
	l.lists.areOfClasses = names != nil
	if d.Labels.AreAsWritten || !d.Labels.GoesByNumbers(names) {
		l.classes = names
	}
	return l
}

// renames is the label map, by the canonical form of its keys.
func (o Options) renames() map[string]string {
	renames := map[string]string{}
	for _, from := range slices.Sorted(maps.Keys(o.LabelMap)) {
		renames[labels.Canonical(from)] = o.LabelMap[from]
	}
	return renames
}

func featuresOf(s *partitioned) string {
	if f, ok := s.source.(interface{ features() string }); ok {
		return f.features()
	}
	return ""
}

// classNames are a file's own names for the numbers in a column, or in its lists.
func classNames(features, column string) (names []string) {
	feature := gjson.Get(features, "info.features."+gjson.Escape(column))
	for _, path := range []string{"names", "feature.names", "0.names"} {
		for _, name := range feature.Get(path).Array() {
			names = append(names, name.Str)
		}
	}
	return names
}

// read gives a cell's label, and the value by which it is counted.
func (l *labeller) read(cell string) (label, value string) {
	if l.model.AreAsWritten {
		return l.asWritten(cell), cell
	}
	if len(l.model.Names) == 0 {
		return cell, cell
	}
	if l.failed() {
		l.since++
	}
	if label, ok := l.known[cell]; ok {
		return label, cell
	}
	_, isRenamed := l.renames[labels.Canonical(cell)]
	if !isRenamed && !l.model.IsName(cell) {
		if list, isList := itemsOf(cell); isList {
			return l.readList(list, cell)
		}
		if label, ok := l.model.Find(cell); ok && labels.IsFraction(cell) {
			return label, labels.ShareFor + label
		}
	}
	l.known[cell] = l.name(cell, l.model.Find)
	return l.known[cell], cell
}

// mostOwnLabels bound those that are taken as they are written.
const mostOwnLabels = 1000

// asWritten spells a whole number plainly. It takes -1 for a label, unless the file names its classes.
func (l *labeller) asWritten(cell string) string {
	if label, isKnown := l.known[cell]; isKnown {
		return label
	}
	label, plain := strings.TrimSpace(cell), labels.Canonical(cell)
	n, isNumber := labels.Number(cell)
	switch _, isList := itemsOf(cell); {
	case isList:
		l.lists.fault = "holds lists, and only one label for each row can be judged"
	case len(l.known) >= mostOwnLabels:
		l.lists.fault = "has over 1,000 different values, which are too many for labels"
		l.since += mostOwnLabels
		return ""
	case isNumber && n >= 0 && n < len(l.classes):
		label = l.classes[n]
	case isNumber && (n != -1 || l.classes == nil):
		label = plain
	case slices.Contains(unlabelled, plain):
		label = ""
	}
	if to := cmp.Or(l.renames[plain], l.renames[labels.Canonical(label)]); to != "" {
		label = to
	}
	if label == "-" {
		label = ""
	}
	l.known[cell] = label
	return label
}

// name applies the file's names for its classes and the label map, and then finds the model's label.
func (l *labeller) name(value string, find func(string) (string, bool)) string {
	to, isRenamed := l.renames[labels.Canonical(value)]
	if i, isNumber := labels.Number(value); isNumber && i >= 0 && i < len(l.classes) && !isRenamed {
		value = l.classes[i]
		to, isRenamed = l.renames[labels.Canonical(value)]
	}
	isKept := isRenamed && labels.Canonical(to) == labels.Canonical(value)
	if isRenamed {
		value, find = to, l.model.Named
	}
	label, ok := find(value)
	if !ok && isRenamed && !isKept {
		label, ok = l.model.Find(value)
	}
	switch {
	case ok:
		return label
	case isKept && l.model.Target != "":
		return l.model.Rest()
	case isKept:
		return value
	case !slices.Contains(unlabelled, labels.Canonical(value)) && !slices.Contains(l.unknown, value):
		l.unknown = append(l.unknown, value)
	}
	return ""
}

func (l *labeller) failed() bool     { return len(l.unknown) > 0 || l.lists.fault != "" }
func (l *labeller) seenEnough() bool { return l.since > 10_000 || len(l.unknown) > 100 }

func (l *labeller) err(d *Dataset) error {
	if l.lists.fault != "" {
		return fault.Invalid("column %q %s; name another with --label-column, or give --no-labels", l.column, l.lists.fault)
	}
	if len(l.unknown) == 0 {
		return nil
	}
	slices.Sort(l.unknown)
	names := quoteSome(l.model.Names)
	if l.model.Target == "" && !slices.ContainsFunc(l.unknown, func(value string) bool { return !labels.IsFraction(value) }) {
		return fault.Invalid("column %q holds fractions, such as %s; if each is the share of raters who chose one of %s, name that with --target-label, or else give --no-labels",
			l.column, l.unknown[0], names)
	}
	// Far more values than the model has labels suggest a column of something else, such as the texts.
	mostPlausible := 2*l.model.Size() + 20
	if len(l.unknown) > mostPlausible {
		return fault.Invalid("column %q has too many values to be labels, such as %s, and the model's labels are %s; name another with --label-column, or give --no-labels. If they are labels, --label-map pairs them",
			l.column, quoteSome(l.unknown[:2]), names)
	}
	if l.model.Unnumbered {
		names += ", which have no numbers"
	}
	hint := cmp.Or(d.numbering(slices.Collect(maps.Keys(l.known))).hint(), l.hint(d.Options.LabelMap))
	return fault.Invalid("column %q holds %s, but the model's labels are %s; give --label-map FROM=TO,… (a TO of - means unlabelled), or --no-labels%s",
		l.column, quoteSome(l.unknown), names, hint)
}

// hint ends a sentence about values that the model lacks.
func (l *labeller) hint(given map[string]string) string {
	if slices.Contains(l.model.Names, "LABEL_0") {
		return ". --label-names names the model's outputs, in order"
	}
	isMatched := func(label string) bool { return label != "" }
	if !slices.ContainsFunc(slices.Collect(maps.Values(l.known)), isMatched) {
		return ""
	}
	kept := map[string]string{}
	maps.Copy(kept, given)
	for _, value := range l.unknown {
		kept[value] = value
	}
	return ". To count a label that the model lacks, as scikit-learn does, give " + labels.MapFlag(kept)
}
