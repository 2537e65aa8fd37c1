package engine

var bert = family{
	prefix: "bert",
	encoder: func(w weights) encoder {
		return newClassic(bertEmbeddings(w.in("embeddings"), w.Hidden), bertLayers(w))
	},
	heads: map[Task]func(weights) head{
		Classify: func(w weights) head { return pooledHead(w, w.body().linear("pooler.dense", w.Hidden, w.Hidden), tanh) },
		FillMask: func(w weights) head {
			transform := w.in("cls.predictions.transform")
			return head{
				layerThen(transform.linear("dense", w.Hidden, w.Hidden), activations[w.Activation], transform.norm("LayerNorm", w.Hidden).apply),
				w.decoder("cls.predictions.decoder", "cls.predictions.bias", w.Hidden),
			}
		},
	},
}

func bertEmbeddings(w weights, size int) embeddings {
	return embeddings{
		words:     w.table("word_embeddings", w.Vocabulary, size),
		positions: w.table("position_embeddings", w.Positions, size),
		types:     w.table("token_type_embeddings", w.Types, size),
		norm:      w.norm("LayerNorm", size),
	}
}

func pooledHead(w weights, pooler *linear, activation func([]float32)) head {
	return head{layerThen(pooler, activation), layerThen(w.linear("classifier", w.Hidden, w.outputs("classifier")))}
}

func bertLayers(w weights) []layer {
	return stack(w, func(w weights, i int) layer { return bertLayer(w.in("encoder.layer.%d", i), "") })
}

// bertLayer takes the suffix that a family gives the names of its projections.
func bertLayer(w weights, suffix string) layer {
	return layer{
		attention:     w.attention("attention.self.query"+suffix, "attention.self.key"+suffix, "attention.self.value"+suffix, "attention.output.dense"),
		attentionNorm: w.norm("attention.output.LayerNorm", w.Hidden),
		feedForward:   w.feedForward("intermediate.dense", "output.dense"),
		outputNorm:    w.norm("output.LayerNorm", w.Hidden),
	}
}
