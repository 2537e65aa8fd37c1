package engine

// roBERTa is BERT with positions counted from the padding token's id. XLM-R and CamemBERT are the same.
var roBERTa = family{
	prefix:   "roberta",
	defaults: func(c *Config) { c.Padding = 1 },
	encoder: func(w weights) encoder {
		e := bertEmbeddings(w.in("embeddings"), w.Hidden)
		e.padding = &w.Padding
		return newClassic(e, bertLayers(w))
	},
	unusedPositions: func(c *Config) int { return c.Padding + 1 },
	heads: map[Task]func(weights) head{
		Classify: func(w weights) head { return twoLayerHead(w, tanh) },
		FillMask: func(w weights) head {
			return head{
				layerThen(w.linear("lm_head.dense", w.Hidden, w.Hidden), activations["gelu"], w.norm("lm_head.layer_norm", w.Hidden).apply),
				w.decoder("lm_head.decoder", "lm_head.bias", w.Hidden),
			}
		},
	},
}

func twoLayerHead(w weights, activation func([]float32)) head {
	return head{
		layerThen(w.linear("classifier.dense", w.Hidden, w.Hidden), activation),
		layerThen(w.linear("classifier.out_proj", w.Hidden, w.outputs("classifier.out_proj"))),
	}
}
