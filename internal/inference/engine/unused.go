package engine

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
)

// leftOver matches the tensors that checkpoints often have and that no stock classifier reads:
// buffers, a pooler, the heads of pretraining, and the positions that DeBERTa-v3 was saved with.
var leftOver = regexp.MustCompile(`(^|\.)(position_ids|token_type_ids|inv_freq|_weight)$|^(\w+\.)?pooler\.(dense\.)?(weight|bias)$|` +
	`^(cls|lm_head|predictions|sop_classifier|vocab_transform|vocab_layer_norm|vocab_projector|decoder|` +
	`lm_predictions|mask_predictions|discriminator_predictions|generator_predictions|generator_lm_head)\.|` +
	`^(deberta\.)?embeddings\.position_embeddings\.weight$`)

// checkUnused refuses a checkpoint with layers that the engine would leave out, and so answer without.
func (l *loader) checkUnused() error {
	var unused []string
	for _, name := range slices.Sorted(maps.Keys(l.tensors)) {
		if !l.declared[name] && !leftOver.MatchString(name) {
			unused = append(unused, name)
		}
	}
	if len(unused) == 0 {
		return nil
	}
	const mostNamed = 4
	names := strings.Join(unused[:min(len(unused), mostNamed)], ", ")
	if len(unused) > mostNamed {
		names += " and more"
	}
	return fault.Unsupported("it has tensors that a stock classifier of its family lacks: %s", names)
}
