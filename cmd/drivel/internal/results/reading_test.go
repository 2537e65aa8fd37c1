package results_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/cmd/drivel/internal/results"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/pipelines"
)

// These read a report as its reader does, in both browsers.

const tail = " and it is in the end"

var (
	greeted = plain(map[string]float32{"hello": 9, "hi": 9, "thanks": 9})
	misled  = plain(map[string]float32{"bad": 1})
)

// named is an audit with a title of its own.
func named(t *testing.T, name, input string, model models.Spec) []*review.Run {
	t.Helper()
	line := []string{"drivel", "audit", "reviews.csv", "--model", name}
	return audit(t, pipelines.Job{Input: input, Model: model, Tags: map[string]string{"model": name}, CommandLine: line})
}

func TestReadingAnAudit(t *testing.T) {
	here, err := os.Getwd()
	fixture.Must(t, err)
	inBoth(t, render(t, named(t, "v1", reviews(t, 0, 200, tail), greeted)...), func(b tab) {
		// The first screen has a judgement, and the first fault with its next step.
		b.resize(1280, 720)
		b.expect(`texts(".decision")`, `^\["Do not ship it yet: first deal with [^."]+\."\]$`)
		b.expect(`$(".next .command").getBoundingClientRect().bottom < innerHeight`, "true")
		b.expect(`const faults = seen("#findings .findings > li:not(.info)"); faults.length > 0 && faults.every(f => /^Next: .+ drivel /.test(within(f, ".next")))`, "true")
		b.expect(`seen(".proof").length`, "^0$")
		b.expect(`$("#findings summary").click(); texts(".proof")[0]`, `^"Before: .* The model says \w+, \d+\.\d% sure\..* After: .* The model says \w+, `)

		// Every command says where it works, and no more of that folder than its name.
		b.expect(`[...new Set(seen(".command").map(c => c.nextElementSibling.innerText))]`, `^\["Run it in `+filepath.Base(here)+`/, the folder where drivel was run\."\]$`)

		// The curve marks where the model runs.
		b.expect(`Chart.getChart($("#predictions canvas")).data.datasets.map(d => d.label)`, `"Recall","Precision","False alarms","As it runs: `)

		// Words and the label combine, in lists of texts and of figures.
		const search = `set($("#%s input"), %q); choose($("#%[1]s [data-label]"), %[3]q);`
		b.expect(fmt.Sprintf(search, "rubbish", "film AWFUL", "negative")+`rows("Examples").length == 6 && rows("Examples").every(r => /negative.*awful/.test(r))`, "true")
		b.expect(fmt.Sprintf(search, "rubbish", "awful negative", "Any label")+`count("Examples")`, `Showing 6 of \d+`)
		b.expect(fmt.Sprintf(search, "rubbish", "awful", "positive")+`[count("Examples"), seen("#rubbish figure").length]`, `Nothing matches.*,1\]`)
		b.expect(fmt.Sprintf(search, "predictions", "great", "negative")+`rows("Its surest").length > 0 && rows("Its surest").every(r => r.includes("great"))`, "true")
		b.expect(fmt.Sprintf(search, "predictions", "", "negative")+`rows("Each label")`, `^\["negative [^"]*"\]$`)

		// A table of terms sorts, by a figure and by a name.
		const sorted = `const column = %d; list("Words that").querySelectorAll("thead button")[column].click(); within(list("Words that"), "tbody tr:first-child > :nth-child(" + (column + 1) + ")")`
		b.expect(fmt.Sprintf(sorted, 1)+`.map(Number).every((n, i, all) => all.length > 2 && (!i || n <= all[i-1]))`, "true")
		b.expect(fmt.Sprintf(sorted, 0), `^\["awful","bad",.*"great"`)
		b.expect(fmt.Sprintf(sorted, 0), `"great",.*"bad","awful"\]$`)
	})
}

// A figure that several jobs measure, each on its own rows, is shown from one.
func TestAFigureHasOneSource(t *testing.T) {
	runs := named(t, "v1", reviews(t, 0, 200, tail), greeted)
	inBoth(t, render(t, runs...), func(b tab) {
		b.resize(1280, 720)
		b.expect(`seen(".tiles dt, thead th").filter(h => /^(Accuracy|Recall)$/.test(h.innerText)).map(h => h.closest("section").id)`, `^\["findings","predictions"\]$`)
		b.expect(`set($("#variants input"), "greeting");
			const [, edited] = rows("Edits")[0].match(/^greeting \w+ (\d+) /);
			$("#findings summary").click(); within($("#findings li"), "details > p").some(p => p.includes(edited + " rows"))`, "true")
	})
}

