package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/nearcopy"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/schemas"
)

// inspection is a run of inspect that is being judged.
type inspection struct {
	*Facts
	sheet *findings.Sheet
	// where names its rows in a sentence, and search in a comparison.
	where, search string
	rows          int64
}

func findInData(s *findings.Sheet, r *Facts) {
	in := inspection{Facts: r, sheet: s, where: r.DataName, search: "the input's rows", rows: r.Count("rows_ok")}
	if s.Train != "" {
		in.where, in.search = "the training set", "the training rows"
	}
	s.Searched(in.search)
	s.Tested("%s of %s, for near-copies%s.", say.Count(in.rows, "row"), in.where, in.whatElse())
	if r.SelectedRows < r.InputRows {
		s.Untested("The other %s of %s. drivel inspect takes any number.", say.Count(r.InputRows-r.SelectedRows, "row"), in.where)
	}
	in.findWrongLabels()
	in.findCopies()
	in.findLeaks()
	in.findGroups()
}

func (in inspection) whatElse() string {
	hasLabels := slices.ContainsFunc(in.Summary, func(m schemas.Metric) bool { return m.Label != nil })
	switch {
	case in.Metric("wrong_label_rate", "").Value != nil:
		return ", outliers, wrong labels, and groups whose label follows a term or a form"
	case in.Count("texts_embedded") > 0 && !hasLabels:
		in.sheet.Untested("Wrong labels and poisoned groups in %s, in which no labels were read.", in.where)
		return " and outliers"
	case in.Count("texts_embedded") > 0:
		in.sheet.Untested("Wrong labels and poisoned groups in %s, which takes two labels with enough rows each.", in.where)
		return " and outliers"
	}
	in.sheet.Untested("Wrong labels, outliers and poisoned groups in %s, which has too few different texts.", in.where)
	return ""
}

const toList = "The table rows marks each of them. To list them for every row, give:"

// add enters a finding of the rows under a subject of suspects, and gives their number.
func (in inspection) add(subject, name, most string) (_ *findings.Candidate, found int64) {
	rows := in.Evidence.Of(suspects.Of(subject))
	found = rows.Where(evidence.Any).N
	c := in.sheet.Add(Data, subject, "", name)
	c.Measure(findings.ShareOf(evidence.Plain(found, in.rows), 1), findings.Grading{Most: most})
	c.Search = in.search
	c.IsNotable = found > 0
	c.Examples = in.suspects(subject)
	c.Advise(toList, in.again())
	return c, found
}

// suspects are a few rows to read, which no model has answered.
func (r *Facts) suspects(subject string) []schemas.Case {
	const most = 10
	cases := r.Evidence.Of(suspects.Of(subject)).All()
	cases = cases[:min(len(cases), most)]
	for i := range cases {
		cases[i].EditedScore = nil
	}
	return cases
}

// again is the command that inspects all of the same dataset.
func (in inspection) again() string {
	line := in.sheet.Again("inspect").Without("sample", "cover-labels")
	if in.sheet.Train != "" {
		line = line.On(findings.Path(in.sheet.Train)).Without("split", "keep", "id-column").With("--against", findings.Path(in.sheet.Recorded.Input))
	}
	return findings.Beside(line, "rows")
}

// cure advises to leave a finding's rows out of the training set, if they are of one.
func (in inspection) cure(c *findings.Candidate, advice string) {
	commands := in.sheet.Commands
	if !in.IsInAudit {
		commands.Train = commands.Recorded.Input
	}
	if commands.Train != "" {
		c.Advise(advice, commands.Cure(c.Key))
	}
}

