package sample

// Drawn is a sample, for picking its rows out as they are read again in order.
type Drawn struct {
	places map[Place]float64
	// passed counts the rows seen so far of each group that has any in the sample.
	passed map[Group]int64
}

// NewDrawn takes the tickets that Choose gave.
func NewDrawn(tickets []Ticket) *Drawn {
	d := &Drawn{map[Place]float64{}, map[Group]int64{}}
	for _, t := range tickets {
		d.places[t.Place] = t.Weight
		d.passed[t.Group] = 0
	}
	return d
}

// Next gives the weight of a group's next row, which is 0 unless that is in the sample.
func (d *Drawn) Next(g Group) float64 {
	nth, hasAny := d.passed[g]
	if !hasAny {
		return 0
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
