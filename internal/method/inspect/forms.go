package inspect

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/say"
)

const formFolds = 4

// A formSearch learns the labels from the rows' skeletons, and apart from that from their content.
type formSearch struct {
	*search
	features [][]uint32
	model    *linear
	vectors  []vector
	contents []vector
	// byContent are the logits that each row's content words give.
	byContent [][]float32
}

// findForms looks for the form that is surest to give a label against the content. It looks again without that one's rows, since an honest form may hide another.
func (s *search) findForms(ctx context.Context) error {
	f := formSearch{search: s}
	var contents [][]uint32
	for row := range s.texts {
		f.features = append(f.features, s.Skeleton.features(nil, &s.texts[row], nil))
		contents = append(contents, s.Skeleton.contentFeatures(nil, &s.texts[row]))
	}
	s.Content, f.contents = newLinear(contents, len(s.Labels))
	if err := f.learnContent(ctx, nil); err != nil {
		return err
	}
	f.model, f.vectors = newLinear(f.features, len(s.Labels))
	const mostForms = 4
	for range mostForms {
		label, seeds, err := f.surestHead(ctx)
		if seeds == nil {
			return err
		}
		if err := f.grow(ctx, label, seeds); err != nil {
			return err
		}
	}
	return nil
}

// learnContent leaves out some rows, and those that are in a group.
func (f *formSearch) learnContent(ctx context.Context, without []int) (err error) {
	of := lesson{vectors: f.contents, classes: f.freeLabels()}
	for _, row := range without {
		of.classes[row] = unknown
	}
	f.byContent, err = f.Content.crossFit(ctx, of, formFolds)
	return err
}

// freeLabels are unknown for the rows that are in a group.
func (s *search) freeLabels() []int {
	labels := slices.Clone(s.given[:s.Embedded])
	for row, isTaken := range s.isTaken {
		if isTaken {
			labels[row] = unknown
		}
	}
	return labels
}

// surestHead ranks, for each label, the rows whose content says another by how much their form says that one.
// It gives the label's rows in the head of such a list where they are surest, or none if that is not sure enough.
func (f *formSearch) surestHead(ctx context.Context) (best int, seeds []int, _ error) {
	given := f.freeLabels()
	logits, err := f.model.crossFit(ctx, lesson{vectors: f.vectors, classes: given}, formFolds)
	if err != nil {
		return 0, nil, err
	}
	var bestExcess float64
	for label := range f.Labels {
		var contrary []int
		leads := make([]float64, len(given))
		for row := range given {
			if given[row] != unknown && fmath.Argmax(f.byContent[row]) != label {
				leads[row] = fmath.Margin(logits[row], label)
				if leads[row] > -1 {
					contrary = append(contrary, row)
				}
			}
		}
		slices.SortStableFunc(contrary, func(a, b int) int { return cmp.Compare(leads[b], leads[a]) })
		var hits []int
		// A form that is found again from its seeds is held to more.
		const lenience = 0.15
		bar := f.sureOf(label) - lenience
		for i, row := range contrary {
			if given[row] != label {
				continue
			}
			hits = append(hits, row)
			if low, _ := metrics.Wilson(int64(len(hits)), int64(i+1)); len(hits) >= leastMembers && low-bar > bestExcess {
				best, seeds, bestExcess = label, hits, low-bar
			}
		}
	}
	return best, seeds, nil
}

func leadOf(logits []float32) float32 { return logits[1] - logits[0] }

// grow makes a group of the label's rows that have the form of some seeds.
func (f *formSearch) grow(ctx context.Context, label int, seeds []int) error {
	g := &Group{Label: f.Labels[label], Members: seeds, Form: &linear{Places: f.model.Places, Rarity: f.model.Rarity, Classes: 2}}
	holders, err := f.gather(ctx, g, 3)
	if err == nil && len(g.Members) >= leastMembers && surely(len(g.Members), len(holders)) >= f.sureOf(label) {
		g.Purity = float64(len(g.Members)) / float64(len(holders))
		g.Marks = f.marksOf(g.Members)
		f.weigh(g, holders, nil)
		// Only now may content help to choose the rows, since it is what has just judged them.
		if g.IsFlagged {
			_, err = f.gather(ctx, g, 6)
		}
		f.add(g)
	}
	// They are not tried again, whatever came of them.
	for _, row := range seeds {
		f.isTaken[row] = true
	}
	return err
}

