package results_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/drivel-go/drivel/cmd/drivel/internal/results"
	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
	"github.com/drivel-go/drivel/pipelines"
)

// plain has the opinions of the reviews, and those of some further words.
func plain(more map[string]float32) models.Spec {
	weights := map[string]float32{"good": 2, "great": 4, "bad": -2, "awful": -4}
	maps.Copy(weights, more)
	return modeltest.Classifier{Weights: weights}.Spec()
}

func TestAComparisonGoesByConfidentRubbishToo(t *testing.T) {
	// Scaling every weight keeps the order of the margins, and so the AUROC.
	scaled := func(by float32) []*review.Run {
		weights := map[string]float32{"good": 2 * by, "great": 4 * by, "bad": -2 * by, "awful": -4 * by}
		for i, word := range pipelines.RubbishDefaults().Substitutes {
			weights[word] = by * float32(i%5-2)
		}
		return rubbish(t, pipelines.Job{Input: reviews(t, 0, 200, ""), Model: modeltest.Classifier{Weights: weights}.Spec()})
	}
	b := browse(t, render(t, slices.Concat(scaled(0.25), scaled(4))...))
	b.expect(`rows("Metrics").filter(t => /^(Rubbish AUROC|Confident rubbish)/.test(t))`, `AUROC .*Small, or chance","Confident rubbish worse .*Yes"`)
	b.expect(`[/not clearly different/.test(document.body.innerText), texts("#findings h3").some(t => t.includes("is sure of nonsense more often"))]`, `false,true`)
}

func predictions(t *testing.T, job pipelines.Job) []*review.Run {
	t.Helper()
	job.Data.NoLabels = true
	_, err := pipelines.Predict(t.Context(), job)
	fixture.Must(t, err)
	runs, _, err := results.Find(t.Context(), job.Output)
	fixture.Must(t, err)
	return runs
}

func TestFoldersOfOneNameAreToldApart(t *testing.T) {
	input, root := reviews(t, 0, 40, ""), t.TempDir()
	var ofModels, ofRuns []*review.Run
	for _, name := range []string{"monday", "friday"} {
		folder := filepath.Join(root, name, "model")
		fixture.Must(t, os.CopyFS(folder, os.DirFS(fixture.Model("bert"))))
		ofModels = append(ofModels, predictions(t, pipelines.Job{Input: input, Model: models.Spec{URI: folder}, Output: filepath.Join(root, name, "out")})...)
		ofRuns = append(ofRuns, predictions(t, pipelines.Job{Input: input, Model: naive, Output: filepath.Join(root, name, "run")})...)
	}
	const names = `[$("h1").innerText, ...[...$("[data-choice]").options].map(o => o.text), ...texts(".about summary")].filter(t => /(monday|friday)\/%s/.test(t)).length`
	browse(t, render(t, ofModels...)).expect(fmt.Sprintf(names, "model"), "^5$")
	browse(t, render(t, ofRuns...)).expect(fmt.Sprintf(names, "run"), "^5$")
}

func TestATransferIsNoDataset(t *testing.T) {
	var runs []*review.Run
	for _, dataset := range []string{"films", "books"} {
		runs = append(runs, rubbish(t, pipelines.Job{Input: reviews(t, len(runs), 40, ""), Model: naive, Tags: map[string]string{"dataset": dataset}})...)
	}
	to := pipelines.Job{Input: runs[0].Location, Output: t.TempDir()}
	_, err := pipelines.Transfer(t.Context(), to, pipelines.TransferParams{Targets: []pipelines.Target{{Model: cured}}})
	fixture.Must(t, err)
	transfer, err := review.Open(t.Context(), to.Output)
	fixture.Must(t, err)
	runs = append(runs, transfer)
	for _, r := range runs {
		r.Sweep = "sweep"
	}
	browse(t, render(t, runs...)).expect(`texts("header .lead")`, `"On films and books, in 3 runs\. `)
}

func TestThePageSaysWhatWasAuditedAndHowToRepeatIt(t *testing.T) {
	runs := rubbish(t, pipelines.Job{Input: reviews(t, 0, 40, ""), Model: naive, Seed: 7, CommandLine: []string{"drivel", "rubbish", "my reviews.csv", "--model", "owner/name"}})
	commit := strings.Repeat("ab12", 10)
	runs[0].Models["model"] = models.Spec{URI: "owner/name@" + commit, Digest: "sha256:0"}
	b := browse(t, render(t, runs...))
	b.expect(`texts("header .lead")`, `owner/name, at revision ab12ab12\.`)
	b.expect(`texts("#about")`, `Model owner/name Revision `+commit+`.* method fast .* seed 7`)
	b.ask(`addEventListener("copy", () => window.copied = getSelection().toString().trim()); $("#about [data-copy]").focus()`)
	b.do(chromedp.KeyEvent(kb.Enter))
	b.expect(`[window.copied, document.activeElement.innerText]`, `^\["drivel rubbish 'my reviews.csv' --model owner/name@`+commit+`","Copied"\]$`)
}

