package pipelines

import (
	"fmt"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/passert"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/pipelines/internal/run"
	"github.com/drivel-go/drivel/runners"
	"github.com/drivel-go/drivel/schemas"
	"github.com/drivel-go/drivel/transforms/bandit"
	"github.com/drivel-go/drivel/transforms/classify"
	"github.com/drivel-go/drivel/transforms/index"
	"github.com/drivel-go/drivel/transforms/perturb"
	"github.com/drivel-go/drivel/transforms/preprocess"
)

func threeRows(_ []byte) (string, []schemas.Row) {
	var rows []schemas.Row
	for i, text := range []string{"a good film", "a dull film", "good acting"} {
		rows = append(rows, schemas.Row{Source: schemas.Source{RowIndex: int64(i)}, Text: text})
	}
	return "all", rows
}

func tellWords(_ string, words []schemas.Word) (told string) {
	for _, w := range words {
		told += fmt.Sprintln(w.Word, w.Flips, w.Perturbations)
	}
	return told
}

func init() {
	beam.RegisterFunction(threeRows)
	beam.RegisterFunction(tellWords)
	beam.RegisterFunction(unnumberedRows)
}

func TestThePublicTransformsAloneRankWordsAsTheJobDoes(t *testing.T) {
	job, p := newJob(t, map[string]string{"a.txt": "a good film\na dull film\ngood acting"}), fakeSensitivity()
	want, _ := rank(t, job, p)
	pipeline, s := beam.NewPipelineWithRoot()
	rows := beam.ParDo(s, threeRows, beam.Impulse(s))
	try := run.Chain(
		run.With(bandit.Fill, rows),
		run.With(perturb.Apply, perturb.Params{Model: p.MLM, Replacements: p.Bandit.Replacements}),
		run.With(classify.Apply, classify.Params{Model: job.Model}),
	)
	arms, err := run.Chain(run.With(preprocess.Words, p.Words), run.With(index.Build, p.Index))(s, rows)
	fixture.Must(t, err)
	words, err := bandit.Run(s, arms, p.Bandit, try)
	fixture.Must(t, err)
	passert.Equals(s, beam.ParDo(s, tellWords, words), tellWords("", want))
	fixture.Must(t, runners.Run(t.Context(), "transforms", pipeline, runners.Options{}))
}

func unnumberedRows(_ []byte) (string, []schemas.Row) {
	return "all", []schemas.Row{{Text: "a good film"}, {Text: "dull acting"}}
}

func TestRowsThatShareARowIndexAreRefused(t *testing.T) {
	p := fakeSensitivity()
	pipeline, s := beam.NewPipelineWithRoot()
	_, err := run.Chain(run.With(preprocess.Words, p.Words), run.With(index.Build, p.Index))(s, beam.ParDo(s, unnumberedRows, beam.Impulse(s)))
	fixture.Must(t, err)
	fixture.Invalid(t, runners.Run(t.Context(), "transforms", pipeline, runners.Options{}), "two different rows have the RowIndex 0")
}
