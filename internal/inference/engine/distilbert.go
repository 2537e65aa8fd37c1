package engine

import "cmp"

var distilBERT = family{
	prefix: "distilbert",
	rename: func(c *Config) {
		c.Hidden, c.Inner, c.Layers, c.Heads = c.Dim, c.HiddenDim, c.NLayers, c.NHeads
		c.Activation, c.Epsilon = cmp.Or(c.Act, "gelu"), 1e-12
	},
	encoder: func(w weights) encoder {
		return newClassic(
			embeddings{
				words:     w.table("embeddings.word_embeddings", w.Vocabulary, w.Hidden),
				positions: w.table("embeddings.position_embeddings", w.Positions, w.Hidden),
				norm:      w.norm("embeddings.LayerNorm", w.Hidden),
			},
			stack(w, func(w weights, i int) layer { return distilBERTLayer(w.in("transformer.layer.%d", i)) }),
		)
	},
	heads: map[Task]func(weights) head{
		Classify: func(w weights) head { return pooledHead(w, w.linear("pre_classifier", w.Hidden, w.Hidden), relu) },
		FillMask: func(w weights) head {
			return head{
				layerThen(w.linear("vocab_transform", w.Hidden, w.Hidden), activations[w.Activation], w.norm("vocab_layer_norm", w.Hidden).apply),
				w.decoder("vocab_projector", "vocab_projector.bias", w.Hidden),
			}
		},
	},
}

func distilBERTLayer(w weights) layer {
	return layer{
		attention:     w.attention("attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin"),
		attentionNorm: w.norm("sa_layer_norm", w.Hidden),
		feedForward:   w.feedForward("ffn.lin1", "ffn.lin2"),
		outputNorm:    w.norm("output_layer_norm", w.Hidden),
	}
}

// distilBERTConfig holds DistilBERT's own names for the common settings.
type distilBERTConfig struct {
	Dim       int    `json:"dim"`
	HiddenDim int    `json:"hidden_dim"`
	NLayers   int    `json:"n_layers"`
	NHeads    int    `json:"n_heads"`
	Act       string `json:"activation"`
}
