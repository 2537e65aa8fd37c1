package engine

// electra is BERT with embeddings that may be narrower than its layers.
var electra = family{
	prefix: "electra",
	encoder: func(w weights) encoder {
		e := bertEmbeddings(w.in("embeddings"), w.Embedding)
		if w.Embedding != w.Hidden {
			e.widen = w.linear("embeddings_project", w.Embedding, w.Hidden)
		}
		return newClassic(e, bertLayers(w))
	},
	heads: map[Task]func(weights) head{
		Classify: func(w weights) head { return twoLayerHead(w, activations["gelu"]) },
	},
}
