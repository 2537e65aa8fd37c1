package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// Cues prints the substitutes that the first few labels' rubbish uses most.
func (p Printer) Cues(cues []schemas.Cue) {
	cues = slices.DeleteFunc(slices.Clone(cues), func(c schemas.Cue) bool { return c.Uses == 0 })
	if len(cues) > 0 {
		p.Heading("Substitutes that carry each label, by their share of its edits")
	}
	for shown := 0; shown < mostLabels && len(cues) > 0; shown++ {
		label, ofEmpty := cues[0].Label, optional.Value(cues[0].EmptyProbability)
		var uses []string
		for ; len(cues) > 0 && cues[0].Label == label; cues = cues[1:] {
			if len(uses) < 3 {
				uses = append(uses, fmt.Sprintf("%s %.0f%%", cues[0].Substitute, 100*(*cues[0].Share)))
			}
		}
		if ofEmpty >= 0.5 {
			uses = append(uses, fmt.Sprintf("but an empty text gets this label too, at %.0f%%", 100*ofEmpty))
		}
		p.wrapped("  "+text.Snip(Clean(label), 24, "…")+"  ", Clean(strings.Join(uses, ", ")))
	}
}