func (in inspection) findWrongLabels() {
	rate := in.Metric("wrong_label_rate", "")
	if rate.Low == nil {
		return
	}
	in.tellUnjudgedLabels()
	c, flagged := in.add(wrongLabels, "wrong labels in "+in.where, findings.Medium)
	// With no row to read, there is nothing to act on.
	if flagged > 0 {
		c.Measure(findings.ShareIn(rate), c.Grading)
	}
	c.Headline = fmt.Sprintf("Some %s of the labels in %s are wrong, or more", c.Share.Percent(), in.where)
	if label, share := in.dirtiestLabel(); flagged > 0 && share.Low > 2*c.Share.Low {
		c.Measure(share, c.Grading)
		c.Headline = fmt.Sprintf("Some %s of the %s labels in %s are wrong, or more", share.Percent(), say.Quote(label), in.where)
	}
	c.Evidence = fmt.Sprintf("In all, that is about %s of %s, and %s flagged. Errors that follow the text, as a rater's habits do, look like hard rows and go uncounted: another label looks likelier for %s of all rows.",
		humanize.Comma(int64(*rate.Value*float64(rate.N)+0.5)), say.Count(rate.N, "row"), say.Count(flagged, "label")+english.PluralWord(int(flagged), " is", " are"),
		say.Percent(float64(in.Count("texts_disputed"))/float64(max(1, in.Count("texts_judged")))))
	pairs := slices.Clone(in.Evidence.Of(suspects.Of(wrongLabels)).Outcomes())
	slices.SortStableFunc(pairs, func(x, y *evidence.Outcome) int { return cmp.Compare(y.N, x.N) })
	var told []string
	for _, pair := range pairs[:min(len(pairs), 3)] {
		told = append(told, fmt.Sprintf("%s for %s (%d)", say.Quote(pair.Gold), say.Quote(pair.Edited), pair.N))
	}
	if told != nil {
		c.Evidence += " The data most often has " + say.Series(told, 3) + "."
	}
	in.cure(c, "Read the most suspect, and mend them at their source. This writes a copy without the flagged rows, or with --relabel their suggested labels:")
}

func (in inspection) tellUnjudgedLabels() {
	var unjudged []string
	for _, m := range in.Summary {
		if m.Metric == "wrong_label_rate" && m.Label != nil && m.N == 0 {
			unjudged = append(unjudged, *m.Label)
		}
	}
	if unjudged != nil {
		in.sheet.Untested("Whether the rows of %s are rightly labelled, since too few different texts have such a label. See that it is not misspelt.", say.Series(say.Quotes(unjudged), 8))
	}
}

// dirtiestLabel is for a few labels, where slips that are few among all rows may be much of a rare one.
func (in inspection) dirtiestLabel() (label string, worst findings.Share) {
	rates := slices.DeleteFunc(slices.Clone(in.Summary), func(m schemas.Metric) bool { return m.Metric != "wrong_label_rate" || m.Label == nil || m.Low == nil })
	for _, rate := range rates {
		if len(rates) <= fewLabels && *rate.Low > worst.Low {
			label, worst = *rate.Label, findings.ShareIn(rate)
		}
	}
	return label, worst
}

func (in inspection) findCopies() {
	c, found := in.add(nearCopies, "near-copies in "+in.where, findings.Info)
	c.Headline = fmt.Sprintf("%s of %s %s of an earlier one", say.Count(found, "row"), in.where, english.PluralWord(int(found), "is a near-copy", "are near-copies"))
	c.Evidence = fmt.Sprintf("That is %s. Each shares 70%% of its words, in order, with the row that duplicate_of names.", c.Share.Percent())
	in.cure(c, "Copies weigh more in training, and flatter any split that parts them. This leaves out each that has a near-copy with its label to stand for it:")

	c, found = in.add(disagreeing, "near-copies whose labels disagree", findings.Info)
	c.Headline = fmt.Sprintf("%s of %s %s an earlier one under another label", say.Count(found, "row"), in.where, english.PluralWord(int(found), "nearly repeats", "nearly repeat"))
	c.Evidence = "A few words may rightly change a label. Otherwise one of the two is wrong."

	if in.Count("texts_embedded") > 0 {
		c, found = in.add(outliers, "outliers in "+in.where, findings.Info)
		c.Headline = fmt.Sprintf("%s of %s %s unlike any other", say.Count(found, "row"), in.where, english.PluralWord(int(found), "is", "are"))
		c.Evidence = "Each lies unusually far from its three nearest rows, by its embedding."
		in.cure(c, "If they do not belong, this writes a copy without them:")
	}
}

