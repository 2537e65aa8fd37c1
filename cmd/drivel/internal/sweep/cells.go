package sweep

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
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
	top, err := parse(data)
	if err != nil {
		return nil, err
	}
	datasets, top := take(top, "datasets")
	models, top := take(top, "models")
	flags, top := take(top, "flags")
	switch {
	case len(top) > 0:
		return nil, At(top[0].line, "%q is unknown here; a sweep has datasets, models and flags", top[0].key)
	case len(datasets.entries) == 0:
		return nil, At(max(1, datasets.line), "a sweep needs datasets, as lines of NAME: INPUT")
	case len(flags.values) > 0:
		return nil, At(flags.line, "flags must be lines of FLAG: VALUE")
	}
	for _, dataset := range datasets.entries {
		if cells, err = addDataset(cells, dataset, models, flags.entries); err != nil {
			return nil, err
		}
	}
	return cells, nil
}

func addDataset(cells []Cell, dataset, models entry, flags []entry) ([]Cell, error) {
	own, err := spelledOut(dataset, "input")
	if err != nil {
		return nil, err
	}
	chosen, own := take(own, "models")
	audited, err := choose(chosen, models, dataset.line)
	if err != nil {
		return nil, err
	}
	for _, model := range audited {
		its, err := spelledOut(model, "model")
		if err != nil {
			return nil, err
		}
		transfer, all := take(override(override(flags, own), its), "transfer")
		asked := strings.ToLower(strings.Join(transfer.values, ","))
		if transfer.line > 0 && asked != "true" && asked != "false" {
			return nil, At(transfer.line, "transfer must be true or false")
		}
		grid := []Cell{{Dataset: dataset.key, Model: model.key, Transfer: asked == "true"}}
		for _, e := range all {
			if grid, err = multiply(grid, e); err != nil {
				return nil, err
			}
			if len(cells)+len(grid) > mostCells {
				return nil, At(e.line, "the sweep has over %d cells", mostCells)
			}
		}
		cells = append(cells, grid...)
	}
	return cells, nil
}

// spelledOut reads NAME: VALUE as NAME: {key: VALUE}.
func spelledOut(e entry, key string) ([]entry, error) {
	if len(e.values) == 1 && !e.isList {
		return []entry{{key: key, line: e.line, values: e.values}}, nil
	}
	if main, _ := take(e.entries, key); len(main.values) != 1 {
		return nil, At(cmp.Or(main.line, e.line), "%s needs one %s", e.key, key)
	}
	return e.entries, nil
}

// choose gives a dataset's models: its own, those of the file that it names, or all of the file's.
func choose(own, shared entry, line int) (models []entry, _ error) {
	for _, name := range own.values {
		model, _ := take(shared.entries, name)
		if model.line == 0 {
			return nil, At(own.line, "%q is not among the file's models", name)
		}
		models = append(models, model)
	}
	models = append(models, own.entries...)
	if own.line == 0 {
		models = shared.entries
	}
	if len(models) == 0 {
		return nil, At(cmp.Or(own.line, shared.line, line), "a sweep needs models, as lines of NAME: MODEL")
	}
	return models, nil
}

// repeatable flags take a list as several values, not as several cells.
var repeatable = []string{"keep", "tag", "label-map", "transfer-label-map", "model-file", "default-label", "skip"}

func multiply(cells []Cell, e entry) (more []Cell, _ error) {
	s := Setting{Flag: strings.TrimPrefix(e.key, "--"), Line: e.line, Values: slices.Clone(e.values)}
	for _, pair := range e.entries {
		if !slices.Contains(repeatable, s.Flag) || len(pair.values) != 1 {
			return nil, At(pair.line, "%s takes a value or a list, and flags go directly under their dataset or model", e.key)
		}
		s.Values = append(s.Values, pair.key+"="+pair.values[0])
	}
	if len(s.Values) == 0 {
		return nil, At(e.line, "%s has no value", e.key)
	}
	choices := [][]string{s.Values}
	s.Varied = e.isList && !slices.Contains(repeatable, s.Flag)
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
