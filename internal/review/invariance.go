package review

import (
	"encoding/json"

	"github.com/drivel-go/drivel/internal/method/edits"
)

// EditSettings are those of an invariance run.
func (r *Run) EditSettings() (s edits.Settings) {
	// They came from JSON, and any that a damaged manifest lacks are the built-in ones.
	data, _ := json.Marshal(r.Settings)
	_ = json.Unmarshal(data, &s)
	return s
}
