// Package packed turns values into bytes, for Beam's coders and for the checksummed, compressed blocks that a run commits.
// Rows and predictions, of which there may be billions, are binary. All else is JSON.
package packed

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/klauspost/compress/s2"

	"github.com/drivel-go/drivel/schemas"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Pack gives the block of a value.
func Pack(value any) ([]byte, error) {
	w := newWalker()
	defer w.release()
	if err := w.encode(value); err != nil {
		return nil, err
	}
	block := s2.Encode(nil, w.data) //nolint:staticcheck // its successor takes only blocks of up to 8 MiB
	return binary.LittleEndian.AppendUint32(block, crc32.Checksum(block, castagnoli)), nil
}

// Check is an error if a block is not as Pack gave it.
func Check(block []byte) error {
	end := len(block) - crc32.Size
	if end <= 0 || crc32.Checksum(block[:end], castagnoli) != binary.LittleEndian.Uint32(block[end:]) {
		return errors.New("its checksum is wrong")
	}
	return nil
}

// Unpack takes a pointer to the type that was packed.
func Unpack(block []byte, into any) (err error) {
	if err := Check(block); err != nil {
		return err
	}
	w := newWalker()
	defer w.release()
	if w.data, err = s2.Decode(w.data[:cap(w.data)], block[:len(block)-crc32.Size]); err != nil {
		return err
	}
	return Decode(w.data, into)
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
		list(w, &v, (*walker).row)
	case []schemas.Prediction:
		list(w, &v, (*walker).prediction)
	case []byte:
		w.data = append(w.data, v...)
	default:
		w.data, err = json.Marshal(v)
	}
	return err
}

// Decode undoes Encode.
func Decode(data []byte, into any) error {
	w := &walker{data: data, reading: true}
	switch v := into.(type) {
	case *schemas.Row:
		w.row(v)
	case *schemas.Prediction:
		w.prediction(v)
	case *[]schemas.Row:
		list(w, v, (*walker).row)
	case *[]schemas.Prediction:
		list(w, v, (*walker).prediction)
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
	nullable(w, &s.ID, (*walker).text)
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
	nullable(w, &p.Reason, (*walker).text)
	nullable(w, &p.Text, (*walker).text)
	nullable(w, &p.Context, (*walker).text)
	nullable(w, &p.Label, (*walker).text)
	nullable(w, &p.Weight, (*walker).float)
	nullable(w, &p.Predicted, (*walker).text)
	nullable(w, &p.Confidence, (*walker).float)
	list(w, &p.Probabilities, (*walker).float)
	nullable(w, &p.Truncated, (*walker).flag)
	nullable(w, &p.Score, (*walker).float)
	list(w, &p.Labels, (*walker).labelProbability)
}

func (w *walker) labelProbability(l *schemas.LabelProbability) {
	w.text(&l.Label)
	w.float(&l.Probability)
	w.flag(&l.Applies)
}
