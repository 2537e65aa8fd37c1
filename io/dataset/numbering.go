package dataset

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/labels"
)

// CheckLabels judges the label column as a whole, by all the values that its rows have as their LabelValue.
// It is an error if those are numbers that may not count from 0, and so may have been taken for the wrong labels.
func (d *Dataset) CheckLabels(values []string) error {
	if d.Labels.AreAsWritten {
		return d.checkOwnLabels(values)
	}
	n := d.numbering(values)
	if len(n.all) == 0 {
		return nil
	}
	hasShares := slices.ContainsFunc(values, func(value string) bool { return strings.HasPrefix(value, labels.ShareFor) })
	if hasShares && (n.names[0] == d.Labels.Target || n.names[1] == d.Labels.Rest()) {
		return fault.Invalid("column %q holds shares, and also 0 and 1, which were read as classes; give %s", d.Options.LabelColumn, labels.MapFlag(d.Labels.AsFlags()))
	}
	classes := d.Labels.Size()
	// Where a file names its classes, or has every index beside it, -1 is none of them.
	signed := n.has(-1) && n.highest() >= 0 && n.highest() <= max(1, classes-2) && len(d.Classes) == 0
	switch {
	case n.collides() && n.hint() != "":
		return fault.Invalid("column %q holds %s, and with this --label-map two of those get one label while another gets no row; name every value in it%s",
			d.Options.LabelColumn, n.list(), n.hint())
	case signed && !n.renamed[-1] && n.names[-1] == "":
		return fault.Invalid("column %q holds %s, and -1 may be a class or mean unlabelled; give %s, or --label-map=-1=- if it is no class",
			d.Options.LabelColumn, n.list(), n.wholeMap())
	case classes > 2 && !d.Labels.Separate && len(n.byIndex) > 0 && len(n.renamed) == 0 && len(d.Classes) == 0 && n.isRun(1, classes-1):
		return fault.Invalid("column %q has every index but 0; if its labels count from 1, give %s, and if they count from 0, %s",
			d.Options.LabelColumn, n.wholeMap(), labels.MapFlag(map[string]string{"0": n.classes[0], "1": n.classes[1]}))
	}
	return nil
}

// A numbering is the whole numbers in a label column, and how they are read.
type numbering struct {
	labels Labels
	// classes are the label of each of the model's outputs.
	classes []string
	// all are sorted.
	all []int
	// renamed are in the label map, and byIndex are taken for places among the model's labels.
	renamed, byIndex map[int]bool
	names            map[int]string
}

func (d *Dataset) numbering(values []string) numbering {
	n := numbering{labels: d.Labels, classes: d.Labels.ClassLabels(), renamed: map[int]bool{}, byIndex: map[int]bool{}, names: map[int]string{}}
	goesByClassNames := len(d.Classes) > 0 && !d.Labels.GoesByNumbers(d.Classes)
	if len(d.Labels.Names) == 0 || goesByClassNames {
		return n
	}
	renames := d.Options.renames()
	for _, value := range values {
		number, isNumber := labels.Number(value)
		if !isNumber {
			continue
		}
		to, renamed := renames[labels.Canonical(value)]
		if renamed {
			n.renamed[number] = true
			n.names[number], _ = d.Labels.Find(to)
			if to == value {
				n.names[number] = to
			}
			continue
		}
		name, known := d.Labels.Find(value)
		n.names[number] = name
		if known && !d.Labels.IsName(value) {
			n.byIndex[number] = true
		}
	}
	n.all = slices.Sorted(maps.Keys(n.names))
	return n
}

func (n numbering) list() string {
	var numbers []string
	for _, number := range n.all {
		numbers = append(numbers, strconv.Itoa(number))
	}
	return english.WordSeries(numbers, "and")
}

func (n numbering) has(number int) bool { return slices.Contains(n.all, number) }
func (n numbering) highest() int        { return n.all[len(n.all)-1] }

// isRun reports whether the numbers are exactly count in a row, from first.
func (n numbering) isRun(first, count int) bool {
	return len(n.all) == count && count > 0 && n.all[0] == first && n.highest() == first+count-1
}

// collides is the mark of a label map that shifts only some of the numbers.
func (n numbering) collides() bool {
	given := map[string]bool{}
	collision := false
	for number, name := range n.names {
		if name != "" {
			given[name] = true
		}
		for renamed := range n.renamed {
			collision = collision || n.byIndex[number] && n.names[renamed] == name
		}
	}
	return collision && len(given) < len(n.labels.Names)
}

// wholeMap is the flag that gives the lowest number the first label, and so on.
func (n numbering) wholeMap() string {
	pairs := map[string]string{}
	for i, name := range n.classes {
		number := n.all[0] + i
		if len(n.all) == len(n.classes) {
			number = n.all[i]
		}
		pairs[strconv.Itoa(number)] = name
	}
	// Of -1, 0 and 1 for two labels, 0 is the neutral one.
	if len(n.classes) == 2 && n.isRun(-1, 3) {
		pairs["0"], pairs["1"] = "-", n.classes[1]
	}
	return labels.MapFlag(pairs)
}

// hint ends a sentence about numbers that are one run of the right length, but do not start at 0.
func (n numbering) hint() string {
	if len(n.all) == 0 || n.labels.Unnumbered {
		return ""
	}
	if first := n.all[0]; first == 0 || !n.isRun(first, len(n.classes)) {
		return ""
	}
	return fmt.Sprintf(". The labels seem to count from %d, for which give %s", n.all[0], n.wholeMap())
}

// checkOwnLabels is for labels that no model names. It refuses what might be one label twice, or none.
func (d *Dataset) checkOwnLabels(values []string) error {
	spellings, renames := map[string]string{}, d.Options.renames()
	for _, value := range slices.Sorted(slices.Values(values)) {
		plain := labels.Canonical(value)
		_, isNumber := labels.Number(value)
		if other, isKnown := spellings[plain]; isKnown && other != strings.TrimSpace(value) && !isNumber && renames[plain] == "" && !slices.Contains(unlabelled, plain) {
			return fault.Invalid("column %q holds both %q and %q; if they are one label, give %s", d.Options.LabelColumn, other, value, labels.MapFlag(map[string]string{other: value}))
		}
		spellings[plain] = strings.TrimSpace(value)
	}
	if spellings["-1"] != "" && spellings["0"] != "" && renames["-1"] == "" && len(d.Classes) == 0 {
		return fault.Invalid("column %q holds -1, which may be a class or mean unlabelled; give --label-map=-1=-1 if it is the first, or --label-map=-1=- if not", d.Options.LabelColumn)
	}
	return nil
}
