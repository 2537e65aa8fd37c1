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
	// data is of the texts and the label column's own values. As a sum, it does not depend on their order.
	data uint64
}

// NewDigester has seen nothing.
func NewDigester() *Digester { return &Digester{rows: sha256.New()} }

func (d *Digester) addRow(row schemas.Row) {
	d.data += seed.Hash(0, row.Context, row.Text, row.LabelValue)
	d.scratch = appendRow(d.scratch[:0], row)
	d.rows.Write(d.scratch)
}

func (d *Digester) encode() []byte { return binary.LittleEndian.AppendUint64(d.rows.Sum(nil), d.data) }

// AddSplit takes a Report's Digest. Splits must come in order.
func (d *Digester) AddSplit(digest []byte) {
	d.rows.Write(digest[:sha256.Size])
	d.data += binary.LittleEndian.Uint64(digest[sha256.Size:])
}

// Digests are those of a manifest.
type Digests struct{ Input, Data string }

// Digests are of all the splits added, which have so many rows.
func (d *Digester) Digests(rows int64) Digests {
	return Digests{
		Input: fmt.Sprintf("sha256:%x", d.rows.Sum(nil)),
		Data:  fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Append(nil, rows, d.data))),
	}
}
