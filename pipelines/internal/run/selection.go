package pipelines

import (
	"fmt"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/method/sample"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// A selection says which rows a run is about.
type selection struct {
	OnlyLabel string `json:"only_label,omitempty"`
	MaxWords  int    `json:"max_text_words,omitempty"`
	Sample    int    `json:"sample,omitempty"`
	Cover     bool   `json:"cover_labels,omitempty"`
	Seed      uint64 `json:"seed"`
	// Tried are the sorted keys of texts to leave out. They follow from another setting.
	Tried []uint64 `json:",omitempty"`
}

func (r *run) selection() selection {
	return selection{r.OnlyLabel, r.MaxTextWords, r.Sample, r.CoverLabels, r.Seed, r.tried}
}

func textKey(text string) uint64 { return seed.Hash(0, "text", text) }

func (s selection) admits(row schemas.Row) bool {
	if len(s.Tried) > 0 {
		if _, tried := slices.BinarySearch(s.Tried, textKey(row.Text)); tried {
			return false
		}
	}
	return (s.OnlyLabel == "" || row.Label == s.OnlyLabel) && (s.MaxWords == 0 || len(words.Split(row.Text)) <= s.MaxWords)
}

func (s selection) demands() string {
	var all []string
	if s.OnlyLabel != "" {
		all = append(all, fmt.Sprintf("the label %q that --only-label asks for", s.OnlyLabel))
	}
	if s.MaxWords > 0 {
		all = append(all, fmt.Sprintf("at most the %d words that --max-text-words allows", s.MaxWords))
	}
	if len(s.Tried) > 0 {
		all = append(all, "held-out text, which the run to --verify has not tried")
	}
	return strings.Join(all, " and ")
}

func (s selection) design() sample.Design {
	return sample.Design{Size: s.Sample, Seed: s.Seed, CoverLabels: s.Cover}
}