func TestTheMostSensitiveWordIsOneWord(t *testing.T) {
	p := pipelines.SensitivityDefaults()
	p.MLM, p.Bandit.Budget = modeltest.MaskFiller{Words: []string{"long", "short"}}.Spec(), 4000
	job := pipelines.Job{Input: reviews(t, 0, 200, tail), Model: modeltest.Classifier{Weights: map[string]float32{"great": 9, "film": -1, "ends": -1}}.Spec(), Output: t.TempDir()}
	_, err := pipelines.Sensitivity(t.Context(), job, p)
	fixture.Must(t, err)
	run, err := review.Open(t.Context(), job.Output)
	fixture.Must(t, err)
	inBoth(t, render(t, run), func(b tab) {
		b.expect(`[$("#findings li").textContent.match(/“(.*?)”/)[1], within(list("Words that"), "tbody th")[0]]`, `^\["great","great"\]$`)
	})
}

func TestReadingAComparison(t *testing.T) {
	input := reviews(t, 0, 200, tail)
	runs := slices.Concat(named(t, "v1", input, greeted), named(t, "v2", input, naive), named(t, "v3", input, misled))
	inBoth(t, render(t, runs...), func(b tab) {
		b.resize(1280, 720)
		b.expect(`texts(".decision")`, `Do not replace v1 yet: first deal with .*, on which drivel check misses`)
		b.expect(`texts("#changes > p")`, `Faults: [1-9] new, [1-9] fixed and [1-9] remaining\. Clearly worse: accuracy.*holds v3, the newest, against v1, the oldest\. For v2, see`)
		b.expect(`texts("#changes .mended h3")`, `greeting.* In v1\. It was \d+% .*, and is 0% .* now`)

		// Every figure and answer names its run.
		b.expect(`[within(list("Metrics"), "thead th"), rows("Metrics")[0]]`, `"Metric","v1","v3".*"Accuracy worse .* -\d+\.\d points`)
		b.expect(`seen(".findings summary").forEach(s => s.click()); [...new Set(texts("#changes .findings .answer").map(a => a.split(" says")[0]))].sort()`, `^\["v1","v3"\]$`)

		// Changed rows are marked, and each column is explained.
		b.expect(`rows("Rows whose")[0]`, `^"right → wrong .*the bad film number \d+ .* negative positive negative \d+"$`)
		b.expect(unexplained, `^\[\]$`)

		// One picker, on the newest, moves every section.
		const whose = `[seen("#details select:not([data-label])").length, $("[data-choice]").value, [...new Set(texts("h2 .of"))]]`
		b.expect(whose, `^\[1,"v3",\["v3"\]\]$`)
		b.expect(`choose($("[data-choice]"), "v1");`+whose, `^\[1,"v1",\["v1"\]\]$`)

		// Paper has no hidden search, has the faults open, and says what it lacks.
		b.ask(`choose($("[data-choice]"), "v3"); set($("#changes input"), "zebra"); seen(".findings details").forEach(d => d.open = false)`)
		b.expect(`rows("Rows whose").length`, "^0$")
		b.ask(onPaper)
		b.expect(`const changed = list("Rows whose").querySelectorAll("tbody").length; changed > 12 && rows("Rows whose").length == changed`, "true")
		b.expect(`rows("Rows whose").at(-1)`, `^"wrong → right .* negative positive positive \d+"$`)
		b.expect(`[seen("input, select").length, seen("#changes .proof").length > 0, [...new Set(texts("h2 .of"))]]`, `^\[0,true,\["v3"\]\]$`)
		b.expect(`texts(".paper")`, `details of only one run.*all 3.*each list below stops at 20 rows`)
	})
}

// onPaper does what printing does, which Firefox cannot be asked to show.
const onPaper = `for (const rule of document.styleSheets[0].cssRules) if (rule.media?.mediaText == "print") rule.media.mediaText = "all";
	dispatchEvent(new Event("beforeprint"))`

// unexplained lists the columns and rows of figures that no legend covers.
const unexplained = `seen("#comparison .listing:has(.legend), #changes .listing:first-of-type").flatMap(l => {
	const names = l.closest("#changes") ? within(l, "tbody bdi") : within(l, "thead th").slice(2);
	return names.filter(name => !within(l, ".legend dt").includes(name + ":"));
})`

