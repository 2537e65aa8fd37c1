package suite

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

// longestSaved keeps a saved file well under the size that can be read.
const longestSaved = 16 << 10

// FromExample gives the case that a finding's example fails: it must get its gold label, after any edit. With none, the edit must keep the label.
// An example that shows neither fault, as nonsense does, gives none.
func FromExample(e schemas.Case) (_ Case, isCase bool) {
	c := Case{Context: optional.Value(e.Context), Text: e.Text, Edited: optional.Value(e.EditedText), Check: schemas.CheckLabel, Label: optional.Value(e.Label)}
	switch {
	case e.Predicted == "" || len(c.Context)+len(c.Text)+len(c.Edited) > longestSaved:
		return c, false
	case c.Edited == "":
		return c, c.Label != "" && c.Label != e.Predicted
	case c.Label != e.Predicted:
		c.Check, c.Label = schemas.CheckSameLabel, ""
	}
	return c, optional.Value(e.EditedPredicted) != e.Predicted
}

// Write makes a file that Parse reads, of cases that have only texts and checks. Those of one test must come together.
func Write(w io.Writer, cases []Case) error {
	// Go's quoting is valid YAML, and spells out what would not show.
	quote := strconv.Quote
	var b strings.Builder
	b.WriteString("tests:\n")
	for i, c := range cases {
		if i == 0 || c.Test != cases[i-1].Test {
			fmt.Fprintf(&b, "  - name: %s\n    capability: %s\n    cases:\n", quote(c.Test), quote(c.Capability))
		}
		fmt.Fprintf(&b, "      - text: %s\n", quote(literally(c.Text)))
		if c.Context != "" {
			fmt.Fprintf(&b, "        context: %s\n", quote(literally(c.Context)))
		}
		if c.Edited != "" {
			fmt.Fprintf(&b, "        edited_text: %s\n", quote(literally(c.Edited)))
		}
		if c.Check == schemas.CheckSameLabel {
			fmt.Fprintf(&b, "        %s: true\n", c.Check)
		} else {
			fmt.Fprintf(&b, "        %s: %s\n", c.Check, quote(c.Label))
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
