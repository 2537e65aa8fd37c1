package engine

import (
	"cmp"
	"math"
	"strings"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/inference/kernel"
)

// deBERTa, v2 and v3, is BERT whose attention also scores each token against its distance from the other.
var deBERTa = family{
	prefix: "deberta",
	defaults: func(c *Config) {
		c.Types, c.Epsilon, c.AbsolutePositions, c.PoolerActivation = 0, 1e-7, true, "gelu"
	},
	refuse: func(c *Config) string {
		terms := strings.ToLower(string(c.Terms))
		return cmp.Or(
			when(c.Convolution > 0, "a convolution layer"),
			when(!c.Relative || !strings.Contains(terms, "c2p") || !strings.Contains(terms, "p2c") || !c.SharedKeys, "attention other than c2p and p2c with shared keys"),
			when(c.Embedding != c.Hidden, "narrow embeddings"),
			when(activations[c.PoolerActivation] == nil, "the pooler activation "+c.PoolerActivation),
		)
	},
	encoder: func(w weights) encoder {
		e := embeddings{words: w.table("embeddings.word_embeddings", w.Vocabulary, w.Hidden), norm: w.norm("embeddings.LayerNorm", w.Hidden)}
		if w.AbsolutePositions {
			e.positions = w.table("embeddings.position_embeddings", w.Positions, w.Hidden)
		}
		if w.Types > 0 {
			e.types = w.table("embeddings.token_type_embeddings", w.Types, w.Hidden)
		}
		buckets, distances := distanceEmbeddings(w)
		return newClassic(e, stack(w, func(w weights, i int) layer {
			w.whole = true // its keys meet the distances too, so they cannot be folded away
			l, d := bertLayer(w.in("encoder.layer.%d", i), "_proj"), &disentangled{buckets: buckets}
			l.attention.terms, l.attention.positions = 3, d
			w.afterwards(func() {
				l.attention.query.forward(new(scratch), &d.queries, *distances)
				l.attention.key.forward(new(scratch), &d.keys, *distances)
			})
			return l
		}))
	},
	heads: map[Task]func(weights) head{
		Classify: func(w weights) head {
			return pooledHead(w, w.linear("pooler.dense", w.Hidden, w.Hidden), activations[w.PoolerActivation])
		},
	},
}

type deBERTaConfig struct {
	Relative          bool    `json:"relative_attention"`
	Terms             rawJSON `json:"pos_att_type"`
	SharedKeys        bool    `json:"share_att_key"`
	Buckets           int     `json:"position_buckets"`
	Farthest          int     `json:"max_relative_positions"`
	DistanceNorm      string  `json:"norm_rel_ebd"`
	AbsolutePositions bool    `json:"position_biased_input"`
	Convolution       int     `json:"conv_kernel_size"`
	PoolerActivation  string  `json:"pooler_hidden_act"`
}

// distanceEmbeddings gives their table, and the row in it for each distance from −Positions to Positions.
func distanceEmbeddings(w weights) ([]int, *kernel.Matrix) {
	farthest := cmp.Or(max(0, w.Farthest), w.Positions)
	span, near := cmp.Or(max(0, w.Buckets), farthest), w.Buckets/2
	table := w.table("encoder.rel_embeddings", 2*span, w.Hidden)
	if strings.Contains(w.DistanceNorm, "layer_norm") {
		n := w.norm("encoder.LayerNorm", w.Hidden)
		w.afterwards(func() { *table = n.copyOf(new(kernel.Matrix), *table) }) // another model may share the table
	}
	rows := make([]int, 2*w.Positions+1)
	for d := range w.Positions + 1 {
		bucket := d
		if near > 0 && d > near { // far distances share buckets on a log scale
			share := float32(fmath.Log(float64(d)/float64(near)) / fmath.Log(float64(farthest-1)/float64(near)))
			bucket = near + int(max(0, min(math.Ceil(float64(share*float32(near-1))), float64(span))))
		}
		rows[w.Positions+d], rows[w.Positions-d] = min(span+bucket, 2*span-1), max(span-bucket, 0)
	}
	return rows, table
}

// disentangled holds one layer's queries and keys of the distances.
type disentangled struct {
	buckets       []int
	queries, keys kernel.Matrix
}

// within gives the buckets that a text of n tokens uses, by distance + n − 1.
func (d *disentangled) within(n int) []int { return d.buckets[len(d.buckets)/2-n+1:][:2*n-1] }

func (d *disentangled) begin(s *scratch, _, k kernel.Matrix, col, _ int) {
	buckets := d.within(k.Rows())
	first, count := buckets[0], buckets[len(buckets)-1]-buckets[0]+1
	s.distances.PackTransposed(d.queries.Block(first, count, col, k.Cols()))
	kernel.Multiply(s.keyScores.Resize(k.Rows(), count), k, &s.distances, nil)
	s.distances.PackTransposed(d.keys.Block(first, count, col, k.Cols()))
}

func (d *disentangled) adjust(s *scratch, scores, q kernel.Matrix, position int) {
	n, buckets := scores.Cols(), d.within(scores.Cols())
	queryScores := s.queryScores.Resize(q.Rows(), s.distances.Cols())
	kernel.Multiply(queryScores, q, &s.distances, nil)
	for i := range scores.Rows() {
		row, own := scores.Row(i), queryScores.Row(i)
		for j := range row {
			b := buckets[position+i-j+n-1] - buckets[0]
			row[j] += own[b] + s.keyScores.Row(j)[b]
		}
	}
}
