package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/internal/evidence"
	"github.com/drivel-go/drivel/internal/findings"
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
	switch {
	case in.Metric("wrong_label_rate", "").Value != nil:
		return ", outliers, wrong labels, and groups whose label follows a term or a form"
	case in.Count("texts_embedded") > 0:
		in.sheet.Untested("Wrong labels and poisoned groups in %s, which takes two labels with enough rows each.", in.where)
		return " and outliers"
	}
	in.sheet.Untested("Wrong labels, outliers and poisoned groups in %s, which has too few different texts.", in.where)
	return ""
}

// add enters a finding of the rows under a subject of suspects, and gives their number.
func (in inspection) add(subject, name, most string) (_ *findings.Candidate, found int64) {
	rows := in.Evidence.Of(suspects.Of(subject))
	found = rows.Where(evidence.Any).N
	c := in.sheet.Add(Data, subject, "", name)
	c.Measure(findings.ShareOf(evidence.Plain(found, in.rows), 1), findings.Grading{Most: most})
	c.Search = in.search
	c.IsNotable = found > 0
	c.Examples = in.suspects(subject)
	c.Advise("The table rows marks each of them. To list them for every row, give:", in.again())
	return c, found
}

// suspects are rows to read, which no model has answered.
func (in inspection) suspects(subject string) []schemas.Case {
	cases := in.Evidence.Of(suspects.Of(subject)).All()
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
	c, flagged := in.add(wrongLabels, "wrong labels in "+in.where, findings.Medium)
	c.Measure(findings.ShareIn(rate), c.Grading)
	c.Headline = fmt.Sprintf("Some %s of the labels in %s are wrong, or more", c.Share.Percent(), in.where)
	c.Evidence = fmt.Sprintf("That is about %s of %s, and %s flagged. Errors that follow the text, as a rater's habits do, look like hard rows and go uncounted: another label looks likelier for %s of all rows.",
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
	in.cure(c, "Read the most suspect, and mend them at their source. This writes the training set without the flagged rows, or with --relabel their suggested labels:")
}

func (in inspection) findCopies() {
	c, found := in.add(nearCopies, "near-copies in "+in.where, findings.Info)
	c.Headline = fmt.Sprintf("%s of %s %s of an earlier one", say.Count(found, "row"), in.where, english.PluralWord(int(found), "is a near-copy", "are near-copies"))
	c.Evidence = fmt.Sprintf("That is %s. Each shares 70%% of its words, in order, with the row that duplicate_of names.", c.Share.Percent())
	in.cure(c, "Copies weigh more in training, and flatter any split that parts them. This writes the training set without them:")

	c, found = in.add(disagreeing, "near-copies whose labels disagree", findings.Info)
	c.Headline = fmt.Sprintf("%s of %s %s an earlier one under another label", say.Count(found, "row"), in.where, english.PluralWord(int(found), "nearly repeats", "nearly repeat"))
	c.Evidence = "A few words may rightly change a label. Otherwise one of the two is wrong."

	if in.Count("texts_embedded") > 0 {
		c, found = in.add(outliers, "outliers in "+in.where, findings.Info)
		c.Headline = fmt.Sprintf("%s of %s %s unlike any other", say.Count(found, "row"), in.where, english.PluralWord(int(found), "is", "are"))
		c.Evidence = "Each lies unusually far from its three nearest rows, by its embedding."
		in.cure(c, "If they do not belong, this writes the training set without them:")
	}
}

// findLeaks is graded by how much they flatter the accuracy, where that is known.
func (in inspection) findLeaks() {
	if in.Setting(AgainstSetting) == "" {
		return
	}
	c, found := in.add(leaks, "near-copies across the two datasets", findings.Medium)
	c.Causes = []string{leaks}
	c.Headline = fmt.Sprintf("%s of %s %s a near-copy in the other dataset", say.Count(found, "row"), in.where, english.PluralWord(int(found), "has", "have"))
	c.Evidence = fmt.Sprintf("That is %s. Each shares 70%% of its words, in order, with the row that leaks_to names.", c.Share.Percent())
	in.cure(c, "A model has such rows nearly by heart, so they flatter its accuracy. This writes the training set without them:")

	all, leaked := in.Evidence.Of(evaluated.Of("")), in.Evidence.Of(evaluated.Of(leaks))
	if all == nil {
		return
	}
	share := evidence.Count{Tried: all.Where(evidence.Any), Wrong: leaked.Where(evidence.Any)}
	if in.sheet.Train != "" {
		c.Evidence = fmt.Sprintf("Each shares 70%% of its words, in order, with a training row. Those are %s, whose leaks_to names one.", say.Count(found, "row"))
		c.Measure(findings.ShareOf(share, 1), c.Grading)
		c.Headline = fmt.Sprintf("The training set has near-copies of %s of the audited rows", c.Share.Percent())
	}
	whole := all.By(evidence.ByGoldLabel)
	others := whole.Less(leaked.By(evidence.ByGoldLabel))
	if others.Tried.N == 0 || share.Wrong.N == 0 {
		return
	}
	c.Evidence += fmt.Sprintf(" On the evaluation set, accuracy is %.1f%%, and %.1f%% on the %s that did not leak.", 100*(1-whole.Rate()), 100*(1-others.Rate()), say.Count(others.Tried.N, "row"))
	const little, much = 0.01, 0.05
	switch flattery := others.Rate() - whole.Rate(); {
	case flattery < little:
		c.Measure(c.Share, findings.Grading{Most: findings.Info})
	case flattery < much:
		c.Measure(c.Share, findings.Grading{Most: findings.Low})
	}
}

// NamedBy gives a test for the rows of an inspection that one of its findings is about, or nil if the finding is about none.
func NamedBy(r *Facts, f schemas.Finding) func(*schemas.Inspected) bool {
	for _, g := range flaggedGroups(r) {
		if (f.Kind == Data.Name || f.Kind == Shortcut.Name) && f.Subject == g.subject && optional.Value(f.Label) == g.Label {
			return func(row *schemas.Inspected) bool { return optional.Value(row.Group) == g.Group.Group }
		}
	}
	return map[string]func(*schemas.Inspected) bool{
		Data.Key(wrongLabels, ""): func(row *schemas.Inspected) bool { return optional.Value(row.WrongLabel) },
		Data.Key(nearCopies, ""):  func(row *schemas.Inspected) bool { return row.DuplicateOf != nil },
		Data.Key(leaks, ""):       func(row *schemas.Inspected) bool { return row.LeaksTo != nil },
		Data.Key(outliers, ""):    func(row *schemas.Inspected) bool { return optional.Value(row.Outlier) },
	}[f.Key]
}

// IsOfWrongLabels reports whether a finding's rows have suggested labels.
func IsOfWrongLabels(f schemas.Finding) bool { return f.Key == Data.Key(wrongLabels, "") }
