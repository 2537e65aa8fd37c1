package inspect

import (
	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/words"
)

// noveltyOf is the mean rarity of a text's words in the sample. It screens for outliers.
func (g *Guide) noveltyOf(t *text) float64 {
	unseen := 1 + fmath.QuickLog(float64(g.Texts))
	var sum, count float64
	for _, p := range t.own() {
		if p.Shape == words.Mark {
			continue
		}
		count++
		if place, isKnown := g.Words.Places[p.Hash]; isKnown {
			sum += float64(g.Words.Rarity[place])
		} else {
			sum += unseen
		}
	}
	if count == 0 {
		return unseen
	}
	return sum / count
}

// fitOutliers sets the bar by Tukey's rule, with longer whiskers than his: distances among embeddings have a long tail.
func (f *fitting) fitOutliers() {
	const whiskers, screened = 2, 0.005
	for _, neighbours := range f.neighbours {
		f.Strangeness = append(f.Strangeness, strangeness(neighbours))
	}
	low, high := quantile(f.Strangeness, 0.25), quantile(f.Strangeness, 0.75)
	// Where most rows are near-copies of each other, an ordinary one is not thereby an outlier.
	const least = 0.5
	f.OutlierBar = max(least, high+float64(whiskers*(high-low)))
	f.NoveltyBar = quantile(f.novelty, 1-screened)

	n := float64(f.Embedded)
	meanNovelty, meanStrangeness := sum(f.novelty[:f.Embedded])/n, sum(f.Strangeness)/n
	var together, spread float64
	for row, strangeness := range f.Strangeness {
		together += float64((f.novelty[row] - meanNovelty) * (strangeness - meanStrangeness))
		spread += float64((f.novelty[row] - meanNovelty) * (f.novelty[row] - meanNovelty))
	}
	slope := max(0, together/(spread+1e-9))
	f.Line = [2]float64{meanStrangeness - float64(slope*meanNovelty), slope}
}