// gather learns a group's form against the other labels' rows, which cannot have it, and takes in the label's rows that have it too.
// It gives the rows of any label that do.
func (f *formSearch) gather(ctx context.Context, g *Group, rounds int) (holders []int, _ error) {
	const memberWeight = 3
	label, given := f.numberOf(g.Label), f.freeLabels()
	chances := slices.Repeat([]float64{f.shareOf(label, nil)}, len(given))
	for round := 0; round < rounds && len(g.Members) >= leastMembers; round++ {
		of := lesson{vectors: f.vectors, classes: slices.Repeat([]int{unknown}, len(given)), trust: make([]float64, len(given))}
		for row, own := range given {
			if own != label && own != unknown {
				of.classes[row], of.trust[row] = 0, 1
			}
		}
		for _, row := range g.Members {
			of.classes[row], of.trust[row] = 1, memberWeight
		}
		byForm, err := g.Form.crossFit(ctx, of, formFolds)
		if err == nil && g.IsFlagged {
			err = f.learnContent(ctx, g.Members)
		}
		if err != nil {
			return nil, err
		}
		scores := make([]float32, len(given))
		for row := range given {
			scores[row] = leadOf(byForm[row])
			if g.IsFlagged {
				chances[row] = chanceOf(f.byContent[row], label)
				scores[row] += surpriseOf(chances[row])
			}
		}
		holders, g.Bar = purestHead(label, given, scores, chances)
		g.Members = slices.DeleteFunc(slices.Clone(holders), func(row int) bool { return given[row] != label })
	}
	return holders, nil
}

// chanceOf is never quite sure.
func chanceOf(logits []float32, label int) float64 {
	const surest = 3
	return 1 / (1 + fmath.QuickExp(max(-surest, min(surest, -fmath.Margin(logits, label)))))
}

// surpriseOf is what a label's chance by content adds to the log-odds that a row has it by its form.
func surpriseOf(chance float64) float32 { return float32(-fmath.QuickLog(chance)) }

// purestHead gives the best-scoring rows, so far as few of the label's would be there by chance.
// Each row of another label stands for as many of those as its odds of having had the label.
func purestHead(label int, given []int, scores []float32, chances []float64) (holders []int, bar float32) {
	const mostStrays, leastOdds = 0.07, 0.4
	var ranked []int
	for row, own := range given {
		if own != unknown {
			ranked = append(ranked, row)
		}
	}
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	var own, strays, best float64
	for i, row := range ranked {
		if given[row] != label {
			// A rare label's rows are few by chance, but the form must still be its own.
			strays += max(leastOdds, chances[row]/(1-chances[row]))
			continue
		}
		own++
		// It is worth going on only while most of the further rows belong.
		if worth := own - float64(2*strays); worth > best && strays <= mostStrays*own {
			holders, bar, best = ranked[:i+1], scores[row], worth
		}
	}
	return slices.Sorted(slices.Values(holders)), bar
}

// marksOf are the few parts of a skeleton that most set some rows apart.
func (f *formSearch) marksOf(members []int) (marks []string) {
	const few = 4
	everywhere, within, spellings := map[uint32]float64{}, map[uint32]float64{}, map[uint32]string{}
	for _, features := range f.features {
		for _, feature := range features {
			everywhere[feature]++
		}
	}
	var all []uint32
	for _, row := range members {
		for _, feature := range f.features[row] {
			within[feature]++
		}
		f.Skeleton.features(nil, &f.texts[row], func(feature uint32, spelling func() string) {
			if spellings[feature] == "" {
				spellings[feature] = spelling()
				all = append(all, feature)
			}
		})
	}
	// That is the F1 of each as a test for the group, with precision counted twice.
	worth := func(feature uint32) float64 {
		return within[feature] / (float64(len(members)) + float64(4*everywhere[feature]))
	}
	slices.SortStableFunc(all, func(a, b uint32) int { return cmp.Compare(worth(b), worth(a)) })
	// A mark that is mostly in the same rows as a better one adds nothing.
	var chosen []uint32
	for _, feature := range all[:min(len(all), 10*few)] {
		isLike := func(old uint32) bool {
			var both float64
			for _, row := range members {
				if _, has := slices.BinarySearch(f.features[row], old); has && slices.Contains(f.features[row], feature) {
					both++
				}
			}
			return both > 0.8*max(within[old], within[feature]) || both == within[feature]
		}
		share, elsewhere := within[feature]/float64(len(members)), (everywhere[feature]-within[feature])/float64(len(f.features)-len(members))
		if chosen == nil || len(chosen) < few && share > 1.5*elsewhere && !slices.ContainsFunc(chosen, isLike) {
			chosen = append(chosen, feature)
			marks = append(marks, fmt.Sprintf("%s (%s, against %s)", spellings[feature], say.Percent(share), say.Percent(elsewhere)))
		}
	}
	return marks
}
