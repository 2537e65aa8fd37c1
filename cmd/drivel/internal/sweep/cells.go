// Package sweep reads a sweep's YAML file into its cells, and describes a sweep's folder.
package sweep

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/outline"
)

// mostCells bounds a sweep.
const mostCells = 10_000

// A Setting is a flag, or one of command and input, with the line that gave it.
type Setting struct {
	Flag string
	// Values are several only for a flag that may be repeated.
	Values []string
	Line   int
	// Varied says that its value is one of a list.
	Varied bool
}

// String tells it from any other in the file, and sorts by line.
func (s Setting) String() string { return fmt.Sprintf("%9d %s", s.Line, s.Flag) }

// A Cell is one run of a sweep.
type Cell struct {
	Dataset, Model string
	Settings       []Setting
	// Transfer asks for its rubbish to be put to the dataset's other models.
	Transfer bool
}

// Cells lists datasets × models × listed flags, in the file's order. A
// dataset's flags override the file's, and a model's override both.
func Cells(data []byte) (cells []Cell, _ error) {
	file, err := outline.Parse(data)
	if err != nil {
		return nil, err
	}
	if err := checkLists(file); err != nil {
		return nil, err
	}
	datasets, top := outline.Take(file.Entries, "datasets")
	models, top := outline.Take(top, "models")
	flags, top := outline.Take(top, "flags")
	switch {
	case len(top) > 0:
		return nil, outline.At(top[0].Line, "%q is unknown here; a sweep has datasets, models and flags", top[0].Key)
	case len(datasets.Entries) == 0:
		return nil, outline.At(max(1, datasets.Line), "a sweep needs datasets, as lines of NAME: INPUT")
	case len(flags.Values) > 0:
		return nil, outline.At(flags.Line, "flags must be lines of FLAG: VALUE")
	}
	for _, dataset := range datasets.Entries {
		if cells, err = addDataset(cells, dataset, models, flags.Entries); err != nil {
			return nil, err
		}
	}
	return cells, nil
}

func checkLists(n outline.Node) error {
	for _, entry := range n.Entries {
		if err := checkLists(entry); err != nil {
			return err
		}
	}
	return n.CheckItems()
}

func addDataset(cells []Cell, dataset, models outline.Node, flags []outline.Node) ([]Cell, error) {
	own, err := spelledOut(dataset, "input")
	if err != nil {
		return nil, err
	}
	chosen, own := outline.Take(own, "models")
	audited, err := choose(chosen, models, dataset.Line)
	if err != nil {
		return nil, err
	}
	for _, model := range audited {
		its, err := spelledOut(model, "model")
		if err != nil {
			return nil, err
		}
		transfer, all := outline.Take(outline.Override(outline.Override(flags, own), its), "transfer")
		asked := strings.ToLower(strings.Join(transfer.Values, ","))
		if transfer.Line > 0 && asked != "true" && asked != "false" {
			return nil, outline.At(transfer.Line, "transfer must be true or false")
		}
		grid := []Cell{{Dataset: dataset.Key, Model: model.Key, Transfer: asked == "true"}}
		for _, e := range all {
			if grid, err = multiply(grid, e); err != nil {
				return nil, err
			}
			if len(cells)+len(grid) > mostCells {
				return nil, outline.At(e.Line, "the sweep has over %d cells", mostCells)
			}
		}
		cells = append(cells, grid...)
	}
	return cells, nil
}

// spelledOut reads NAME: VALUE as NAME: {key: VALUE}.
func spelledOut(e outline.Node, key string) ([]outline.Node, error) {
	if len(e.Values) == 1 && !e.IsList {
		return []outline.Node{{Key: key, Line: e.Line, Values: e.Values}}, nil
	}
	if main, _ := outline.Take(e.Entries, key); len(main.Values) != 1 {
		return nil, outline.At(cmp.Or(main.Line, e.Line), "%s needs one %s", e.Key, key)
	}
	return e.Entries, nil
}

