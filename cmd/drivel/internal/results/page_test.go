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

func TestTheReportInABrowser(t *testing.T) {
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
	ask := browse(t, render(t, append(runs, transfer)...)).ask
	for _, c := range []struct{ what, script, want string }{
		{"no markup ran", `document.title == "run" || document.images.length`, "0"},
		{"the text is whole", `seen("#rubbish li p")[0].textContent.endsWith(` + fmt.Sprintf("%q", hostile) + `)`, "true"},
		{"what changed comes first", `$("main section").id + (seen("#findings .findings li").length > 2)`, `"changestrue"`},
		{"the edits are listed, and shut", `seen("#invariance summary").length > 5 && seen("#invariance details p").length`, "0"},
		{"nothing overflows a phone", `document.documentElement.scrollWidth <= innerWidth`, "true"},
		{"there is a matrix", `seen(".matrix td").length`, "1"},
		{"charts are drawn", `Object.values(Chart.instances).filter(c => c.getDatasetMeta(0).data.some(bar => bar.height > 0)).length`, "5"},
		{"another run is drawn when chosen", `set($("#rubbish [data-choice]"), 1); seen("#rubbish canvas").length + "/" + Object.keys(Chart.instances).length`, `"4/9"`},
		{"a tooltip is text", `{ const c = Chart.getChart($("[data-drift] canvas")); c.tooltip.setActiveElements([{datasetIndex: 0, index: 0}], {x: 0, y: 0}); c.update();
			c.tooltip.body[0].lines[0].startsWith("</script><script>") && document.images.length }`, "0"},
		{"more on request", `const few = seen("#rubbish li").length; seen("#rubbish [data-list] button")[0].click(); [few, seen("#rubbish li").length]`, "[6,18]"},
		{"sorting", `set(seen("#rubbish [data-order]")[0], 5); seen("#rubbish li").every((li, i, all) => !i || +li.dataset.row > +all[i-1].dataset.row)`, "true"},
		{"search", `set(seen("#rubbish input")[0], "AWFUL"); seen("#rubbish li").length > 0 && seen("#rubbish li").every(li => li.textContent.includes("awful"))`, "true"},
		{"no match", `set(seen("#rubbish input")[0], "zebra"); seen("#rubbish li").length`, "0"},
		{"a table sorts", `const first = () => seen("#predictions tbody th")[0].textContent; seen("#predictions thead button")[3].click(); const highest = first();
			seen("#predictions thead button")[3].click(); highest != first()`, "true"},
		{"a word opens", `const shut = seen("#words mark").length; seen("#words summary")[0].click(); [shut, seen("#words mark").length]`, "[0,10]"},
		{"the path", `seen(".path .meter").length > 2 && seen(".path .new").length == seen(".path .meter").length - 1`, "true"},
	} {
		if got := ask(c.script); got != c.want {
			t.Errorf("%s: got %s, want %s", c.what, got, c.want)
		}
	}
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
	ask := browse(t, render(t, runs...)).ask
	if got := ask(`const s = document.querySelector("[data-pane] .picker select"); s.selectedIndex = 499; s.oninput();
		[s.length >= 500, Object.keys(Chart.instances).length, document.querySelector("#rubbish h4").textContent == s.value]`); got != "[true,2,true]" {
		t.Errorf("got %s", got)
	}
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
	ask := browse(t, render(t, run)).ask
	for _, c := range []struct{ what, script, want string }{
		{"the finding", `seen("#findings h3")[0].textContent.startsWith("“zeta” may be a shortcut")`, "true"},
		{"one flag", `seen("#shortcuts .flag").length`, "1"},
		{"it opens to its examples", `seen("#shortcuts summary")[0].click(); seen("#shortcuts mark").map(m => m.textContent).join()`, `"zeta,zeta,zeta"`},
		{"a word stays text", `[document.images.length, document.querySelector("#shortcuts").textContent.includes("<img src=x")]`, "[0,true]"},
		{"nothing overflows a phone", `document.documentElement.scrollWidth <= innerWidth`, "true"},
	} {
		if got := ask(c.script); got != c.want {
			t.Errorf("%s: got %s, want %s", c.what, got, c.want)
		}
	}
}
