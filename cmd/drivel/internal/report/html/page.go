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
	"strings"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/review"
)

const mostWarnings = 40

// mostBytes bounds a report, so that it can be mailed.
const mostBytes = 4_500_000

// The most that a report shows in all. Its runs share each, and it shows less if that is too much.
const (
	mostFindings = 200
	mostExamples = 600
	mostLabels   = 1200
	mostWords    = 240
	mostPaths    = 12
	mostDetailed = 48 // runs of each command
	mostCompared = 400
)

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
	// Points are the newest model's.
	Points []catalog.Point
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
	Faults, Notes   []findings.Group
	Title, Subtitle string
	// Source is the owner and revision of a model from the Hub.
	Source     string
	Tiles      []tile
	Comparison comparison
	Sections   []*section
	About      []about
	// Omitted counts the runs that have no section of their own.
	Omitted int
}

// Write reads the runs and writes the page.
func (r Page) Write(ctx context.Context, w io.Writer) error {
	var t *template.Template
	t, err := template.New("page.html").Funcs(template.FuncMap{
		"brief": brief, "range95": range95, "whole": func(v float64) int { return int(100*v + 0.5) },
		"model": func(name string) string { return short(review.ShortName(name)) },
		"comma": comma, "percent": percent, "short": short, "figure": figureIn, "score": terminal.Score,
		"pointCells": terminal.PointCells, "pointTitles": func() []string { return terminal.PointTitles }, "pointNote": func() string { return terminal.PointNote },
		"stakes": stakesOf, "proof": proofOf,
		"advice": terminal.AdviceOf, "case": terminal.CaseLines, "flips": terminal.FlipsOf, "change": terminal.AccuracyChangeOf,
		"render": func(name string, data any) (template.HTML, error) {
			var part strings.Builder
			err := t.ExecuteTemplate(&part, name, data)
			return template.HTML(part.String()), err //nolint:gosec // the template has escaped it
		},
		"inc": func(i int) int { return i + 1 }, "css": func(v float64) string { return fmt.Sprintf("%.4f", v) },
	}).ParseFS(templates, "assets/*.html")
	if err != nil {
		return err
	}
	script := chartJS + "\n" + pageJS
	sum := sha256.Sum256([]byte(script))
	var out bytes.Buffer
	// Texts that are nearly all markup grow fivefold when they are escaped.
	for share := 1; out.Len() == 0 || out.Len() > mostBytes && share <= mostLabels; share *= 2 {
		v, err := r.view(ctx, share)
		if err != nil {
			return err
		}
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

// view shows one part in share of the most.
func (r Page) view(ctx context.Context, share int) (*view, error) {
	v := &view{Page: r}
	for _, f := range findings.Groups(r.Findings[:min(len(r.Findings), max(1, mostFindings/share))]) {
		// Without a verdict, the findings are all that there is to say.
		if findings.IsFault(f.Finding) || r.Verdict.Headline == "" {
			v.Faults = append(v.Faults, f)
		} else {
			v.Notes = append(v.Notes, f)
		}
	}
	if len(r.Warnings) > mostWarnings {
		more := fmt.Sprintf("The runs' manifests have %d more warnings.", len(r.Warnings)-mostWarnings)
		v.Warnings = append(slices.Clone(r.Warnings[:mostWarnings]), more)
	}
	v.Changes = r.Changes.within(max(1, mostChangedRows/share))
	v.heading()
	v.describeSets(ctx, max(1, mostDetailed/share))
	if err := v.compare(ctx, max(1, mostCompared/share)); err != nil {
		return nil, err
	}
	return v, v.addSections(ctx, share)
}

func (v *view) describeSets(ctx context.Context, most int) {
	sets := review.Sets(v.Runs)
	sets = sets[:min(len(sets), most)]
	var mains []*review.Run
	for _, set := range sets {
		mains = append(mains, set.Main())
	}
	for i, title := range review.Titles(mains) {
		kind := mains[i].Command
		if mains[i].Audit != nil {
			kind = "audit"
		}
		v.About = append(v.About, describe(ctx, sets[i], fmt.Sprintf("drivel %s: %.300s", kind, title)))
	}
}

// IsReport reports whether a file starts as every release's page does.
func IsReport(head []byte) bool {
	return bytes.HasPrefix(head, []byte("<!doctype html>")) && bytes.Contains(head, []byte(": drivel report</title>\n<style>"))
}
