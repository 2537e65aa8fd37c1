package results_test

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/drivel-go/drivel/internal/fixture"
)

// browse opens a page in Chromium, which can resolve no name. The test fails at any request or error.
func browse(t *testing.T, html []byte) tab {
	t.Helper()
	browser, err := exec.LookPath("chromium")
	if err != nil {
		fixture.Lacks(t, "chromium on the PATH")
	}
	file := saved(t, html)
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browser),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	requests, exceptions := chromedp.Events(ctx, network.RequestWillBeSent), chromedp.Events(ctx, runtime.ExceptionThrown)
	entries := chromedp.Events(ctx, log.EntryAdded) // where a breach of the page's own policy shows
	var listening sync.WaitGroup
	listening.Go(func() {
		for e, err := range requests {
			if err == nil && e.Request.URL != "file://"+file {
				t.Errorf("the page asked for %s", e.Request.URL)
			}
		}
	})
	listening.Go(func() { forbid(t, exceptions) })
	listening.Go(func() { forbid(t, entries) })
	t.Cleanup(func() {
		stop()
		listening.Wait()
	})
	b := tab{t: t, ctx: ctx}
	b.resize = func(width, height int) { b.do(chromedp.EmulateViewport(int64(width), int64(height))) }
	b.evaluate = func(script string) (string, error) {
		return chromedp.Run(ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	}
	b.resize(phoneWidth, 800)
	b.do(chromedp.Navigate("file://" + file))
	return b
}

func saved(t *testing.T, html []byte) (file string) {
	t.Helper()
	file = filepath.Join(t.TempDir(), "report.html")
	fixture.Must(t, os.WriteFile(file, html, 0o644))
	return file
}

// inBoth reads a page in Chromium, and then in Firefox.
func inBoth(t *testing.T, html []byte, read func(tab)) {
	t.Helper()
	t.Run("Chromium", func(t *testing.T) { read(browse(t, html)) })
	t.Run("Firefox", func(t *testing.T) { read(firefox(t, html)) })
}

const phoneWidth = 390

// A tab is as wide as a phone until it is resized.
type tab struct {
	t        *testing.T
	resize   func(width, height int)
	evaluate func(script string) (string, error)
	// ctx is Chromium's, for what only that is asked to do.
	ctx context.Context
}

// shorthands are what every script may use.
const shorthands = `window.$ = s => document.querySelector(s);
	window.seen = s => [...document.querySelectorAll(s)].filter(e => e.checkVisibility());
	window.texts = s => seen(s).map(e => e.innerText.replace(/\s+/g, " ").trim());
	window.set = (e, value) => { e.tagName == "INPUT" ? e.value = value : e.selectedIndex = value; for (const type of ["input", "change"]) e.dispatchEvent(new Event(type, {bubbles: true})) };
	window.choose = (e, name) => set(e, [...e.options].findIndex(o => o.text == name));
	window.list = title => seen(".listing").find(l => l.querySelector("h3").innerText.startsWith(title));
	window.within = (root, s) => [...root.querySelectorAll(s)].filter(e => e.checkVisibility()).map(e => e.innerText.replace(/\s+/g, " ").trim());
	window.rows = title => within(list(title), "tbody tr:first-child");
	window.count = title => within(list(title), "[data-count]")[0];`

// ask gives a script's last value as JSON, once it has one.
func (b tab) ask(script string) string {
	quoted, _ := json.Marshal(script)
	answer, err := b.evaluate(fmt.Sprintf("%s Promise.resolve(eval(%s)).then(value => JSON.stringify(value ?? null))", shorthands, quoted))
	if err != nil {
		return err.Error()
	}
	return answer
}

// expect fails unless a script's value matches a pattern.
func (b tab) expect(script, pattern string) {
	b.t.Helper()
	if got := b.ask(script); !regexp.MustCompile(pattern).MatchString(got) {
		b.t.Errorf("%s\ngot %s, want %s", script, got, pattern)
	}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	fixture.Must(b.t, chromedp.Do(b.ctx, steps...))
}

func forbid[E any](t *testing.T, events iter.Seq2[E, error]) {
	for e, err := range events {
		if text, _ := json.Marshal(e); err == nil {
			t.Errorf("the browser reports %s", text)
		}
	}
}
