package align

import (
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
	scheme, options := a.Data.Labels, a.Data.Options
	flags, asClasses := readings(a.Data)
	if flags == nil || maps.Equal(flags, asClasses) {
		return nil
	}
	raw := *a.Data
	raw.Labels = dataset.Labels{}
	rows, hasShares := zerosAndOnes(a.firstRows(ctx, &raw))
	if len(rows) == 0 && !hasShares {
		return nil
	}

	_, zeroIsNamed := scheme.Named("0")
	_, oneIsNamed := scheme.Named("1")
	areOwnClasses := !slices.ContainsFunc(rows, func(r schemas.Row) bool { return !map[string]bool{"0": zeroIsNamed, "1": oneIsNamed}[r.Label] })
	hasUsualName := dataset.IsUsualLabelName(options.LabelColumn)
	areFlags := hasShares || isNamedFor(options.LabelColumn, scheme.Target)
	if !areFlags && hasUsualName && areOwnClasses {
		return nil
	}
	if !areFlags {
		model, err := models.OpenClassifier(ctx, a.Model)
		if err != nil {
			return err
		}
		answers, err := a.ask(ctx, model, rows, 100)
		if err != nil {
			return err
		}
		const telling = 3
		z := agreement(answers, slices.Index(scheme.Names, scheme.Target))
		isOpposite := asClasses["0"] == scheme.Target && asClasses["1"] == scheme.Rest()
		switch {
		case z > telling, z > -telling && asClasses["0"] == "":
		case isOpposite && (z < -telling || hasUsualName && scheme.Size() == 2):
			return nil
		default:
			return twoReadings(options.LabelColumn, flags, asClasses)
		}
	}
	progress.Notef(ctx, "In column %q, 1 is read as %q, and 0 as %q.", options.LabelColumn, flags["1"], flags["0"])
	maps.Copy(flags, options.LabelMap)
	a.Data.Options.LabelMap = flags
	return nil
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
func zerosAndOnes(all []schemas.Row) (rows []schemas.Row, hasShares bool) {
	for _, row := range all {
		n, isNumber := labels.Number(row.Label)
		switch {
		case isZeroOrOne(row.Label):
			row.Label = labels.Canonical(row.Label)
			rows = append(rows, row)
		case labels.IsFraction(row.Label):
			hasShares = true
		case isNumber && n > 1:
			return nil, false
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

// agreement is by how many standard errors the model gives the target more often to the rows marked 1 than to those marked 0.
func agreement(answers []answered, target int) float64 {
	rows, given := map[string]float64{}, map[string]float64{}
	for _, a := range answers {
		rows[a.Label]++
		if a.Predicted() == target {
			given[a.Label]++
		}
	}
	overall := (given["0"] + given["1"]) / (rows["0"] + rows["1"])
	z := (given["1"]/rows["1"] - given["0"]/rows["0"]) / math.Sqrt(overall*(1-overall)*(1/rows["0"]+1/rows["1"]))
	if math.IsNaN(z) {
		return 0
	}
	return z
}

func twoReadings(column string, flags, asClasses map[string]string) error {
	if asClasses["0"] == "" || asClasses["1"] == "" {
		asClasses = map[string]string{"0": flags["1"], "1": flags["0"]}
	}
	return fault.InFlag("label-map", fault.Invalid("column %q holds 0 and 1, which may be classes, or may say whether %q applies; give %s if they say so, or else %s",
		column, flags["1"], labels.MapFlag(flags), labels.MapFlag(asClasses)))
}
