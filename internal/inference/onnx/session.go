//go:build onnx

package onnx

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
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
	device Device
	// pads says that texts of unlike lengths share a batch.
	pads bool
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
	s := &Session{inputs: inputs, device: Devices[device]}
	var names []string
	for _, in := range inputs {
		switch names = append(names, in.Name); {
		case feeds[in.Name] == nil || len(in.Dimensions) != 2:
			return nil, fault.Invalid("it has the input %s%v; drivel feeds %q, each a batch of sequences", in.Name, in.Dimensions, slices.Sorted(maps.Keys(feeds)))
		case in.Dimensions[1] > 0 || in.Dimensions[0] > 1:
			return nil, fault.Invalid("its input %s has the fixed shape %v; export it with dynamic axes", in.Name, in.Dimensions)
		case in.Dimensions[0] == 1:
			s.device.batchTokens = 1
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

// TryPadding has an accelerator pad from now on, if that leaves the answer to a text as it was.
// It does not in a graph that has no mask, or that reads its last token. Call it before any other use.
func (s *Session) TryPadding(text engine.Sequence) {
	if !s.device.isAccelerator {
		return
	}
	var answers [][]float32
	for _, length := range []int{len(text.IDs), 2 * len(text.IDs)} {
		if s.runBatch([]engine.Sequence{text}, batch{[]int{0}, length}, func(_ int, logits []float32) { answers = append(answers, logits) }) != nil {
			return
		}
	}
	s.pads = slices.EqualFunc(answers[0], answers[1], func(plain, padded float32) bool { return math.Abs(float64(plain-padded)) < 1e-4 })
}

// Run hands each text's logits to use.
func (s *Session) Run(ctx context.Context, texts []engine.Sequence, use func(i int, logits []float32)) error {
	defer runtime.KeepAlive(s)
	lengths := make([]int, len(texts))
	for i, t := range texts {
		lengths[i] = len(t.IDs)
	}
	batches := cut(lengths, s.device.batchTokens, s.pads)
	if s.device.isAccelerator {
		return pool.Spread(ctx, len(batches), 1, func(_ context.Context, n int) error { return s.runBatch(texts, batches[n], use) })
	}
	return pool.Each(ctx, len(batches), func(n int) error { return s.runBatch(texts, batches[n], use) })
}

func (s *Session) runBatch(texts []engine.Sequence, b batch, use func(int, []float32)) (err error) {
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
		if values[n], err = feed(texts, b, feeds[in.Name]); err != nil {
			return err
		}
	}
	if err := s.graph.Run(values[:len(s.inputs)], values[len(s.inputs):]); err != nil {
		return fmt.Errorf("ONNX Runtime, on %d texts of %d tokens: %w", len(b.places), b.length, err)
	}
	logits := values[len(s.inputs)].(*ort.Tensor[float32])
	if shape := logits.GetShape(); len(shape) == 0 || len(shape) > 2 || int(shape[0]) != len(b.places) {
		return fault.Invalid("it gave scores of the shape %v for %d texts", shape, len(b.places))
	}
	width := len(logits.GetData()) / len(b.places)
	for n, i := range b.places {
		use(i, slices.Clone(logits.GetData()[n*width:][:width]))
	}
	return nil
}

// tensor pads with zeros, which a mask leaves out.
func tensor[T int32 | int64](texts []engine.Sequence, b batch, part func(engine.Sequence) []int32) (ort.Value, error) {
	data := make([]T, len(b.places)*b.length)
	for row, i := range b.places {
		for at, v := range part(texts[i]) {
			data[row*b.length+at] = T(v)
		}
	}
	t, err := ort.NewTensor(ort.NewShape(int64(len(b.places)), int64(b.length)), data)
	if err != nil {
		return nil, err
	}
	return t, nil
}
