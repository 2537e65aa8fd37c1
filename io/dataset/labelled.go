package dataset

import (
	"github.com/drivel-go/drivel/internal/labels"

	"context"
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
)

// labelledLines has one text a line, with its label somewhere in that line.
type labelledLines struct {
	*lines
	part func(line string) (text, label string)
}

// partings take the label out of a line, by the name of their format.
var partings = map[string]func(string) (text, label string){
	"fasttext":    partFastText,
	"label-first": labelFirst.part,
	"label-last":  labelLast.part,
}

func (labelledLines) columns() []string { return []string{"text", "label"} }

func (l labelledLines) records(wanted []int) iter.Seq2[record, error] {
	return l.each(func(next line) (record, bool) {
		text, label := l.part(next.text)
		return pickCells([]string{text, label}, wanted), true
	})
}

const fastTextPrefix = labels.FastTextPrefix

var fastTextLabel = regexp.MustCompile(`(?:^|\s+)` + fastTextPrefix + `(\S+)`)

// partFastText gives several labels as a JSON list.
func partFastText(line string) (text, label string) {
	var labels []string
	for _, match := range fastTextLabel.FindAllStringSubmatch(line, -1) {
		if !slices.Contains(labels, match[1]) {
			labels = append(labels, match[1])
		}
	}
	if len(labels) == 0 {
		return line, ""
	}
	text = strings.TrimSpace(fastTextLabel.ReplaceAllString(line, ""))
	text = strings.TrimPrefix(text, ", ") // fastText's own sample data has a comma after the label
	if len(labels) == 1 {
		return text, labels[0]
	}
	list, _ := json.Marshal(labels) // strings cannot fail
	return text, string(list)
}

// looksLikeFastText is true if half the lines have a label. Fewer may be texts about fastText.
func looksLikeFastText(head []byte) bool {
	var all, labelled int
	in := linesOf(head)
	for next, ok := in.next(); ok && all < headingRows; next, ok = in.next() {
		if strings.TrimSpace(next.text) != "" {
			all++
		}
		if strings.Contains(next.text, fastTextPrefix) && fastTextLabel.MatchString(next.text) {
			labelled++
		}
	}
	return labelled > 0 && 2*labelled >= all
}

// An edge is the start or the end of a line, where a label may stand.
type edge struct {
	format, verb string
	pattern      *regexp.Regexp
}

const (
	edgeLabel     = `(?P<bracket>[(\[<])?(?P<label>[^\s@|,;:#()\[\]<>]+)[)\]>]?`
	edgeSeparator = `(?P<separator> *(?:[\t@|,;#]+|:+ ) *| +)`
)

var (
	labelFirst = edge{"label-first", "starts with", regexp.MustCompile(`^ *` + edgeLabel + edgeSeparator + `(?P<text>.*\S.*)$`)}
	labelLast  = edge{"label-last", "ends in", regexp.MustCompile(`^(?P<text>.*?\S)` + edgeSeparator + edgeLabel + `\s*$`)}
)

func (e edge) cut(line string) (text, separator, label string) {
	match := e.pattern.FindStringSubmatch(line)
	if match == nil {
		return line, "", ""
	}
	group := func(name string) string { return match[e.pattern.SubexpIndex(name)] }
	return group("text"), group("separator") + group("bracket"), group("label")
}

func (e edge) part(line string) (text, label string) {
	text, _, label = e.cut(line)
	return text, label
}

// edgeWords are what stands at one edge of some lines.
type edgeWords struct {
	lines    int
	distinct map[string]bool
	// Of the lines, known have a label of the model there, numbers a number, and marked more than a space beside it.
	known, numbers, marked int
}

func (e edge) countWords(lines []string, d *Dataset) edgeWords {
	w := edgeWords{lines: len(lines), distinct: map[string]bool{}}
	renames := d.Options.renames()
	for _, line := range lines {
		_, separator, word := e.cut(line)
		if word == "" {
			continue
		}
		w.distinct[labels.Canonical(word)] = true
		if suggests(d.Labels, word) || renames[labels.Canonical(word)] != "" {
			w.known++
		}
		if _, err := strconv.Atoi(labels.Canonical(word)); err == nil {
			w.numbers++
		}
		if strings.Trim(separator, " ") != "" {
			w.marked++
		}
	}
	return w
}

// suggests is Find that also takes -1, and a name cut short, such as pos.
func suggests(l Labels, word string) bool {
	_, found := l.Find(word)
	abbreviates := func(name string) bool { return len(word) >= 3 && strings.HasPrefix(fold(name), fold(word)) }
	return found || word == "-1" || slices.ContainsFunc(l.Names, abbreviates)
}

func (w edgeWords) nearlyAll(n int) bool { return 10*n >= 9*w.lines }
func (w edgeWords) repeat() bool         { return 2*len(w.distinct) <= w.lines }

// mayBeLabels is true of the model's own labels that are set apart or recur, and of any few words that do both.
func (w edgeWords) mayBeLabels(e edge) bool {
	const mostClasses = 20
	few := len(w.distinct) > 1 && len(w.distinct) <= mostClasses
	leadingNumbers := e == labelFirst && w.nearlyAll(w.numbers)
	if w.nearlyAll(w.known) {
		return w.repeat() || w.nearlyAll(w.marked) && !w.nearlyAll(w.numbers)
	}
	return few && w.repeat() && (w.nearlyAll(w.marked) || leadingNumbers)
}

// checkEdges looks for labels in lines that would be read whole.
func (d *Dataset) checkEdges(ctx context.Context, splits []Split) error {
	if d.Options.Format != "" {
		return nil
	}
	lines := d.firstLines(ctx, splits)
	if len(lines) < 2 {
		return nil
	}
	for _, e := range []edge{labelFirst, labelLast} {
		if e.countWords(lines, d).mayBeLabels(e) {
			_, example := e.part(lines[0])
			return fault.Invalid("%s: each line %s what may be a label, such as %q; --input-format %s reads it as the label, and --input-format lines keeps lines whole",
				splits[0].File, e.verb, example, e.format)
		}
	}
	return nil
}

// firstLines leaves out blank ones. The plan reports any fault in them.
func (d *Dataset) firstLines(ctx context.Context, splits []Split) (lines []string) {
	const mostFiles, mostLines, mostBytes = 50, 5000, 1 << 20
	size := 0
	for row, err := range d.All(ctx, splits[:min(len(splits), mostFiles)]) {
		if err != nil || len(lines) == mostLines || size > mostBytes {
			break
		}
		if strings.TrimSpace(row.Text) != "" {
			lines = append(lines, row.Text)
			size += len(row.Text)
		}
	}
	return lines
}
