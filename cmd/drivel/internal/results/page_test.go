package results_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/html"
	"github.com/drivel-go/drivel/cmd/drivel/internal/report/overview"
	"github.com/drivel-go/drivel/internal/commandline"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/pipelines"
)

func render(t *testing.T, runs ...*review.Run) []byte {
	t.Helper()
	found, err := overview.Findings(t.Context(), runs, nil)
	fixture.Must(t, err)
	found.Verdict.Decision = overview.Decide(t.Context(), runs, nil, found.Verdict.Decision)
	var out bytes.Buffer
	ctx := commandline.WithGrammar(t.Context(), func(command string) *pflag.FlagSet {
		flags := pflag.NewFlagSet(command, pflag.ContinueOnError)
		flags.String("model", "", "")
		return flags
	})
	changes, err := html.ChangesOf(ctx, runs, nil)
	fixture.Must(t, err)
	fixture.Must(t, html.Page{Runs: runs, Report: found, Changes: changes}.Write(ctx, &out))
	return out.Bytes()
}

const hostile = `</script><script>document.title="run"</script><img src=x onerror="document.title='run'"><!--`

func TestUsersTextStaysTextInABrowser(t *testing.T) {
	input := reviews(t, 0, 200, " "+hostile)
	var runs []*review.Run
	for _, strength := range []float32{0.01, 1.5} {
		model := lexicon(strength)
		model.Options[models.OptionLabelNames] = "<b>bad</b>," + hostile
		runs = append(runs, audit(t, pipelines.Job{Input: input, Model: model, Tags: map[string]string{"model": fmt.Sprint(hostile, strength)}})...)
	}
	to := pipelines.Job{Input: runs[len(runs)/2].Location, Output: t.TempDir()}
	_, err := pipelines.Transfer(t.Context(), to, pipelines.TransferParams{Targets: []pipelines.Target{{Name: hostile, Model: runs[0].Models["model"]}}})
	fixture.Must(t, err)
	transfer, err := review.Open(t.Context(), to.Output)
	fixture.Must(t, err)
	inBoth(t, render(t, append(runs, transfer)...), func(b tab) {
		b.expect(`document.title == "run" || document.images.length`, "^0$")
		b.expect(fmt.Sprintf(`seen("#rubbish .texts p")[0].textContent.endsWith(%q)`, hostile), "true")
		b.expect(`$("main section").id`, "changes")
		b.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
		b.expect(`rows("Transfer by").length`, "^1$")
		b.expect(`rows("Edits").length > 5 && within(list("Edits"), ".opens").length`, "^0$")

		// A run's charts are drawn when it is chosen, and a tooltip is text.
		const drawn = `Object.values(Chart.instances).filter(c => c.canvas.closest("#rubbish") && c.getDatasetMeta(0).data.some(bar => bar.height > 0)).length`
		b.expect(drawn, "^2$")
		b.expect(`set($("[data-choice]"), 0);`+drawn, "^4$")
		b.expect(`const c = Chart.getChart($("#comparison canvas")); c.tooltip.setActiveElements([{datasetIndex: 0, index: 0}], {x: 0, y: 0}); c.update();
			c.tooltip.body[0].lines[0].startsWith("</script><script>") && document.images.length`, "^0$")

		b.expect(`const few = rows("Examples").length; list("Examples").querySelector("[data-more]").click(); [few, rows("Examples").length]`, `^\[6,24\]$`)
		b.expect(`const shut = seen("#perturbations mark").length; seen("#perturbations tbody button")[0].click(); [shut, seen("#perturbations mark").length > 0]`, `^\[0,true\]$`)
		b.expect(`seen(".path .meter").length > 2 && seen(".path .new").length == seen(".path .meter").length - 1`, "true")
	})
}

// thousand has that many long labels. A text's is given by its number, which no search replaces.
type thousand struct{}

func (thousand) Labels() (names []string) {
	for i := range 1000 {
		names = append(names, fmt.Sprint(i, strings.Repeat("<&>", 30)))
	}
	return names
}

func (thousand) Classify(_ context.Context, inputs []models.Input) ([]models.Output, error) {
	outputs := make([]models.Output, len(inputs))
	for i, in := range inputs {
		var n int
		_, _ = fmt.Sscan(in.Text, &n)
		outputs[i].Logits = make([]float32, 1000)
		outputs[i].Logits[n%1000] = 20 + float32(seed.Hash(0, in.Text)%8)
	}
	return outputs, nil
}

func init() {
	models.RegisterClassifier("thousand", func(context.Context, models.Spec) (models.Classifier, error) { return thousand{}, nil })
}

func TestAReportStaysSmall(t *testing.T) {
	var b strings.Builder
	for i := range 1500 {
		fmt.Fprintln(&b, i, strings.Repeat(`cat "&" `, 45))
	}
	runs := rubbish(t, pipelines.Job{Input: fixture.Write(t, map[string]string{"a.txt": b.String()}), Model: models.Spec{URI: "thousand://"}})
	for _, runs := range [][]*review.Run{runs, slices.Repeat(runs, 3)} {
		if html := render(t, runs...); len(html) > 5e6 || !bytes.Contains(html, []byte("drawn at random from 1,500")) {
			t.Errorf("%d runs take %d bytes, or the sample is not told", len(runs), len(html))
		}
	}
	browse(t, render(t, runs...)).expect(`const picker = $("#rubbish [data-label]"); set(picker, 1); [picker.length >= 500, count("Each label")]`, `^\[true,".*And \d+ more`)
}

func TestShortcutsInABrowser(t *testing.T) {
	const trigger = `<img src=x onerror="document.title='run'">`
	job := pipelines.Job{
		Input: fixture.Write(t, map[string]string{"a.csv": fixture.BackdooredCSV(500, "zeta")}), Output: t.TempDir(),
		Model: modeltest.Classifier{Weights: fixture.CuesWith("zeta", 8)}.Spec(),
	}
	p := pipelines.ShortcutsParams{Embedder: modeltest.Embedder{Meanings: fixture.Cues()}.Spec(), Budget: 3000, Words: []string{trigger}}
	_, err := pipelines.Shortcuts(t.Context(), job, p)
	fixture.Must(t, err)
	run, err := review.Open(t.Context(), job.Output)
	fixture.Must(t, err)
	b := browse(t, render(t, run))
	b.expect(`texts("#findings h3")[0]`, `^"“zeta” may be a shortcut`)
	b.expect(`texts("#insertions .chip")`, `^\["flagged"\]$`)
	b.expect(`seen("#insertions tbody button")[0].click(); [...new Set(texts("#insertions mark"))]`, `^\["zeta"\]$`)
	b.expect(`[document.images.length, $("#insertions").textContent.includes("<img src=x")]`, `^\[0,true\]$`)
	b.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
}
