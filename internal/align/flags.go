package align

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// SettleFlags decides what a gold column of 0 and 1 means for a model that has a target label.
// Its numbers are either classes, or flags that say whether the target applies. Flags are added to the dataset's label map.
func (a *Aligner) SettleFlags(ctx context.Context) error {
	if a.Data == nil {
		return nil
	}
	scheme, options := a.Data.Labels, a.Data.Options
	flags, asClasses := readings(a.Data)
	if flags == nil || maps.Equal(flags, asClasses) {
		return nil
	}
	raw := *a.Data
	raw.Labels = dataset.Labels{}
	rows, hasShares := zerosAndOnes(a.firstRows(ctx, &raw), scheme)
	if len(rows) == 0 && !hasShares {
		return nil
	}

	if !hasShares && !isNamedFor(options.LabelColumn, scheme.Target) {
		if areFlags, err := a.areFlags(ctx, rows, flags, asClasses); !areFlags {
			return err
		}
	}
	progress.Notef(ctx, "In column %q, 1 is read as %q, and 0 as %q.", options.LabelColumn, flags["1"], flags["0"])
	maps.Copy(flags, options.LabelMap)
	a.Data.Options.LabelMap = flags
	return nil
}

// areFlags takes the reading that clearly fits the model's answers. Failing that, a column of a usual name holds classes.
func (a *Aligner) areFlags(ctx context.Context, rows []schemas.Row, flags, asClasses map[string]string) (bool, error) {
	scheme, column := a.Data.Labels, a.Data.Options.LabelColumn
	_, hasClassZero := scheme.Named("0")
	isUsual := dataset.IsUsualLabelName(column) && (scheme.Size() == 2 || hasClassZero)
	// This is what the model was fitted on, however badly it does.
	if isUsual && scheme.Size() == 2 && !slices.ContainsFunc(rows, func(r schemas.Row) bool { return !scheme.IsName(r.Label) }) {
		return false, nil
	}
	model, err := models.OpenClassifier(ctx, a.Model)
	if err != nil {
		return false, err
	}
	answers, err := a.ask(ctx, model, rows, 100)
	if err != nil {
		return false, err
	}
	const telling = 3
	z := agreement(answers, slices.Index(scheme.Names, scheme.Target))
	isOpposite := asClasses["0"] == scheme.Target && asClasses["1"] == scheme.Rest()
	switch {
	case z > telling:
		return true, nil
	case isOpposite && (z < -telling || isUsual):
		return false, nil
	}
	return false, twoReadings(column, flags, asClasses)
}

// readings gives the labels of 0 and 1 as flags, and as classes. Both are nil where that is not in question.
func readings(d *dataset.Dataset) (flags, asClasses map[string]string) {
	isMapped := slices.ContainsFunc(slices.Collect(maps.Keys(d.Options.LabelMap)), isZeroOrOne)
	if d.Labels.Target == "" || d.Options.LabelColumn == "" || len(d.Classes) > 0 || isMapped {
		return nil, nil
	}
	flags, asClasses = d.Labels.AsFlags(), map[string]string{}
	for value := range flags {
		asClasses[value], _ = d.Labels.Find(value)
	}
	return flags, asClasses
}

func isZeroOrOne(value string) bool {
	n, isNumber := labels.Number(value)
	return isNumber && (n == 0 || n == 1)
}

// zerosAndOnes gives the rows that are so labelled, unless another number shows that the column holds classes.
func zerosAndOnes(all []schemas.Row, scheme labels.Scheme) (rows []schemas.Row, hasShares bool) {
	for _, row := range all {
		n, isNumber := labels.Number(row.Label)
		switch {
		case isZeroOrOne(row.Label):
			row.Label = labels.Canonical(row.Label)
			rows = append(rows, row)
		case isNumber && n > 1, labels.IsFraction(row.Label) && scheme.IsName(row.Label):
			return nil, false
		case labels.IsFraction(row.Label):
			hasShares = true
		}
	}
	return rows, hasShares
}

// isNamedFor is true of columns such as spam and is_spam.
func isNamedFor(column, target string) bool {
	loose := strings.NewReplacer("_", " ", "-", " ").Replace
	column, target = loose(strings.ToLower(column)), loose(strings.ToLower(target))
	return column == target || column == "is "+target
}

// agreement is by how many standard errors the rows marked 1 lean more to the target than those marked 0, by Mann and Whitney's test.
// It goes by margins, since a model may seldom predict a rare label.
func agreement(answers []answered, target int) float64 {
	leanings := map[string][]float64{}
	for _, a := range answers {
		leanings[a.Label] = append(leanings[a.Label], a.Margin(target))
	}
	var lead int
	for _, one := range leanings["1"] {
		for _, zero := range leanings["0"] {
			lead += cmp.Compare(one, zero)
		}
	}
	pairs := len(leanings["0"]) * len(leanings["1"])
	return float64(lead) / math.Sqrt(float64(max(1, pairs*(len(answers)+1)))/3)
}

func twoReadings(column string, flags, asClasses map[string]string) error {
	if asClasses["0"] == "" || asClasses["1"] == "" {
		asClasses = map[string]string{"0": flags["1"], "1": flags["0"]}
	}
	return fault.InFlag("label-map", fault.Invalid("column %q holds 0 and 1, which may be classes, or may say whether %q applies; give %s if they say so, or else %s",
		column, flags["1"], labels.MapFlag(flags), labels.MapFlag(asClasses)))
}
