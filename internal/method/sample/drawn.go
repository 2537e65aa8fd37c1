package sample

// Drawn is a sample, for picking its rows out as they are read again in order.
type Drawn struct {
	places map[Place]bool
	// passed counts the rows seen so far of each group that has any in the sample.
	passed map[Group]int64
}

// NewDrawn takes the tickets that Choose gave.
func NewDrawn(tickets []Ticket) *Drawn {
	d := &Drawn{map[Place]bool{}, map[Group]int64{}}
	for _, t := range tickets {
		d.places[t.Place] = true
		d.passed[t.Group] = 0
	}
	return d
}

// Next reports whether a group's next row is in the sample.
func (d *Drawn) Next(g Group) bool {
	nth, hasAny := d.passed[g]
	if !hasAny {
		return false
	}
	d.passed[g]++
	return d.places[Place{g, nth}]
}

// Rewind starts every group again.
func (d *Drawn) Rewind() {
	for g := range d.passed {
		d.passed[g] = 0
	}
}

// CountExtra counts the tickets that are Extra.
func CountExtra(tickets []Ticket) (extra int64) {
	for _, t := range tickets {
		if t.Extra {
			extra++
		}
	}
	return extra
}
