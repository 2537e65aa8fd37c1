package models

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/internal/inference/fasttext"
	"github.com/drivel-go/drivel/internal/pool"
)

// fastTextNames are what a folder or a Hub repository calls its fastText model.
var fastTextNames = []string{"model.bin", "model.ftz"}

// isFastTextFile goes by a name's ending, before any Hub revision, or else by how a local file starts.
func isFastTextFile(uri string) bool {
	if info, err := os.Stat(uri); err == nil && info.IsDir() {
		return false
	}
	name, _, _ := strings.Cut(uri, "@")
	for _, suffix := range []string{".bin", ".ftz"} {
		if strings.EqualFold(path.Ext(uri), suffix) || strings.EqualFold(path.Ext(name), suffix) {
			return true
		}
	}
	return fasttext.IsFile(uri)
}

// fastTextIn names the fastText model among f. The name is empty if there is none.
func fastTextIn(f *files) (string, error) {
	for _, name := range fastTextNames {
		if _, err := f.find(name); !errors.Is(err, fs.ErrNotExist) {
			return name, err
		}
	}
	return "", nil
}

type fastTextClassifier struct {
	head
	file            *fasttext.File
	secondsPerToken float64
	// order, if not nil, gives the file's index for each label.
	order []int
}

// openFastText takes the model's file by its name among f.
func openFastText(f *files, name string, spec Spec) (Classifier, Spec, error) {
	var c fault.Checks
	c.Add(spec.requireOwnArithmetic("a fastText model"))
	c.RequireFlag("head", spec.Options[OptionHead] == "", "is not for a fastText model, whose file says what it has")
	if err := c.Err(); err != nil {
		return nil, spec, err
	}
	location, err := f.find(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, spec, fault.Invalid("there is no such file")
	}
	if err != nil {
		return nil, spec, err
	}
	if strings.HasPrefix(path.Base(name), "pytorch_model") || strings.HasPrefix(path.Base(name), "adapter_model") {
		return nil, spec, errGiveFolder
	}
	file, err := fasttext.Open(location)
	if err != nil {
		return nil, spec, err
	}
	// Its name is no part of what it computes.
	f.used["model"] = location
	if spec, err = f.pin(spec); err != nil {
		return nil, spec, err
	}
	classifier := &fastTextClassifier{file: file}
	return classifier, spec, file.Use(classifier.learn)
}

func (c *fastTextClassifier) learn(m *fasttext.Model) {
	const lookUp, addition, tokensPerText = 100e-9, 0.5e-9, 25
	perWord, perText := m.Additions()
	c.head = head{labels: m.Labels(), sigmoid: m.Independent()}
	c.sortNumbers()
	c.secondsPerToken = lookUp + float64(addition*float64(perWord+perText/tokensPerText))
}

// sortNumbers puts labels that are all whole numbers in their own order. The file has them by how often training saw them.
func (c *fastTextClassifier) sortNumbers() {
	numbers := map[string]int{}
	for _, label := range c.labels {
		n, err := strconv.Atoi(label)
		if err != nil {
			return
		}
		numbers[label] = n
	}
	inFile := slices.Clone(c.labels)
	slices.SortStableFunc(c.labels, func(a, b string) int { return cmp.Compare(numbers[a], numbers[b]) })
	for _, label := range c.labels {
		c.order = append(c.order, slices.Index(inFile, label))
	}
}

func (c *fastTextClassifier) Profile() Profile {
	return c.describe(Profile{SecondsPerToken: c.secondsPerToken, Unnumbered: c.order == nil, Reproducible: true})
}

var fastTextScratch = sync.Pool{New: func() any { return new(fasttext.Scratch) }}

// fastTextSlab is how many texts are worth a core.
const fastTextSlab = 128

// Classify reads a pair as one text.
func (c *fastTextClassifier) Classify(ctx context.Context, inputs []Input) ([]Output, error) {
	outputs := make([]Output, len(inputs))
	slabs := (len(inputs) + fastTextSlab - 1) / fastTextSlab
	err := pool.Each(ctx, slabs, func(slab int) error {
		scratch := fastTextScratch.Get().(*fasttext.Scratch)
		defer fastTextScratch.Put(scratch)
		return c.file.Use(func(m *fasttext.Model) {
			for i := slab * fastTextSlab; i < min(len(inputs), (slab+1)*fastTextSlab); i++ {
				outputs[i] = fastTextOutput(m, inputs[i], scratch)
				if c.order != nil && outputs[i].Err == nil {
					outputs[i].reorder(c.order)
				}
			}
		})
	})
	return outputs, err
}

func fastTextOutput(m *fasttext.Model, in Input, scratch *fasttext.Scratch) Output {
	text := in.Text
	if in.Context != "" {
		text = in.Context + " " + text
	}
	logits, unread := m.Logits(text, scratch)
	if logits == nil {
		return Output{Err: errors.New("the model knows nothing in the text")}
	}
	o := Output{Logits: logits, Unread: unread}
	// These do not quite sum to 1, and neither do the library's.
	if m.Hierarchical() {
		o.Given = make([]float64, len(logits))
		for i, logit := range logits {
			o.Given[i] = min(1, fmath.QuickExp(float64(logit)))
		}
	}
	return o
}
