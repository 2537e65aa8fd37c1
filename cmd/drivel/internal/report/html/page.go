// Package html makes a report: one HTML file, with all that it needs inside it.
package html

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/say"
)

const mostWarnings = 40

// mostBytes bounds a report, so that it can be mailed.
const mostBytes = 4_500_000

// The most that a report shows: of findings, of the runs that have details, and of a list's rows, which those runs share.
const mostFindings, mostDetailed, mostRows = 200, 48, 1200

var (
	//go:embed assets/*.html
	templates embed.FS
	//go:embed assets/page.css
	style string
	//go:embed assets/chartjs/chart.umd.min.js
	chartJS string
	//go:embed assets/page.js
	pageJS string
)

// A Page is what goes into a report.
type Page struct {
	Runs []*review.Run
	findings.Report
	// Aims are those for which it shows thresholds.
	Aims catalog.Aims
	// Changes is nil unless the page is of an old model and a new one.
	Changes *Changes
	// LabelMap pairs the names that different models have for one label.
	LabelMap map[string]string
	// Warnings open the page.
	Warnings []string
	Version  string
}

type view struct {
	Page
	heading
	Faults, Notes []card
	// Unlisted counts the findings that it has no room for, and Undetailed the runs.
	Unlisted, Undetailed int
	// Subjects are the names in the picker, of which Chosen is shown first.
	Subjects []string
	Chosen   int
	// Changed and Comparison may be nil.
	Changed    *changesView
	Comparison *pane
	Sections   []*section
	About      []about
}

// Write reads the runs and writes the page.
func (r Page) Write(ctx context.Context, w io.Writer) error {
	t, err := template.New("page.html").Funcs(template.FuncMap{
		"brief": catalog.Brief, "range95": catalog.Range, "count": say.Count[int], "comma": humanize.Comma,
		"css": func(v float64) string { return fmt.Sprintf("%.3f", v) },
	}).ParseFS(templates, "assets/*.html")
	if err != nil {
		return err
	}
	v, err := r.view(ctx)
	if err != nil {
		return err
	}
	script := chartJS + "\n" + pageJS
	sum := sha256.Sum256([]byte(script))
	var out bytes.Buffer
	// Texts that are nearly all markup grow fivefold when they are escaped.
	for room := mostRows; out.Len() == 0 || out.Len() > mostBytes && room > 0; room /= 2 {
		v.fit(room)
		out.Reset()
		if err := t.Execute(&out, map[string]any{
			"Page": v, "Style": template.CSS(style), "Script": template.JS(script), "ScriptHash": base64.StdEncoding.EncodeToString(sum[:]),
		}); err != nil {
			return err
		}
	}
	_, err = out.WriteTo(w)
	return err
}

func (r Page) view(ctx context.Context) (_ *view, err error) {
	all := subjectsOf(r.Runs)
	v := &view{Page: r, heading: headingOf(r, all)}
	if len(r.Warnings) > mostWarnings {
		more := fmt.Sprintf("The runs' manifests have %d more warnings.", len(r.Warnings)-mostWarnings)
		v.Warnings = append(slices.Clone(r.Warnings[:mostWarnings]), more)
	}
	v.addFindings(all)
	if v.Comparison, err = r.compare(ctx, all); err != nil {
		return nil, err
	}
	detailed := all.detailed()
	v.Undetailed = len(all) - len(detailed)
	for i, s := range detailed {
		v.Subjects = append(v.Subjects, s.title)
		if s.Main().Sweep == "" {
			v.Chosen = i
		}
	}
	v.About = describeAll(ctx, r.Runs, all)
	v.Sections, err = r.sections(ctx, detailed)
	return v, err
}

// fit cuts each list to its part of so many rows.
func (v *view) fit(room int) {
	for _, s := range v.Sections {
		for _, p := range s.Panes {
			p.fit(max(1, room/len(s.Panes)))
		}
	}
	v.Comparison.fit(room)
	if v.Changed != nil {
		v.Changed.Pane.fit(room)
	}
	for _, cards := range []*[]card{&v.Notes, &v.Faults} {
		kept := min(len(*cards), max(1, room*mostFindings/mostRows))
		v.Unlisted += len(*cards) - kept
		*cards = (*cards)[:kept]
	}
}

// IsReport reports whether a file starts as every release's page does.
func IsReport(head []byte) bool {
	return bytes.HasPrefix(head, []byte("<!doctype html>")) && bytes.Contains(head, []byte(": drivel report</title>\n<style>"))
}
