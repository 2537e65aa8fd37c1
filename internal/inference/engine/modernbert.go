package engine

import (
	"cmp"
	"slices"

	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/inference/kernel"
)

// modernBERT normalises before each residual, rotates queries and keys by their
// position, gates its MLP, and lets most layers see only a window.
var modernBERT = family{
	prefix: "model",
	defaults: func(c *Config) {
		c.modernBERTConfig = modernBERTConfig{
			NormEpsilon: 1e-5, HiddenActivation: "gelu", HeadActivation: "gelu", Pooling: "cls",
			GlobalEvery: 3, Window: 128, GlobalTheta: 160_000, LocalTheta: new(10_000.0),
		}
	},
	rename: func(c *Config) {
		c.Epsilon, c.Activation = c.NormEpsilon, c.HiddenActivation
		c.PositionKind = "" // ModernBERT never reads it
		c.Rope.Global.inherit(c.Rope.ropeConfig, c.Scaling, ropeConfig{Theta: c.GlobalTheta})
		c.Rope.Local.inherit(c.Rope.ropeConfig, c.Scaling, ropeConfig{Theta: *cmp.Or(c.LocalTheta, &c.GlobalTheta)})
	},
	refuse: func(c *Config) string {
		return cmp.Or(
			when(c.GlobalEvery < 1 || c.Window < 2 || c.Hidden/c.Heads%2 != 0, "windows or heads that do not fit its sizes"),
			when(activations[c.HeadActivation] == nil, "the head activation "+c.HeadActivation),
			when(c.Pooling != "cls" && c.Pooling != "mean", "the classifier_pooling "+c.Pooling),
			when(!c.layerTypesFit(), "layer_types that are not full_attention or sliding_attention for each layer"),
			c.Rope.Global.unsupported(), c.Rope.Local.unsupported(),
		)
	},
	optionalBiases: true,
	averages:       func(c *Config) bool { return c.Pooling == "mean" },
	encoder: func(w weights) encoder {
		global, local := newRotary(w, w.Rope.Global, 0), newRotary(w, w.Rope.Local, w.Window/2)
		return &modern{
			embeddings{words: w.table("embeddings.tok_embeddings", w.Vocabulary, w.Hidden), norm: w.norm("embeddings.norm", w.Hidden)},
			stack(w, func(w weights, i int) modernLayer {
				l := newModernLayer(w.in("layers.%d", i), i > 0)
				l.attention.positions = local
				if w.isGlobal(i) {
					l.attention.positions = global
				}
				if i == 0 {
					l.attention.remember()
				}
				return l
			}),
			w.norm("final_norm", w.Hidden),
		}
	},
	heads: map[Task]func(weights) head{
		Classify: func(w weights) head {
			return head{modernHead(w), layerThen(w.linear("classifier", w.Hidden, w.outputs("classifier")))}
		},
		FillMask: func(w weights) head { return head{modernHead(w), w.decoder("decoder", "decoder.bias", w.Hidden)} },
	},
}

type modernBERTConfig struct {
	NormEpsilon      float32 `json:"norm_eps"`
	HiddenActivation string  `json:"hidden_activation"`
	HeadActivation   string  `json:"classifier_activation"`
	Pooling          string  `json:"classifier_pooling"`
	GlobalEvery      int     `json:"global_attn_every_n_layers"`
	Window           int     `json:"local_attention"`
	GlobalTheta      float64 `json:"global_rope_theta"`
	// LocalTheta is null for GlobalTheta.
	LocalTheta *float64   `json:"local_rope_theta"`
	Scaling    ropeConfig `json:"rope_scaling"`
	// LayerTypes and Rope are where transformers 5 saves them.
	LayerTypes []string `json:"layer_types"`
	Rope       struct {
		ropeConfig
		Global ropeConfig `json:"full_attention"`
		Local  ropeConfig `json:"sliding_attention"`
	} `json:"rope_parameters"`
}

type ropeConfig struct {
	Theta   float64 `json:"rope_theta"`
	Kind    string  `json:"rope_type"`
	OldKind string  `json:"type"`
	Factor  float64 `json:"factor"`
	Share   float64 `json:"partial_rotary_factor"`
}

// inherit takes each setting that r lacks from the first of the others that has it.
func (r *ropeConfig) inherit(others ...ropeConfig) {
	for _, other := range others {
		r.Theta = cmp.Or(r.Theta, other.Theta)
		r.Kind = cmp.Or(r.Kind, r.OldKind, other.Kind, other.OldKind)
		r.Factor = cmp.Or(r.Factor, other.Factor)
		r.Share = cmp.Or(r.Share, other.Share)
	}
}

func (r ropeConfig) unsupported() string {
	isPlain := r.Kind == "" || r.Kind == "default"
	isLinear := r.Kind == "linear" && r.Factor > 0
	return cmp.Or(
		when(!isPlain && !isLinear, "rope_scaling or rope_parameters of the type "+r.Kind),
		when(r.Share != 0 && r.Share != 1, "a partial_rotary_factor"),
	)
}

