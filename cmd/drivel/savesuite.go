package main

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/suite"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// saveSuite writes a test for each of a model's faults, with its examples as the cases.
func (r reporter) saveSuite(ctx context.Context, out *output, locations []string) error {
	if len(locations) > 1 {
		return fault.Invalid("a suite is saved from one audit or run, not %d", len(locations))
	}
	// A suite is for its owner to edit, so none is ever replaced.
	target := ownership.File{Location: r.file, Flag: "--output", Recognise: func(*io.SectionReader) bool { return false }}
	if _, err := target.Check(ctx); err != nil {
		return err
	}
	set, err := review.OpenSet(ctx, locations[0])
	if err != nil {
		return err
	}
	if err := review.SetDefaults(ctx, set, r.defaults, nil); err != nil {
		return err
	}
	report, err := set.Findings(ctx)
	if err != nil {
		return err
	}
	var cases []suite.Case
	saved, unsaved := []string{}, []string{}
	for _, f := range slices.DeleteFunc(report.Findings, func(f schemas.Finding) bool { return !findings.IsFault(f) }) {
		if own := casesOf(f, set.Main().Labels); own != nil {
			cases = append(cases, own...)
			saved = append(saved, f.Key)
		} else {
			unsaved = append(unsaved, f.Key)
		}
	}
	if cases == nil {
		return fault.Invalid("%s has no fault whose examples make cases, so there is no suite to save", locations[0])
	}
	if err := target.Write(ctx, func(w io.Writer) error { return suite.Write(w, cases) }); err != nil {
		return err
	}
	recorded, _ := set.Recorded(ctx)
	ofOtherData := strings.Fields(dataFlags + " " + rowFlags + " test-column capability-column")
	retry := recorded.As("suite").On(r.file).Without(ofOtherData...).Without("model-file").With("--model", "NEW").With("--output", "DIR")
	return out.print(map[string]any{"suite": r.file, "cases": len(cases), "tests": saved, "not_saved": unsaved}, func(p terminal.Printer) error {
		p.Note("%s has %s in %s, which this model fails. They hold rows of your dataset.", r.file, say.Count(len(cases), "case"), say.Count(len(saved), "test"))
		if len(unsaved) > 0 {
			p.Note("These faults make no cases: %s.", say.Series(unsaved, len(unsaved)))
		}
		p.Note("Read them, and delete any that you would not ask of a model. Then try the cured one, NEW:")
		p.Command(retry.String())
		return nil
	})
}

// casesOf has none for a fault of the data, or for one that is a suite's already.
func casesOf(f schemas.Finding, labels []string) (cases []suite.Case) {
	if f.Kind == catalog.Data.Name || findings.KindOf(f).IsOfCases {
		return nil
	}
	for _, example := range f.Examples {
		c, isCase := suite.FromExample(example)
		c.Test, c.Capability = strings.ReplaceAll(f.Key, ":", " "), f.Kind
		// No label is right for a row that is out of scope.
		if c.Label != "" && !slices.Contains(labels, c.Label) {
			c.Label = schemas.Abstained
			isCase = isCase && slices.Contains(labels, c.Label) && example.Predicted != c.Label
		}
		if isCase {
			cases = append(cases, c)
		}
	}
	return cases
}
