package intake

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"

	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/schemas"
)

// A Digester digests the rows of one split, or the splits of one input.
type Digester struct {
	// rows is of all that was read.
	rows    hash.Hash
	scratch []byte
	// These two are of the texts and the label column's own values. A sum does not depend on their order.
	dataInOrder hash.Hash
	dataSum     uint64
}

// NewDigester has seen nothing.
func NewDigester() *Digester {
	return &Digester{rows: sha256.New(), dataInOrder: sha256.New()}
}

func (d *Digester) addRow(row schemas.Row) {
	data := seed.Hash(0, row.Context, row.Text, row.LabelValue)
	d.scratch = binary.LittleEndian.AppendUint64(d.scratch[:0], data)
	d.dataInOrder.Write(d.scratch)
	d.dataSum += data
	d.scratch = appendRow(d.scratch[:0], row)
	d.rows.Write(d.scratch)
}

func (d *Digester) encode() []byte {
	digest := d.rows.Sum(nil)
	digest = d.dataInOrder.Sum(digest)
	return binary.LittleEndian.AppendUint64(digest, d.dataSum)
}

// AddSplit takes a Report's Digest. Splits must come in order.
func (d *Digester) AddSplit(digest []byte) {
	d.rows.Write(digest[:sha256.Size])
	d.dataInOrder.Write(digest[sha256.Size : 2*sha256.Size])
	d.dataSum += binary.LittleEndian.Uint64(digest[2*sha256.Size:])
}

// Digests are those of a manifest.
type Digests struct {
	Input, Data string
	// FirstData is Data in its first form.
	FirstData string
}

// Digests are of all the splits added, which have so many rows.
func (d *Digester) Digests(rows int64) Digests {
	return Digests{
		Input:     fmt.Sprintf("sha256:%x", d.rows.Sum(nil)),
		Data:      fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Append(nil, rows, d.dataSum))),
		FirstData: fmt.Sprintf("sha256:%x", d.dataInOrder.Sum(nil)),
	}
}
