package html

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/review"
)

// about is where a run came from.
type about struct {
	Title, Command string
	Facts          [][2]string
}

var roleTitles = map[string]string{"mlm": "Masked LM", "embedder": "Embedder", "model": "Classifier"}

func describe(r *review.Run, title string) about {
	a := about{Title: title, Command: r.Command}
	add := func(name, value string) {
		if value != "" {
			a.Facts = append(a.Facts, [2]string{name, fmt.Sprintf("%.600s", value)})
		}
	}
	add("Run", r.RunID)
	add("Rows", fmt.Sprintf("%s of %s in %s", comma(r.SelectedRows), comma(r.InputRows), r.DataName()))
	add("Among them", r.Statuses())
	add("Default labels, left out", strings.Join(slices.Sorted(maps.Keys(r.Defaults)), ", "))
	for _, role := range slices.Sorted(maps.Keys(r.Models)) {
		if m := r.Models[role]; role != "scout" {
			add(cmp.Or(roleTitles[role], role), fmt.Sprintf("%s (%.19s)", review.ShortName(m.URI), m.Digest))
		}
	}
	var settings []string
	for _, name := range []string{"seed", "method", "modify", "max_queries_per_row", "policy", "budget", "exhaustive", "min_count", "only_label", "max_text_words", "text_column", "label_column"} {
		value := r.Setting(name)
		isOff := slices.Contains([]string{"", "false", "0"}, value)
		if !isOff || name == "seed" {
			settings = append(settings, name+" "+value)
		}
	}
	add("Settings", strings.Join(settings, ", "))
	return a
}
