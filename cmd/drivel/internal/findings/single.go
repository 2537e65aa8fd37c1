package findings

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/cmd/drivel/internal/report/terminal"
	"github.com/drivel-go/drivel/cmd/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/schemas"
)

const (
	// fewRows are too few to judge a model by.
	fewRows = 10
	// tellsApart is the AUROC from which a model is said to tell nonsense from text.
	tellsApart = 0.95
)

func broken(r *review.Run) *Finding {
	if r.HasSeveralModels() {
		return nil
	}
	switch errors := r.Count("rows_error"); {
	case r.SuggestedLabelMap != "":
		return &Finding{
			Kind: Broken, Title: "The gold labels seem to be in another order than the model's",
			Evidence: fmt.Sprintf("Accuracy on %s is only %s, and far higher with the labels renamed. Only rows that the model gets right are searched, "+
				"so the other figures rest on the wrong rows.", r.DataName(), percent(*r.Metric("accuracy", "").Value)),
			Advice:  "If that is so, start again with:",
			Command: command("audit", inputAndModel(r), settingFlags(r, "label_column"), "--label-map="+r.SuggestedLabelMap, "--output", siblingFolder(r, "relabelled")),
		}
	case 20*errors > r.SelectedRows:
		return &Finding{
			Kind: Broken, Title: fmt.Sprintf("%s of the rows could not be used", percent(float64(errors)/float64(r.SelectedRows))),
			Evidence: fmt.Sprintf("%s of %s rows of %s ended in an error, and no figure counts them.", humanize.Comma(errors), humanize.Comma(r.SelectedRows), r.DataName()),
			Advice:   "This prints the first reasons:",
			Command:  command("predict", inputAndModel(r), labelFlags(r), "--sample", 200, "--output", siblingFolder(r, "errors")),
		}
	}
	return nil
}

func rubbish(ctx context.Context, r *review.Run, named bool) (*Finding, error) {
	if r == nil {
		return nil, nil
	}
	model := "The model"
	if named {
		model = "On " + r.DataName() + ", " + r.ModelName()
	}
	fooled := r.Metric("confident_rubbish_rate", "")
	auroc := r.Metric("rubbish_auroc", "")
	if fooled.N < fewRows {
		return &Finding{
			Kind: Broken, Title: "Too few rows were searched to judge the model on nonsense",
			Evidence: fmt.Sprintf("Of %s rows, %d could be searched. The rest were misclassified, had a default label, or had no word to replace.", humanize.Comma(r.SelectedRows), fooled.N),
			Advice:   "Search more rows, taking the model's own labels as right:",
			Command:  command("rubbish", inputAndModel(r), "--no-labels", "--modify", "all", "--sample", max(500, 4*r.SelectedRows), "--output", siblingFolder(r, "more")),
		}, nil
	}
	f := &Finding{Kind: Weakness, Title: model + " is confident about nonsense"}
	f.Advice, f.Command = remedy(r)
	switch {
	case *fooled.Low >= 0.5:
	case *fooled.Low >= 0.1:
		f.Title = model + " is confident about some nonsense"
	case *auroc.High < tellsApart:
		f.Title = model + " is often no surer of real text than of nonsense"
	default:
		f.Kind = Sound
		f.Title = model + " tells most nonsense from real text"
		if *auroc.Low < 0.9 || *fooled.High > 0.25 {
			f.Kind = Note
			f.Title = "No clear weakness to nonsense shows in this sample"
		}
		f.Advice = "Hold later versions to this:"
		f.Command = command("check", r.Location, "--min", fmt.Sprint("rubbish_auroc=", math.Floor(100*(*auroc.Low))/100), defaultLabelFlags(r))
	}
	words, edit := "content word", "replaced"
	if r.Setting("modify") == "all" {
		words = "word"
	}
	if r.Setting("method") == "reduction" {
		edit = "removed"
	}
	holding := "the label stayed at 90% confidence or more"
	if r.HasScores() {
		holding = "the score stayed on its side of the threshold, and no nearer to it"
	}
	f.Evidence = fmt.Sprintf("For %s of %s texts (95%% interval %s), every %s could be %s while %s. "+
		"It is surer of a real text than of random nonsense %s of the time (%s), where 50%% is chance.",
		percent(*fooled.Value), humanize.Comma(fooled.N), interval(fooled), words, edit, holding, percent(*auroc.Value), interval(auroc))
	if r.Count("rows_capped") > 0 && f.Kind != Weakness {
		f.Evidence += fmt.Sprintf(" The search had %s tries a text, and a longer one may find more.", r.Setting("max_queries_per_row"))
	}
	return f, f.illustrate(ctx, r)
}

