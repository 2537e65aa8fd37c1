package pipelines

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash"

	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/io/rundir"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// splitDigests are of one split's rows.
type splitDigests struct {
	// Rows is of all that was read.
	Rows []byte
	// The other two are of the texts and the label column's own values. A sum does not depend on their order.
	DataInOrder []byte
	DataSum     uint64
}

type digester struct {
	rows, dataInOrder hash.Hash
	dataSum           uint64
}

func newDigester() *digester { return &digester{rows: sha256.New(), dataInOrder: sha256.New()} }

func (d *digester) addRow(row schemas.Row) error {
	data := seed.Hash(0, row.Context, row.Text, row.LabelValue)
	d.dataInOrder.Write(binary.LittleEndian.AppendUint64(nil, data))
	d.dataSum += data
	return json.NewEncoder(d.rows).Encode(row)
}

func (d *digester) addSplit(split splitDigests) {
	d.rows.Write(split.Rows)
	d.dataInOrder.Write(split.DataInOrder)
	d.dataSum += split.DataSum
}

func (d *digester) sums() splitDigests {
	return splitDigests{d.rows.Sum(nil), d.dataInOrder.Sum(nil), d.dataSum}
}

// record enters the digests of all the splits in a manifest.
func (d *digester) record(m *rundir.Manifest) {
	sums := d.sums()
	m.InputDigest = fmt.Sprintf("sha256:%x", sums.Rows)
	m.DataDigest = fmt.Sprintf("sha256:%x", sha256.Sum256(fmt.Append(nil, m.InputRows, sums.DataSum)))
	m.EarlierDataDigests = map[int]string{1: fmt.Sprintf("sha256:%x", sums.DataInOrder)}
}

// id digests what decides the results. Where files lie, tags and the output format do not.
func (r *run) id() string {
	m := r.manifest
	pinned := map[string]models.Spec{}
	for role, spec := range m.Models {
		spec.URI = ""
		spec.HTTP = models.HTTPLimits{}
		pinned[role] = spec
	}
	decisive := []any{m.Command, m.InputDigest, pinned, m.Settings}
	// These two count only where they bear on the results, so that other runs have the id that the first release gave them.
	if len(m.Answers) > 0 {
		decisive = append(decisive, m.Answers)
	}
	if r.sampledRepeats {
		decisive = append(decisive, m.Versions.Sample)
	}
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(decisive) // the claim has encoded them before
	return fmt.Sprintf("%x", h.Sum(nil)[:8])
}
