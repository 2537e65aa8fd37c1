package engine

// albert is BERT with narrow embeddings, and layers that share their weights.
var albert = family{
	prefix:   "albert",
	defaults: func(c *Config) { c.Activation, c.Groups, c.GroupLayers = "gelu_new", 1, 1 },
	refuse: func(c *Config) string {
		return when(c.GroupLayers != 1 || c.Groups < 1, "an inner_group_num other than 1")
	},
	encoder: func(w weights) encoder {
		e := bertEmbeddings(w.in("embeddings"), w.Embedding)
		e.widen = w.linear("encoder.embedding_hidden_mapping_in", w.Embedding, w.Hidden)
		groups := map[int]layer{}
		return newClassic(e, stack(w, func(w weights, i int) layer {
			n := i * w.Groups / w.Layers
			if w.last && !w.whole { // it has a form of its own
				delete(groups, n)
			}
			if _, loaded := groups[n]; !loaded {
				groups[n] = albertLayer(w.in("encoder.albert_layer_groups.%d.albert_layers.0", n))
			}
			return groups[n]
		}))
	},
	heads: map[Task]func(weights) head{
		Classify: func(w weights) head { return pooledHead(w, w.body().linear("pooler", w.Hidden, w.Hidden), tanh) },
		FillMask: func(w weights) head {
			return head{
				layerThen(w.linear("predictions.dense", w.Hidden, w.Embedding), activations[w.Activation], w.norm("predictions.LayerNorm", w.Embedding).apply),
				w.decoder("predictions.decoder", "predictions.bias", w.Embedding),
			}
		},
	},
}

type albertConfig struct {
	Groups      int `json:"num_hidden_groups"`
	GroupLayers int `json:"inner_group_num"`
}

func albertLayer(w weights) layer {
	return layer{
		attention:     w.attention("attention.query", "attention.key", "attention.value", "attention.dense"),
		attentionNorm: w.norm("attention.LayerNorm", w.Hidden),
		feedForward:   w.feedForward("ffn", "ffn_output"),
		outputNorm:    w.norm("full_layer_layer_norm", w.Hidden),
	}
}