// illustrate adds the most telling rubbish, and says where random nonsense falls if that is nearly always one label.
func (f *Finding) illustrate(ctx context.Context, r *review.Run) error {
	var best *schemas.Rubbish
	// falls counts the random texts by the label that they get.
	falls := map[string]int{}
	var random int
	var commonest string
	for row, err := range review.Rows[schemas.Rubbish](ctx, r, catalog.RubbishRows) {
		if err != nil {
			return err
		}
		if label := row.RandomPredicted; label != nil {
			random++
			falls[*label]++
			if falls[*label] > falls[commonest] {
				commonest = *label
			}
		}
		if len(row.Edits) == 0 || r.Defaults[*row.OriginalPredicted] {
			continue
		}
		if best == nil || terminal.Interest(&row) > terminal.Interest(best) {
			best = &row
		}
	}
	if best != nil && f.Kind == Weakness {
		f.Example = terminal.RubbishLines(best)
	}
	share := float64(falls[commonest]) / float64(random)
	if len(r.Defaults) > 0 {
		f.Evidence += " Real texts with a default label are left out, and random nonsense that gets one counts as refused."
	} else if share >= 0.8 && commonest != r.Setting("rubbish_label") && f.Kind == Weakness {
		f.Evidence += fmt.Sprintf(" Random nonsense falls to %s %s of the time; if that is where it belongs, give it as --default-label.", quote(commonest), percent(share))
	}
	return nil
}

func cue(ctx context.Context, r *review.Run) (*Finding, error) {
	if r == nil {
		return nil, nil
	}
	cues, err := review.All[schemas.Cue](ctx, r, catalog.Cues)
	if err != nil {
		return nil, err
	}
	var best *schemas.Cue
	for i, c := range cues {
		common := c.Rows >= fewRows && *c.Share >= 0.25
		decisive := c.Probability != nil && *c.Probability >= 0.9
		if !common || !decisive || r.Defaults[c.Label] {
			continue
		}
		if best == nil || *c.Share > *best.Share {
			best = &cues[i]
		}
	}
	if best == nil {
		return nil, nil
	}
	return &Finding{
		Kind: Weakness, Title: fmt.Sprintf("The word %s alone makes a text %s", quote(best.Substitute), quote(best.Label)),
		Evidence: fmt.Sprintf("A text of nothing but %s gets that label at %s confidence. It made %s of the edits in that label's rubbish, in %s texts.",
			quote(best.Substitute), percent(*best.Probability), percent(*best.Share), humanize.Comma(best.Rows)),
		Advice:  "See whether another model, OTHER, shares the cue:",
		Command: command("transfer", r.Location, "--model", "OTHER", "--only-label="+best.Label, "--output", siblingFolder(r, "transfer")),
	}, nil
}

func words(ctx context.Context, r *review.Run) (*Finding, error) {
	if r == nil {
		return nil, nil
	}
	all, err := review.All[schemas.Word](ctx, r, catalog.Words)
	overall := r.Metric("flip_rate", "")
	if err != nil || overall.Low == nil {
		return nil, err
	}
	f := &Finding{
		Kind: Note, Title: "No word stands out as one that the label hangs on",
		Evidence: fmt.Sprintf("Replacing a word by another that fits changes the label %.1f%% of the time (95%% interval %.1f–%.1f%%).", 100*(*overall.Value), 100*(*overall.Low), 100*(*overall.High)),
		Advice:   "A word that ought not to matter is a fault. List such words, like names or identity terms, in words.txt, and try them:",
		Command:  command("sensitivity", inputAndModel(r), mlmFlag(r), "--words", "words.txt", "--exhaustive", "--output", siblingFolder(r, "words")),
	}
	var top []schemas.Word
	var names, rates []string
	for _, w := range all {
		if w.SentencesTried >= 5 && *w.FlipRateLow > *overall.High && len(top) < 3 {
			top = append(top, w)
			names = append(names, quote(w.Word))
			rates = append(rates, fmt.Sprintf("%s for %s (%.0f–%.0f%%, in %d sentences)", percent(*w.FlipRate), quote(w.Word), 100*(*w.FlipRateLow), 100*(*w.FlipRateHigh), w.SentencesTried))
		}
	}
	if len(top) == 0 {
		f.Evidence += fmt.Sprintf(" Of the %s words tried, none is clearly above that in five sentences or more.", humanize.Comma(r.Count("words_tried")))
		return f, nil
	}
	f.Title = "The label hangs on words such as " + english.WordSeries(names, "and")
	f.Evidence += fmt.Sprintf(" It is %s. These are the highest of %s words, so they lean high, and a flip can be the right answer.",
		strings.Join(rates, ", "), humanize.Comma(r.Count("words_tried")))
	flips, err := terminal.Flips(top[:1], 1, review.Rows[schemas.Perturbation](ctx, r, catalog.Perturbations))
	for _, flip := range flips[top[0].Word] {
		f.Example = terminal.FlipLines(&flip)
	}
	return f, err
}

func accuracy(r *review.Run) *Finding {
	if r == nil {
		return nil
	}
	f := &Finding{
		Kind: Note, Title: "Predictions alone do not show how the model treats nonsense",
		Evidence: fmt.Sprintf("%s rows were classified.", humanize.Comma(r.Count("rows_ok"))),
		Advice:   "Audit it:", Command: command("audit", inputAndModel(r), labelFlags(r), "--output", siblingFolder(r, "audit")),
	}
	if m := r.Metric("accuracy", ""); m.Value != nil {
		f.Evidence += fmt.Sprintf(" Accuracy is %s (95%% interval %s).", percent(*m.Value), interval(m))
	}
	return f
}