// choose gives a dataset's models: its own, those of the file that it names, or all of the file's.
func choose(own, shared outline.Node, line int) (models []outline.Node, _ error) {
	for _, name := range own.Values {
		model, _ := outline.Take(shared.Entries, name)
		if model.Line == 0 {
			return nil, outline.At(own.Line, "%q is not among the file's models", name)
		}
		models = append(models, model)
	}
	models = append(models, own.Entries...)
	if own.Line == 0 {
		models = shared.Entries
	}
	if len(models) == 0 {
		return nil, outline.At(cmp.Or(own.Line, shared.Line, line), "a sweep needs models, as lines of NAME: MODEL")
	}
	return models, nil
}

// repeatable flags take a list as several values, not as several cells.
var repeatable = []string{"keep", "tag", "label-map", "transfer-label-map", "model-file", "default-label", "skip"}

func multiply(cells []Cell, e outline.Node) (more []Cell, _ error) {
	s := Setting{Flag: strings.TrimPrefix(e.Key, "--"), Line: e.Line, Values: slices.Clone(e.Values)}
	for _, pair := range e.Entries {
		if !slices.Contains(repeatable, s.Flag) || len(pair.Values) != 1 {
			return nil, outline.At(pair.Line, "%s takes a value or a list, and flags go directly under their dataset or model", e.Key)
		}
		s.Values = append(s.Values, pair.Key+"="+pair.Values[0])
	}
	if len(s.Values) == 0 {
		return nil, outline.At(e.Line, "%s has no value", e.Key)
	}
	choices := [][]string{s.Values}
	s.Varied = e.IsList && !slices.Contains(repeatable, s.Flag)
	if s.Varied {
		choices = slices.Collect(slices.Chunk(s.Values, 1))
	}
	for _, c := range cells {
		for _, values := range choices {
			s.Values = values
			with := c
			with.Settings = append(slices.Clip(c.Settings), s)
			more = append(more, with)
			if len(more) > mostCells {
				return more, nil
			}
		}
	}
	return more, nil
}

// Find gives a setting, which has no Line if the cell lacks it.
func (c Cell) Find(flag string) Setting {
	if i := slices.IndexFunc(c.Settings, func(s Setting) bool { return s.Flag == flag }); i >= 0 {
		return c.Settings[i]
	}
	return Setting{Flag: flag, Values: []string{""}}
}

// With gives a flag that the cell has another value. A varied one goes into its name and tags.
func (c Cell) With(flag, value string, varied bool) Cell {
	c.Settings = slices.Clone(c.Settings)
	for i, s := range c.Settings {
		if s.Flag == flag {
			c.Settings[i] = Setting{Flag: flag, Values: []string{value}, Line: s.Line, Varied: varied}
		}
	}
	return c
}

// Has reports whether the file gives the cell this flag.
func (c Cell) Has(flag string) bool { return c.Find(flag).Line > 0 }

// Tags say where the cell lies in the grid.
func (c Cell) Tags() map[string]string {
	tags := map[string]string{}
	for _, s := range c.Settings {
		if s.Varied {
			tags[s.Flag] = s.Values[0]
		}
	}
	tags["dataset"] = c.Dataset
	tags["model"] = c.Model
	return tags
}

var unsafeInName = regexp.MustCompile(`[^a-z0-9_-]+`)

// Name is that of the cell's folder. Two cells share one only if they have the same Tags.
func (c Cell) Name() string {
	parts := []string{c.Dataset, c.Model}
	for _, s := range c.Settings {
		if s.Varied {
			parts = append(parts, s.Flag+"-"+s.Values[0])
		}
	}
	for i, part := range parts {
		// Some file systems ignore case, and readers of tables skip names that start with _.
		safe := unsafeInName.ReplaceAllString(strings.ToLower(part), "_")
		safe = strings.TrimLeft(safe, "_")
		if safe != part || len(safe) > 40 {
			sum := sha256.Sum256([]byte(part))
			parts[i] = fmt.Sprintf("%.32s-%x", safe, sum[:3])
		}
	}
	return strings.Join(parts, ".")
}
