package augment

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/cmd/drivel/internal/sheet"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/optional"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/schemas"
)

type trainingRows = iter.Seq2[schemas.TrainingRow, error]

// A trainingFile is where an augmented training set goes.
type trainingFile struct {
	ownership.File
	format string
}

func newTrainingFile(name string) (trainingFile, error) {
	format := strings.TrimPrefix(strings.ToLower(path.Ext(name)), ".")
	if columnsOf[format] == nil {
		return trainingFile{}, fault.Flag("output", "is %q; give a file that ends in .jsonl, .parquet, .arrow or .csv", name)
	}
	// Its columns mark it as drivel's.
	recognise := func(file *io.SectionReader) bool {
		found := columnsOf[format](file)
		return slices.Equal(found, trainingColumns) || slices.Equal(found, trainingColumns[1:])
	}
	return trainingFile{ownership.File{Location: name, Flag: "--output", Recognise: recognise}, format}, nil
}

func (f trainingFile) write(ctx context.Context, rows trainingRows) error {
	return f.Write(ctx, func(w io.Writer) error {
		switch f.format {
		case "jsonl":
			return writeJSONLines(w, rows)
		case "csv":
			return writeCSV(ctx, w, rows)
		}
		return table.Write(w, table.Format(f.format), func(yield func([]schemas.TrainingRow, error) bool) {
			var batch []schemas.TrainingRow
			for row, err := range rows {
				batch = append(batch, row)
				if err != nil || len(batch) == 2048 {
					if !yield(batch, err) {
						return
					}
					batch = nil
				}
			}
			yield(batch, nil)
		})
	})
}

func writeJSONLines(w io.Writer, rows trainingRows) error {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	for row, err := range rows {
		if err != nil {
			return err
		}
		if err := e.Encode(row); err != nil {
			return err
		}
	}
	return nil
}

func writeCSV(ctx context.Context, w io.Writer, rows trainingRows) error {
	out := csv.NewWriter(w)
	guarded := 0
	_ = out.Write(trainingColumns) // Error reports any failure
	for row, err := range rows {
		if err != nil {
			return err
		}
		label := optional.Value(row.Label)
		if !sheet.IsHarmless(label) {
			return fault.Flag("output", "is a CSV file, but a spreadsheet would run the label %q as a formula; give a .jsonl or .parquet file", label)
		}
		cells := []string{optional.Value(row.Context), row.Text}
		for i, cell := range cells {
			cells[i] = sheet.Text(cell)
			if cells[i] != cell {
				guarded++
			}
		}
		_ = out.Write(append(cells, label, fmt.Sprint(row.Rubbish), fmt.Sprint(row.RowIndex), optional.Value(row.Finding)))
	}
	out.Flush()
	if guarded > 0 {
		progress.Notef(ctx, "%s got a leading apostrophe, so that no spreadsheet runs a text as a formula. A .jsonl or .parquet file has the exact texts.", say.Count(guarded, "cell"))
	}
	return out.Error()
}