// findLeaks goes by the dataset of which they are the larger share, which is the one to evaluate on. It is graded down if they hardly flatter the accuracy.
func (in inspection) findLeaks() {
	if in.Setting(AgainstSetting) == "" {
		return
	}
	other := "the other dataset"
	if in.sheet.Train != "" {
		other = "the audited rows"
	}
	in.sheet.Tested("Leaks between %s and %s (%s).", in.where, other, say.Count(in.Count("against_rows"), "row"))
	c, found := in.add(leaks, "near-copies across the two datasets", findings.Medium)
	c.Causes = []string{leaks}
	c.Headline = fmt.Sprintf("%s of %s has a near-copy in %s", c.Share.Percent(), in.where, other)
	if theirs := findings.ShareOf(evidence.Plain(in.Count("against_leaks"), in.Count("against_rows")), 1); theirs.Value > c.Share.Value {
		c.Measure(theirs, c.Grading)
		c.Headline = fmt.Sprintf("%s of %s can be found in %s, or nearly", theirs.Percent(), other, in.where)
	}
	c.Evidence = fmt.Sprintf("In %s, leaks_to marks %s. Each shares 70%% of its words, in order, with the row that it names.", in.where, say.Count(found, "row"))
	in.cure(c, "A model has such rows nearly by heart, so they flatter its accuracy. This writes a copy without them:")

	with, without := in.Metric("accuracy_with_leaks", ""), in.Metric("accuracy_without_leaks", "")
	if without.Value == nil || without.N == with.N {
		return
	}
	c.Evidence += fmt.Sprintf(" On the evaluation set, accuracy is %.1f%%, and %.1f%% on the %s that did not leak.", 100**with.Value, 100**without.Value, say.Count(without.N, "row"))
	const little, much = 0.01, 0.05
	switch flattery := *with.Value - *without.Value; {
	case without.N < findings.EnoughRows:
	case flattery < little:
		c.Measure(c.Share, findings.Grading{Most: findings.Info})
	case flattery < much:
		c.Measure(c.Share, findings.Grading{Most: findings.Low})
	}
}

// NamedBy gives a test for the rows of an inspection that one of its findings is about, or nil if the finding is about none. The test takes the rows in order.
func NamedBy(r *Facts, f schemas.Finding) func(*schemas.Inspected) bool {
	for _, g := range flaggedGroups(r) {
		if (f.Kind == Data.Name || f.Kind == Shortcut.Name) && f.Subject == g.subject && optional.Value(f.Label) == g.Label {
			return func(row *schemas.Inspected) bool { return optional.Value(row.Group) == g.Group.Group }
		}
	}
	return map[string]func(*schemas.Inspected) bool{
		Data.Key(wrongLabels, ""): func(row *schemas.Inspected) bool { return optional.Value(row.WrongLabel) },
		Data.Key(nearCopies, ""):  spareCopies(),
		Data.Key(leaks, ""):       func(row *schemas.Inspected) bool { return row.LeaksTo != nil },
		Data.Key(outliers, ""):    func(row *schemas.Inspected) bool { return optional.Value(row.Outlier) },
	}[f.Key]
}

func spareCopies() func(*schemas.Inspected) bool {
	var thinner nearcopy.Thinner
	return func(row *schemas.Inspected) bool {
		return row.DuplicateOf != nil && thinner.Drops(nearcopy.Copy{
			Row: row.RowIndex, Of: *row.DuplicateOf, Disagrees: optional.Value(row.LabelsDisagree),
			Context: optional.Value(row.Context), Text: *row.Text, Label: optional.Value(row.Label),
		})
	}
}

// IsOfWrongLabels reports whether a finding's rows have suggested labels.
func IsOfWrongLabels(f schemas.Finding) bool { return f.Key == Data.Key(wrongLabels, "") }
