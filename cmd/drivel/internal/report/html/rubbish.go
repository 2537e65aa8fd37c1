package html

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

func init() {
	layouts[catalog.Rubbish] = layout{
		ID: "rubbish", Template: "rubbish",
		Lead: "Each text had its words replaced by meaningless ones, or removed, while the model kept its label. " +
			"Little or nothing of the meaning is left, so confidence in the result shows what the model ignores.",
		read: func(ctx context.Context, r *review.Run, each func(int) int) (any, error) {
			v := new(rubbishView)
			return v, v.read(ctx, r, each(mostExamples), max(4, each(mostLabels)), each(mostPaths))
		},
	}
}

type rubbishView struct {
	HasScores bool
	// Examples are a sample of the Found rows that have edits.
	Examples []example
	Found    int
	Labels   labelTable
	// Unseen are labels that no row has.
	Unseen []string
	// Charts are by label, in the order of Labels.
	Charts []*labelChart
	Paths  []path
}

type example struct {
	Name                                string
	Lines                               []terminal.Line
	Interest, Confidence, Gain, Changed float64
	Row                                 int64
	// Whole is the text to search, if it is longer than is shown. IsCut says that even that is only its start.
	Whole string
	IsCut bool
	draw  uint64
}

// bands are the upper ends of the confidence histogram's bins but the last. Most confidences lie near 1.
var bands = []float64{0.5, 0.7, 0.9, 0.99}

// A labelChart goes to the page's script.
type labelChart struct {
	Label string `json:"label"`
	// Real, Rubbish and Random count the texts that get the label, by band.
	Real    [5]int    `json:"real"`
	Rubbish [5]int    `json:"rubbish"`
	Random  [5]int    `json:"random"`
	Cues    []cueMark `json:"cues"`
	// HasScores says that there are no confidences to count.
	HasScores bool `json:"hasScores,omitempty"`
}

type cueMark struct {
	Word  string   `json:"word"`
	Share float64  `json:"share"`
	Alone *float64 `json:"alone"`
}

const cuesEach = 6

// fourPlaces keeps the page small.
func fourPlaces(v float64) float64 { return math.Round(1e4*v) / 1e4 }

func band(confidence float64) int {
	i, on := slices.BinarySearch(bands, confidence)
	if on {
		i++
	}
	return i
}

func (v *rubbishView) read(ctx context.Context, r *review.Run, examples, labels, paths int) error {
	v.HasScores = r.HasScores()
	v.Labels = byLabel(r, labels)
	charts := map[string]*labelChart{}
	for _, row := range v.Labels.Rows {
		charts[row.Label] = &labelChart{Label: short(row.Label), Cues: []cueMark{}, HasScores: v.HasScores}
		v.Charts = append(v.Charts, charts[row.Label])
	}
	for _, label := range r.RealLabels() {
		if charts[label] == nil && v.Labels.All == len(v.Charts) && len(v.Unseen) < 10 {
			v.Unseen = append(v.Unseen, label)
		}
	}
	if err := v.readRows(ctx, r, charts, examples); err != nil {
		return err
	}
	for c, err := range review.Rows[schemas.Cue](ctx, r, catalog.Cues) {
		if err != nil {
			return err
		}
		if chart := charts[c.Label]; chart != nil && c.Uses > 0 && len(chart.Cues) < cuesEach {
			if c.Probability != nil {
				*c.Probability = fourPlaces(*c.Probability)
			}
			chart.Cues = append(chart.Cues, cueMark{short(c.Substitute), fourPlaces(*c.Share), c.Probability})
		}
	}
	return v.readPaths(ctx, r, paths)
}

func (v *rubbishView) readRows(ctx context.Context, r *review.Run, charts map[string]*labelChart, most int) error {
	last := uint64(math.MaxUint64)
	// spare takes the counts of the labels that are not shown.
	spare := new(labelChart)
	trim := func() {
		slices.SortFunc(v.Examples, func(a, b example) int { return cmp.Compare(a.draw, b.draw) })
		if len(v.Examples) > most {
			v.Examples = v.Examples[:most]
			last = v.Examples[most-1].draw
		}
	}
	for row, err := range review.Rows[schemas.Rubbish](ctx, r, catalog.RubbishRows) {
		if err != nil {
			return err
		}
		if row.RandomConfidence != nil {
			cmp.Or(charts[*row.RandomPredicted], spare).Random[band(*row.RandomConfidence)]++
		}
		if !catalog.Searched(&row) {
			continue
		}
		chart := cmp.Or(charts[*row.OriginalPredicted], spare)
		if row.OriginalConfidence != nil {
			chart.Real[band(*row.OriginalConfidence)]++
		}
		if len(row.Edits) == 0 {
			continue
		}
		if row.Confidence != nil {
			chart.Rubbish[band(*row.Confidence)]++
		}
		v.Found++
		if draw := seed.Hash(uint64(row.RowIndex), "example"); draw < last {
			v.Examples = append(v.Examples, exampleOf(&row, draw))
			if len(v.Examples) > 2*most {
				trim()
			}
		}
	}
	trim()
	slices.SortStableFunc(v.Examples, func(a, b example) int { return cmp.Compare(b.Interest, a.Interest) })
	return nil
}

const mostSearchedBytes = 5000

func exampleOf(row *schemas.Rubbish, draw uint64) example {
	before := *cmp.Or(row.OriginalScore, row.OriginalConfidence)
	after := *cmp.Or(row.Score, row.Confidence)
	e := example{
		Name: nameOf(row.Source), Lines: terminal.RubbishLines(row), Row: row.RowIndex, draw: draw,
		Interest: terminal.Interest(row), Confidence: after, Gain: after - before,
		Changed: float64(len(row.Edits)) / float64(*row.WordCount),
	}
	if whole := strings.TrimSpace(optional.Value(row.Context) + " " + *row.Text); len(whole) > terminal.LongestText {
		e.Whole = words.Cut(whole, mostSearchedBytes)
		e.IsCut = len(whole) > mostSearchedBytes
	}
	return e
}

func nameOf(s schemas.Source) string {
	if s.ID != nil {
		return "id " + short(*s.ID)
	}
	return fmt.Sprint("row ", s.RowIndex)
}
