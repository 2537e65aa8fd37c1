package nearcopy

import "slices"

// A Copy is a row that has an earlier near-copy.
type Copy struct {
	Row, Of              int64
	Context, Text, Label string
	// Disagrees says that row Of has another label.
	Disagrees bool
}

// A Thinner says which copies can go. One does only in favour of a near-copy that stays, and has its label. Its zero value is ready.
type Thinner struct {
	gone map[int64]bool
	// standIns are copies that stay, since the row that they copy has gone or has another label.
	standIns map[kin][]Sketch
	sketcher Sketcher
}

type kin struct {
	of    int64
	label string
}

// Drops takes the copies in the order of their rows.
func (t *Thinner) Drops(c Copy) bool {
	if t.gone == nil {
		t.gone, t.standIns = map[int64]bool{}, map[kin][]Sketch{}
	}
	if c.Disagrees || t.gone[c.Of] {
		sketch, _ := t.sketcher.Of(c.Context, c.Text)
		k := kin{c.Of, c.Label}
		if kept := t.standIns[k]; !slices.ContainsFunc(kept, sketch.IsNear) {
			t.standIns[k] = append(kept[:min(len(kept), mostRivals-1)], sketch)
			return false
		}
	}
	t.gone[c.Row] = true
	return true
}
