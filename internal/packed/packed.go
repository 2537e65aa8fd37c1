// Package packed turns values into bytes, for Beam's coders and for the checksummed blocks that a run commits.
// Rows and predictions, of which there may be billions, are binary. All else is JSON, which a block compresses.
package packed

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/schemas"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// isText says that a value is mostly users' texts. Compressing those would take a tenth of a cheap model's run, to save a third of their size.
func isText(value any) bool {
	switch value.(type) {
	case []schemas.Row, *[]schemas.Row, []schemas.Prediction, *[]schemas.Prediction:
		return true
	}
	return false
}

// Pack writes the block of a value.
func Pack(to io.Writer, value any) error {
	w := newWalker()
	defer w.release()
	if err := w.encode(value); err != nil {
		return err
	}
	if !isText(value) {
		w.data = s2.Encode(nil, w.data) //nolint:staticcheck // its successor takes only blocks of up to 8 MiB
	}
	w.data = binary.LittleEndian.AppendUint32(w.data, crc32.Checksum(w.data, castagnoli))
	_, err := to.Write(w.data)
	return err
}

// Check is an error if a block is not as Pack gave it.
func Check(block []byte) error {
	end := len(block) - crc32.Size
	if end <= 0 || crc32.Checksum(block[:end], castagnoli) != binary.LittleEndian.Uint32(block[end:]) {
		return errors.New("its checksum is wrong")
	}
	return nil
}

// Unpack takes a pointer to the type that was packed. The value may share the block's memory, so that must not change.
func Unpack(block []byte, into any) (err error) {
	if err := Check(block); err != nil {
		return err
	}
	data := block[:len(block)-crc32.Size]
	if !isText(into) {
		if data, err = s2.Decode(nil, data); err != nil {
			return err
		}
	}
	// Predictions are only counted and written. Rows are also sampled, and one that is kept must not keep its whole chunk.
	_, shares := into.(*[]schemas.Prediction)
	return (&walker{data: data, reading: true, shares: shares}).decode(into)
}

// Encode is Pack with no compression or checksum.
func Encode(value any) ([]byte, error) {
	w := newWalker()
	defer w.release()
	err := w.encode(value)
	return slices.Clone(w.data), err
}

func (w *walker) encode(value any) (err error) {
	switch v := value.(type) {
	case schemas.Row:
		w.row(&v)
	case schemas.Prediction:
		w.prediction(&v)
	case []schemas.Row:
		reserve(w, v, func(r *schemas.Row) int { return 24 + len(r.Text) + len(r.Context) + len(r.Label) })
		list(w, &v, nil, (*walker).row)
	case []schemas.Prediction:
		reserve(w, v, func(p *schemas.Prediction) int { return 64 + len(optional.Value(p.Text)) + 8*len(p.Probabilities) })
		list(w, &v, nil, (*walker).prediction)
	case []byte:
		w.data = append(w.data, v...)
	default:
		w.data, err = json.Marshal(v)
	}
	return err
}

// Decode undoes Encode.
func Decode(data []byte, into any) error { return (&walker{data: data, reading: true}).decode(into) }

func (w *walker) decode(into any) error {
	data := w.data
	switch v := into.(type) {
	case *schemas.Row:
		w.row(v)
	case *schemas.Prediction:
		w.prediction(v)
	case *[]schemas.Row:
		list(w, v, nil, (*walker).row)
	case *[]schemas.Prediction:
		list(w, v, nil, (*walker).prediction)
	case *[]byte:
		*v = slices.Clone(data)
		return nil
	default:
		return json.Unmarshal(data, v)
	}
	if w.overran || w.read != len(data) {
		return errors.New("it holds something else")
	}
	return nil
}

func (w *walker) source(s *schemas.Source) {
	w.integer(&s.RowIndex)
	nullable(w, &s.ID, &w.texts, (*walker).text)
	w.textMap(&s.Kept)
}

func (w *walker) row(r *schemas.Row) {
	w.source(&r.Source)
	w.text(&r.Text)
	w.text(&r.Context)
	w.text(&r.Label)
	w.text(&r.Fault)
	w.float(&r.Weight)
}

func (w *walker) prediction(p *schemas.Prediction) {
	w.text(&p.RunID)
	w.textMap(&p.Tags)
	w.source(&p.Source)
	w.text(&p.Status)
	nullable(w, &p.Reason, &w.texts, (*walker).text)
	nullable(w, &p.Text, &w.texts, (*walker).text)
	nullable(w, &p.Context, &w.texts, (*walker).text)
	nullable(w, &p.Label, &w.texts, (*walker).text)
	nullable(w, &p.Weight, &w.floats, (*walker).float)
	nullable(w, &p.Predicted, &w.texts, (*walker).text)
	nullable(w, &p.Confidence, &w.floats, (*walker).float)
	list(w, &p.Probabilities, &w.floats, (*walker).float)
	nullable(w, &p.Truncated, &w.flags, (*walker).flag)
	nullable(w, &p.Score, &w.floats, (*walker).float)
	list(w, &p.Labels, nil, (*walker).labelProbability)
}

func (w *walker) labelProbability(l *schemas.LabelProbability) {
	w.text(&l.Label)
	w.float(&l.Probability)
	w.flag(&l.Applies)
}