const fullAttention = "full_attention"

func (c *Config) layerTypesFit() bool {
	isOther := func(kind string) bool { return kind != fullAttention && kind != "sliding_attention" }
	return c.LayerTypes == nil || len(c.LayerTypes) == c.Layers && !slices.ContainsFunc(c.LayerTypes, isOther)
}

func (c *Config) isGlobal(layer int) bool {
	if c.LayerTypes != nil {
		return c.LayerTypes[layer] == fullAttention
	}
	return layer%c.GlobalEvery == 0
}

func modernHead(w weights) dense {
	return layerThen(w.linear("head.dense", w.Hidden, w.Hidden), activations[w.HeadActivation], w.norm("head.norm", w.Hidden).apply)
}

type modern struct {
	embeddings
	layers []modernLayer
	norm   *norm
}

func (m *modern) forward(s *scratch, batch []Sequence, whole bool) kernel.Matrix {
	x := m.embed(s, batch)
	for i := range m.layers {
		x = m.layers[i].forward(s, x, batch, whole || i < len(m.layers)-1)
	}
	return eachRow(x, m.norm.apply)
}

type modernLayer struct {
	attentionNorm *norm // nil in the first layer
	attention     attention
	mlpNorm       *norm
	up, down      *linear
	activation    func([]float32)
}

func newModernLayer(w weights, normalized bool) modernLayer {
	qkv := w.fused("attn.Wqkv", w.Hidden, w.Hidden, 3)
	l := modernLayer{
		attention:  attention{quantized: w.quantized, heads: w.Heads, terms: 1, query: qkv[0], key: qkv[1], value: qkv[2], output: w.linear("attn.Wo", w.Hidden, w.Hidden)},
		mlpNorm:    w.norm("mlp_norm", w.Hidden),
		up:         w.linear("mlp.Wi", w.Hidden, 2*w.Inner),
		activation: w.activation(),
		down:       w.linear("mlp.Wo", w.Inner, w.Hidden),
	}
	if normalized {
		l.attentionNorm = w.norm("attn_norm", w.Hidden)
	}
	return l
}

func (l *modernLayer) forward(s *scratch, x kernel.Matrix, batch []Sequence, whole bool) kernel.Matrix {
	normal := l.attentionNorm.copyOf(&s.normal, x)
	asking := normal
	if !whole {
		asking, x = wanted(&s.inner, normal, batch), wanted(&s.wanted, x, batch)
	}
	add(x, l.attention.forward(s, asking, normal, batch))
	inner, half := l.up.forward(s, &s.inner, l.mlpNorm.copyOf(&s.normal, x)), l.up.outputs/2
	gate := func(i int) {
		row := inner.Row(i)
		l.activation(row[:half])
		kernel.Mul(row[:half], row[half:])
	}
	return add(x, l.down.apply(&s.middle, l.down.take(&s.bytes, inner.Block(0, inner.Rows(), 0, half), gate)))
}

// rotary turns each pair of a head's columns through an angle that grows with the position.
type rotary struct {
	cos, sin []float32 // by position, then pair
	reach    int       // how far a token sees, or 0
}

func newRotary(w weights, rope ropeConfig, reach int) *rotary {
	r, pairs := &rotary{reach: reach}, w.Hidden/w.Heads/2
	w.afterwards(func() {
		speeds := make([]float32, pairs)
		for i := range speeds {
			speeds[i] = 1 / float32(fmath.Exp(fmath.Log(rope.Theta)*float64(i)/float64(pairs)))
			if rope.Kind == "linear" {
				speeds[i] /= float32(rope.Factor)
			}
		}
		for position := range w.Positions {
			for _, speed := range speeds {
				sin, cos := fmath.Sincos(float64(float32(position) * speed))
				r.sin, r.cos = append(r.sin, float32(sin)), append(r.cos, float32(cos))
			}
		}
	})
	return r
}

func (r *rotary) begin(_ *scratch, q, k kernel.Matrix, _, position int) {
	r.turn(q, position)
	r.turn(k, 0)
}

func (r *rotary) turn(x kernel.Matrix, position int) {
	pairs := x.Cols() / 2
	for i := range x.Rows() {
		row, cos, sin := x.Row(i), r.cos[(position+i)*pairs:], r.sin[(position+i)*pairs:]
		for j, a := range row[:pairs] {
			b := row[pairs+j]
			row[j], row[pairs+j] = float32(a*cos[j])-float32(b*sin[j]), float32(b*cos[j])+float32(a*sin[j])
		}
	}
}

func (r *rotary) adjust(_ *scratch, scores, _ kernel.Matrix, position int) {
	for i := 0; i < scores.Rows() && r.reach > 0; i++ {
		row, at := scores.Row(i), position+i
		hidden := row[at] - 4096 // low enough to weigh nothing
		for j := range row {
			if j < at-r.reach || j > at+r.reach {
				row[j] = hidden
			}
		}
	}
}
