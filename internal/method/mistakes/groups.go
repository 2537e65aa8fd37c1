package mistakes

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/pool"
)

// Rows are clustered by their words alone, and not by their errors, so every model of these rows has the same groups.

// A vector is a row's words, each by its inverse document frequency, at unit length.
type vector []weighted

type weighted struct {
	word   int32
	weight float32
}

// groups has a lead for each cluster, at a few scales.
func (v *vocabulary) groups() (leads []*Lead) {
	const rowsEach = 40
	vectors, names := v.vectors()
	scales := []int{32, 12, 6}
	found := make([][]*Lead, len(scales))
	pool.Loop(len(scales), func(i int) {
		if len(vectors) < rowsEach*scales[i] || len(names) == 0 {
			return
		}
		for _, rows := range cluster(vectors, len(names), scales[i]) {
			if len(rows) >= leastRows && 2*len(rows) < len(vectors) {
				found[i] = append(found[i], &Lead{Words: describe(rows, vectors, names), IsGroup: true, Rows: rows})
			}
		}
	})
	// Of two with one description, the coarser stays.
	slices.Reverse(found)
	for _, l := range slices.Concat(found...) {
		isNamed := slices.ContainsFunc(leads, func(other *Lead) bool { return slices.Equal(other.Words, l.Words) })
		if !isNamed && len(l.Words) > 0 {
			leads = append(leads, l)
		}
	}
	return leads
}

// vectors go by the words that are in three rows or more, whose names it also gives.
func (v *vocabulary) vectors() (vectors []vector, names []string) {
	kept := make([]weighted, len(v.terms))
	for n, t := range v.terms {
		if t.text != "" && !t.isStop && len(t.holders) >= 3 {
			kept[n] = weighted{int32(len(names)), float32(1 + fmath.Log(float64(len(v.rows))/float64(len(t.holders))))}
			names = append(names, t.text)
		}
	}
	for _, row := range v.rows {
		own := make(vector, 0, len(row))
		var squares float32
		for _, n := range row {
			if w := kept[n]; w.weight > 0 {
				own = append(own, w)
				squares += float32(w.weight * w.weight)
			}
		}
		for i := range own {
			own[i].weight /= float32(math.Sqrt(float64(squares)))
		}
		vectors = append(vectors, own)
	}
	return vectors, names
}

// cluster is spherical k-means, fitted on the first rows. It leaves out a row that shares no word with any centre.
func cluster(vectors []vector, words, clusters int) [][]int32 {
	const mostFitted, rounds = 4000, 10
	fitted := vectors[:min(len(vectors), mostFitted)]
	// centres has, for each word, its weight in each cluster.
	centres, likeness := make([]float32, words*clusters), make([]float32, clusters)
	nearest := func(row vector) int {
		clear(likeness)
		for _, w := range row {
			for c, weight := range centres[int(w.word)*clusters:][:clusters] {
				likeness[c] += float32(w.weight * weight)
			}
		}
		if best := fmath.Argmax(likeness); likeness[best] > 0 {
			return best
		}
		return -1
	}

	places := make([]int, len(fitted))
	for i := range places {
		places[i] = -1
	}
	for c, row := range rand.New(rand.NewPCG(1, uint64(clusters))).Perm(len(fitted))[:clusters] {
		places[row] = c
	}
	for range rounds {
		moveCentres(centres, clusters, fitted, places)
		for i, row := range fitted {
			places[i] = nearest(row)
		}
	}

	members := make([][]int32, clusters)
	for i, row := range vectors {
		if c := nearest(row); c >= 0 {
			members[c] = append(members[c], int32(i))
		}
	}
	return members
}

// moveCentres puts each at the mean of its rows, at unit length.
func moveCentres(centres []float32, clusters int, rows []vector, places []int) {
	clear(centres)
	for i, row := range rows {
		for j := 0; places[i] >= 0 && j < len(row); j++ {
			centres[int(row[j].word)*clusters+places[i]] += row[j].weight
		}
	}
	lengths := make([]float32, clusters)
	for ofWord := range slices.Chunk(centres, clusters) {
		for c, weight := range ofWord {
			lengths[c] += float32(weight * weight)
		}
	}
	for c := range lengths {
		lengths[c] = max(1e-9, float32(math.Sqrt(float64(lengths[c]))))
	}
	for ofWord := range slices.Chunk(centres, clusters) {
		for c := range ofWord {
			ofWord[c] /= lengths[c]
		}
	}
}

// describe gives the few words that weigh most in some rows.
func describe(rows []int32, vectors []vector, names []string) (description []string) {
	const few = 3
	weights := make([]float32, len(names))
	for _, row := range rows {
		for _, w := range vectors[row] {
			weights[w.word] += w.weight
		}
	}
	for _, word := range fmath.Largest(weights, few) {
		if weights[word] > 0 {
			description = append(description, names[word])
		}
	}
	return description
}