func TestAfterGoingBackTheControlsAndTheListsAgree(t *testing.T) {
	input := reviews(t, 0, 100, "")
	b := browse(t, render(t, slices.Concat(rubbish(t, pipelines.Job{Input: input, Model: cured}), rubbish(t, pipelines.Job{Input: input, Model: naive}))...))
	b.do(chromedp.Focus("[data-choice]"), chromedp.KeyEvent(kb.ArrowUp))
	b.ask(`seen("#rubbish input")[0].focus()`)
	b.do(chromedp.KeyEvent("awful"))
	const state = `new Promise(then => setTimeout(() => then([$("[data-choice]").selectedIndex, seen("#rubbish input")[0].value, rows("Examples")]), 300))`
	b.expect(state, `^\[0,"awful",\["negative .*awful`)
	before := b.ask(state)
	b.ask(`window.isFirstVisit = true; addEventListener("unload", () => {})`) // or the browser may keep the page alive
	b.do(chromedp.Navigate("about:blank"), chromedp.NavigateBack())
	if after := b.ask(state); after != before || b.ask(`Boolean(window.isFirstVisit)`) != "false" {
		t.Errorf("it showed %s, and then %s", before, after)
	}
}

func TestASearchFindsAWordLateInALongTextOrSaysWhyNot(t *testing.T) {
	filler := strings.Repeat(" and so on", 60)
	input := fixture.Write(t, map[string]string{"a.txt": "a good film" + filler + " of zebras\na bad film" + strings.Repeat(filler, 10) + " of yaks\n"})
	p := pipelines.RubbishDefaults()
	job := pipelines.Job{Input: input, Model: naive, Output: t.TempDir()}
	_, err := pipelines.Rubbish(t.Context(), job, p)
	fixture.Must(t, err)
	run, err := review.Open(t.Context(), job.Output)
	fixture.Must(t, err)
	b := browse(t, render(t, run))
	b.expect(`set($("#rubbish input"), "Zebras"); texts("#rubbish .late")`, `^\["Later in the text: [^"]* so on of zebras[^"]*"\]$`)
	b.expect(`set($("#rubbish input"), "yaks"); count("Examples")`, `Nothing matches\..* only their first 5,000 bytes are searched`)
}

// illegible lists what reaches past the page's edge, is cut off by its own box, or covers a bar.
const illegible = `{
	document.querySelectorAll("details").forEach(d => d.open = true);
	const box = e => e.getBoundingClientRect();
	const meets = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
	const isCut = e => getComputedStyle(e).overflowX != "visible" && !e.matches("select, input, canvas") &&
		(e.scrollWidth > e.clientWidth + 1 || matchMedia("print").matches && e.scrollHeight > e.clientHeight + 1);
	const covers = e => e.matches("canvas") ? box(e).right > box(e.parentElement).right + 1 :
		e.matches(".interval") && [...e.parentElement.children].some(other => other != e && (meets(box(e), box(other)) || other.scrollWidth > other.clientWidth + 1));
	new Promise(then => setTimeout(() => then(seen("main *").filter(e => box(e).right > innerWidth + 1 || isCut(e) || covers(e)).map(e => e.outerHTML.slice(0, 90)).slice(0, 5)), 300))
}`

func TestEverythingIsLegibleOnAPhoneAndOnPaper(t *testing.T) {
	input := reviews(t, 0, 200, " and it is in the end")
	var runs []*review.Run
	for _, strength := range []float32{0.01, 0.5, 1.5} {
		model := lexicon(strength)
		model.Options[models.OptionLabelNames] = "balance_not_updated_after_cheque_or_cash_deposit,wrong_exchange_rate_for_cash_withdrawal"
		runs = append(runs, audit(t, pipelines.Job{Input: input, Model: model})...)
	}
	b := browse(t, render(t, runs...))
	b.expect(illegible, `^\[\]$`)
	b.do(chromedp.EmulateViewport(1280, 720))
	b.expect(illegible, `^\[\]$`)

	const widthOfA4 = 718
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	fixture.Must(t, err)
	b.do(chromedp.EmulateViewport(widthOfA4, 1000))
	b.expect(illegible, `^\[\]$`)
	b.expect(`document.querySelectorAll("details").forEach(d => d.open = false); dispatchEvent(new Event("afterprint")); dispatchEvent(new Event("beforeprint")); seen(".findings .proof").length > 0`, "true")
}

func TestTheKeyboardReachesEverythingAndKeepsItsPlace(t *testing.T) {
	b := browse(t, render(t, audit(t, pipelines.Job{Input: reviews(t, 0, 12, ""), Model: naive})...))
	b.ask(`window.reached = new Set(); addEventListener("focusin", e => reached.add(e.target)); window.controls = seen("a, button, input, select, summary")`)
	b.do(chromedp.KeyEvent(strings.Repeat(kb.Tab, 250)))
	b.expect(`controls.length > 20 && controls.filter(e => !reached.has(e)).map(e => e.outerHTML)`, `^\[\]$`)

	b.ask(`$("#rubbish [data-more]").focus()`)
	b.do(chromedp.KeyEvent(kb.Enter))
	b.expect(`[$("#rubbish [data-more]").hidden, seen("#rubbish .texts tbody").indexOf(document.activeElement)]`, `^\[true,6\]$`)
}

func TestAWordsRateIsToldFromItsPlainShare(t *testing.T) {
	b := browse(t, render(t, audit(t, pipelines.Job{Input: reviews(t, 0, 100, ""), Model: naive})...))
	b.expect(`within(list("Words that"), ".legend")`, "Flip rate: It is no plain share")
}
