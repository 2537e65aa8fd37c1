package checkpoint

import (
	"encoding/json"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
)

// AdapterFile is the configuration that PEFT saves with an adapter.
const AdapterFile = "adapter_config.json"

// An Adapter is the configuration of a LoRA adapter.
type Adapter struct {
	// Base is the name or folder of the model that it was trained on.
	Base     string `json:"base_model_name_or_path"`
	Revision string `json:"revision"`

	Kind  string  `json:"peft_type"`
	Alpha float64 `json:"lora_alpha"`
	// Alphas replace Alpha in the modules whose names end in a regular expression.
	Alphas map[string]float64 `json:"alpha_pattern"`
	// Stabilised divides by the root of the rank, and not by the rank.
	Stabilised bool `json:"use_rslora"`
}

// unsupportedSettings change what an adapter computes if they are set.
var unsupportedSettings = []string{
	"use_dora", "use_qalora", "use_bdlora", "fan_in_fan_out", "lora_bias", "layer_replication", "target_parameters",
	"trainable_token_indices", "alora_invocation_tokens", "arrow_config", "loftq_config",
}

// ParseAdapter refuses an adapter that is more than a sum of low-rank products and its base.
func ParseAdapter(data []byte) (*Adapter, error) {
	a := &Adapter{Alpha: 8}
	var all map[string]any
	for _, into := range []any{a, &all} {
		if err := json.Unmarshal(data, into); err != nil {
			return nil, fault.Invalid("%s: %w", AdapterFile, err)
		}
	}
	if a.Kind != "LORA" {
		return nil, fault.Unsupported("it is an adapter whose peft_type is %q; drivel merges LORA", a.Kind)
	}
	const remedy = "merge it with PEFT's merge_and_unload, and save that"
	for _, name := range unsupportedSettings {
		value, _ := json.Marshal(all[name]) // it came from JSON
		if !slices.Contains([]string{"null", "false", "{}", "[]"}, string(value)) {
			return nil, fault.Unsupported("it is an adapter with %s; %s", name, remedy)
		}
	}
	// Other ways to start, such as PiSSA's, change the base too.
	if start, isNamed := all["init_lora_weights"].(string); isNamed && !slices.Contains([]string{"gaussian", "eva", "orthogonal"}, start) {
		return nil, fault.Unsupported("it is an adapter whose init_lora_weights is %q; %s", start, remedy)
	}
	return a, nil
}

// factor matches the name of one of a module's two factors.
var factor = regexp.MustCompile(`^(.*)\.lora_(embedding_)?([AB])(?:\.weight)?$`)

// Merge gives the base's tensors with the adapter's own added in. A module that it saved whole, such as its head, replaces the base's.
func (a *Adapter) Merge(base, own map[string]Tensor) (map[string]Tensor, error) {
	merged := maps.Clone(base)
	var firstFactors []string
	for _, saved := range slices.Sorted(maps.Keys(own)) {
		switch found := factor.FindStringSubmatch(saved); {
		case strings.Contains(saved, ".original_module."): // PEFT keeps, and never runs, the module that a saved one replaces
		case found == nil:
			merged[nameInBase(base, saved)] = own[saved]
		case found[3] == "A":
			firstFactors = append(firstFactors, saved)
		case own[otherFactor(saved)].Read == nil:
			return nil, fault.Invalid("%s has %s without its other factor", own[saved].File, saved)
		}
	}
	for _, saved := range firstFactors {
		found := factor.FindStringSubmatch(saved)
		module := found[1]
		target := nameInBase(base, module+".weight")
		u := update{left: own[otherFactor(saved)], right: own[saved], transposed: found[2] != ""}
		if !u.fits(merged[target]) {
			return nil, fault.Invalid("%s has %s, which fits no tensor of its base, %s", own[saved].File, saved, a.Base)
		}
		scale, err := a.scale(module, u.rank())
		if err != nil {
			return nil, err
		}
		merged[target] = u.addedTo(merged[target], scale)
	}
	return merged, nil
}

func otherFactor(name string) string {
	at := factor.FindStringSubmatchIndex(name)[6]
	other := "A"
	if name[at] == 'A' {
		other = "B"
	}
	return name[:at] + other + name[at+1:]
}

// nameInBase undoes PEFT's wrapping. A base that was saved without a head also lacks its family's prefix.
func nameInBase(base map[string]Tensor, saved string) string {
	name := strings.TrimPrefix(saved, "base_model.model.")
	name = strings.NewReplacer(".base_layer.", ".", ".modules_to_save.", ".").Replace(name)
	_, short, _ := strings.Cut(name, ".")
	if base[name].Read == nil && base[short].Read != nil {
		return short
	}
	return name
}

func (a *Adapter) scale(module string, rank int) (float32, error) {
	alpha := a.Alpha
	matched := false
	for pattern, own := range a.Alphas {
		matches, err := regexp.MatchString(`^(.*\.)?(`+pattern+`)$`, strings.TrimPrefix(module, "base_model.model."))
		switch {
		case err != nil:
			return 0, fault.Unsupported("its alpha_pattern has %q, which drivel cannot read", pattern)
		case matches && matched && own != alpha:
			return 0, fault.Unsupported("its alpha_pattern gives %s two values", module)
		case matches:
			alpha = own
			matched = true
		}
	}
	if a.Stabilised {
		return float32(alpha / math.Sqrt(float64(rank))), nil
	}
	return float32(alpha / float64(rank)), nil
}

// An update is the product of two factors or, for a table of embeddings, its transpose.
type update struct {
	left, right Tensor
	transposed  bool
}

func (u update) rank() int { return u.right.Shape[0] }

func (u update) fits(t Tensor) bool {
	if len(u.left.Shape) != 2 || len(u.right.Shape) != 2 {
		return false
	}
	shape := []int{u.left.Shape[0], u.right.Shape[1]}
	if u.transposed {
		slices.Reverse(shape)
	}
	return u.rank() > 0 && u.left.Shape[1] == u.rank() && slices.Equal(shape, t.Shape)
}

func (u update) addedTo(t Tensor, scale float32) Tensor {
	return Tensor{File: t.File, Shape: t.Shape, Read: func() ([]float32, error) {
		var values [3][]float32
		for i, tensor := range []Tensor{t, u.left, u.right} {
			var err error
			if values[i], err = tensor.Read(); err != nil {
				return nil, err
			}
		}
		u.add(values[0], values[1], values[2], scale)
		return values[0], nil
	}}
}

func (u update) add(weights, left, right []float32, scale float32) {
	rows, columns := u.left.Shape[0], u.right.Shape[1]
	product := make([]float32, columns)
	for i := range rows {
		clear(product)
		for k, x := range left[i*u.rank():][:u.rank()] {
			for j, y := range right[k*columns:][:columns] {
				product[j] += float32(x * y)
			}
		}
		for j, p := range product {
			at := i*columns + j
			if u.transposed {
				at = j*rows + i
			}
			weights[at] += float32(scale * p)
		}
	}
}
