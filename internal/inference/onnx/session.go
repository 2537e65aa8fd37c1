//go:build onnx

package onnx

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/inference/engine"
	"github.com/drivel-go/drivel/internal/pool"
)

// feeds give each input that a graph may have.
var feeds = map[string]func(engine.Sequence) []int32{
	"input_ids":      func(s engine.Sequence) []int32 { return s.IDs },
	"token_type_ids": func(s engine.Sequence) []int32 { return s.Types },
	"attention_mask": func(s engine.Sequence) []int32 { return slices.Repeat([]int32{1}, len(s.IDs)) },
}

// A Session is a loaded graph, safe for concurrent use.
type Session struct {
	graph  *ort.DynamicAdvancedSession
	inputs []ort.InputOutputInfo
	// batchTokens is about the most that one call takes.
	batchTokens int
}

// Open loads a graph whose output "logits", or else its first, has a row of scores for each text.
func Open(path, device string) (_ *Session, err error) {
	options, err := newOptions(device)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, options.Destroy()) }()
	inputs, outputs, err := ort.GetInputOutputInfoWithOptions(path, options)
	if err != nil {
		return nil, fault.Invalid("ONNX Runtime cannot load it: %w", err)
	}
	s := &Session{inputs: inputs, batchTokens: map[string]int{"cpu": 512, "cuda": 16384}[device]}
	var names []string
	for _, in := range inputs {
		switch names = append(names, in.Name); {
		case feeds[in.Name] == nil || len(in.Dimensions) != 2:
			return nil, fault.Invalid("it has the input %s%v; drivel feeds %q, each a batch of sequences", in.Name, in.Dimensions, slices.Sorted(maps.Keys(feeds)))
		case in.Dimensions[1] > 0 || in.Dimensions[0] > 1:
			return nil, fault.Invalid("its input %s has the fixed shape %v; export it with dynamic axes", in.Name, in.Dimensions)
		case in.Dimensions[0] == 1:
			s.batchTokens = 1
		}
	}
	if len(outputs) == 0 {
		return nil, fault.Invalid("it has no output")
	}
	out := outputs[max(0, slices.IndexFunc(outputs, func(o ort.InputOutputInfo) bool { return o.Name == "logits" }))]
	if len(out.Dimensions) > 2 || out.DataType != ort.TensorElementDataTypeFloat {
		return nil, fault.Invalid("its output %s%v is not a row of float32 logits for each text; export a model with a classification head", out.Name, out.Dimensions)
	}
	if s.graph, err = ort.NewDynamicAdvancedSession(path, names, []string{out.Name}, options); err != nil {
		return nil, err
	}
	runtime.AddCleanup(s, func(graph *ort.DynamicAdvancedSession) { _ = graph.Destroy() }, s.graph)
	return s, nil
}

// Run hands each text's logits to use. Only texts of one length share a batch,
// since padding would change the answer of a graph that has no mask.
func (s *Session) Run(ctx context.Context, texts []engine.Sequence, use func(i int, logits []float32)) error {
	defer runtime.KeepAlive(s)
	byLength := map[int][]int{}
	for i, t := range texts {
		byLength[len(t.IDs)] = append(byLength[len(t.IDs)], i)
	}
	var batches [][]int
	for length, same := range byLength {
		batches = slices.AppendSeq(batches, slices.Chunk(same, max(1, s.batchTokens/length)))
	}
	return pool.Each(ctx, len(batches), func(n int) error { return s.runBatch(texts, batches[n], use) })
}

func (s *Session) runBatch(texts []engine.Sequence, batch []int, use func(int, []float32)) (err error) {
	values := make([]ort.Value, len(s.inputs)+1)
	defer func() {
		for _, v := range values {
			if v != nil {
				err = errors.Join(err, v.Destroy())
			}
		}
	}()
	for n, in := range s.inputs {
		feed := tensor[int64]
		if in.DataType == ort.TensorElementDataTypeInt32 {
			feed = tensor[int32]
		}
		if values[n], err = feed(texts, batch, feeds[in.Name]); err != nil {
			return err
		}
	}
	if err := s.graph.Run(values[:len(s.inputs)], values[len(s.inputs):]); err != nil {
		return fmt.Errorf("ONNX Runtime, on %d texts of %d tokens: %w", len(batch), len(texts[batch[0]].IDs), err)
	}
	logits := values[len(s.inputs)].(*ort.Tensor[float32])
	if shape := logits.GetShape(); len(shape) == 0 || len(shape) > 2 || int(shape[0]) != len(batch) {
		return fault.Invalid("it gave scores of the shape %v for %d texts", shape, len(batch))
	}
	width := len(logits.GetData()) / len(batch)
	for n, i := range batch {
		use(i, slices.Clone(logits.GetData()[n*width:][:width]))
	}
	return nil
}

func tensor[T int32 | int64](texts []engine.Sequence, batch []int, part func(engine.Sequence) []int32) (ort.Value, error) {
	var data []T
	for _, i := range batch {
		for _, v := range part(texts[i]) {
			data = append(data, T(v))
		}
	}
	t, err := ort.NewTensor(ort.NewShape(int64(len(batch)), int64(len(data)/len(batch))), data)
	if err != nil {
		return nil, err
	}
	return t, nil
}