func TestReadingASweep(t *testing.T) {
	input := reviews(t, 0, 100, "")
	var runs []*review.Run
	for seed := range 3 {
		runs = append(runs, rubbish(t, pipelines.Job{Input: input, Model: naive, Seed: uint64(seed), Tags: map[string]string{"model": "m", "dataset": "d", "seed": fmt.Sprint(seed)}})...)
		runs[seed].Sweep = "sweep"
	}
	inBoth(t, render(t, runs...), func(b tab) {
		b.expect(`[...$("[data-choice]").options].map(o => o.text)`, `^\["m · seed 0","m · seed 1","m · seed 2"\]$`)
		b.expect(`texts("#findings h3").filter(h => h.includes("made into nonsense")).length`, "^1$")
		b.expect(`seen("#comparison .legend dt").length > 2 && `+unexplained, `^\[\]$`)
	})
}

func TestTwoModelsOfOneNameAreToldApart(t *testing.T) {
	input, root := reviews(t, 0, 40, ""), t.TempDir()
	var runs []*review.Run
	for i, name := range []string{"monday", "friday"} {
		runs = append(runs, predictions(t, pipelines.Job{Input: input, Model: lexicon(float32(i)), Output: filepath.Join(root, name)})...)
		model := runs[i].Models["model"]
		model.URI, model.Digest = "py:model.py:model", name
		runs[i].Models["model"] = model
	}
	inBoth(t, render(t, runs...), func(b tab) {
		b.expect(`[...$("[data-choice]").options].map(o => o.text)`, `^\["[^"]*monday","[^"]*friday"\]$`)
	})
}

// intents has 77 labels, and gives a text the one whose number it starts with. It is all but sure, and each "card" makes it more so.
type intents struct{}

func (intents) Labels() (names []string) {
	for i := range 77 {
		names = append(names, fmt.Sprint("intent_", i))
	}
	return names
}

func (intents) Classify(_ context.Context, inputs []models.Input) ([]models.Output, error) {
	outputs := make([]models.Output, len(inputs))
	for i, in := range inputs {
		var n int
		_, _ = fmt.Sscan(in.Text, &n)
		outputs[i].Logits = make([]float32, 77)
		outputs[i].Logits[n] = 12 + float32(strings.Count(in.Text, "card"))
	}
	return outputs, nil
}

func init() {
	models.RegisterClassifier("intents", func(context.Context, models.Spec) (models.Classifier, error) { return intents{}, nil })
}

func TestReadingAModelWithManyLabels(t *testing.T) {
	rows := []string{"text,label"}
	for i := range 77 * 4 {
		gold := i % 77
		if i < 77 {
			gold = (i + 1) % 77
		}
		rows = append(rows, fmt.Sprintf("%d card card card lost card number %d,intent_%d", i%77, i, gold))
	}
	job := pipelines.Job{Input: fixture.Write(t, map[string]string{"a.csv": strings.Join(rows, "\n")}), Model: models.Spec{URI: "intents://"}, Output: t.TempDir()}
	_, err := pipelines.Predict(t.Context(), job)
	fixture.Must(t, err)
	runs, _, err := results.Find(t.Context(), job.Output)
	fixture.Must(t, err)
	inBoth(t, render(t, append(runs, rubbish(t, job)...)...), func(b tab) {
		for _, title := range []string{"Each label", "Labels that it confuses"} {
			b.expect(fmt.Sprintf(`count(%q)`, title), `^"Showing 12 of 77\."$`)
			b.expect(fmt.Sprintf(`const more = list(%q).querySelector("[data-more]"); more.click(); more.click(); [rows(%[1]q).length, more.hidden]`, title), `^\[77,true\]$`)
		}
		b.expect(`list("Labels that it").querySelector("tbody button").click(); within(list("Labels that it"), ".opens")`, `intent_\d+ .* card card card lost`)
		b.expect(`[texts("#rubbish .rest"), $("#rubbish [data-label]").length]`, `And 73 more: choose a label.*,78\]`)

		// Every step of this path is over 99.9% sure.
		b.expect(`texts(".path .meter").every(t => parseFloat(t) > 99.9) && new Set(texts(".path .meter")).size > 1`, "true")
		b.expect(`const bars = seen(".path .meter").map(m => +m.style.getPropertyValue("--value")); Math.max(...bars) - Math.min(...bars) > 0.05`, "true")
		b.expect(`seen(".path .word").some(w => +w.style.getPropertyValue("--shade") > 0.2)`, "true")
	})
}
