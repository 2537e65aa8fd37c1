package table_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/schemas"
)

var run = schemas.Run{RunID: "r", Tags: map[string]string{"b": "2", "a": "1", "c": "3"}}

// Zeros, empty lists and nulls must all stay apart.
var rows = []schemas.Rubbish{
	{
		Run: run,
		Example: schemas.Example{
			Source: schemas.Source{RowIndex: 1 << 40, ID: new("x"), Kept: map[string]string{"k": "é"}}, Status: "ok", Text: new("=1+1 😀"),
		},
		Confidence: new(0.1), Edits: []schemas.Edit{{StartByte: 0, EndByte: 2, Original: "=1", Replacement: "up"}},
	},
	{Run: run, Example: schemas.Example{Status: "ok", Text: new("")}, Confidence: new(0.0), Capped: new(false), Edits: []schemas.Edit{}},
	{Run: run, Example: schemas.Example{Status: "error"}},
}

func encode[T any](t *testing.T, format table.Format, batches ...[]T) string {
	t.Helper()
	var b bytes.Buffer
	fixture.Must(t, table.Write(&b, format, func(yield func([]T, error) bool) {
		for _, batch := range batches {
			if !yield(batch, nil) {
				return
			}
		}
	}))
	return b.String()
}

func eachFormat(t *testing.T, test func(t *testing.T, format table.Format, folder string)) {
	t.Helper()
	for _, format := range []table.Format{table.Parquet, table.Arrow} {
		t.Run(string(format), func(t *testing.T) {
			test(t, format, fixture.Write(t, map[string]string{
				"t/part-00000." + string(format):     encode(t, format, rows[:1], nil, rows[1:2]),
				"t/part-00001." + string(format):     encode(t, format, rows[2:]),
				"empty/part-00000." + string(format): encode[schemas.Prediction](t, format),
			}))
		})
	}
}

func TestRoundTrip(t *testing.T) {
	eachFormat(t, func(t *testing.T, format table.Format, folder string) {
		var got []schemas.Rubbish
		for row, err := range table.Read[schemas.Rubbish](t.Context(), folder, "t") {
			fixture.Must(t, err)
			got = append(got, row)
		}
		if diff := cmp.Diff(rows, got, cmpopts.EquateEmpty()); diff != "" {
			t.Error(diff)
		}
		for range 5 {
			if first, second := encode(t, format, rows), encode(t, format, rows); first != second {
				t.Fatal("the same rows gave other bytes")
			}
		}
	})
}

func TestPyarrowAndDuckDBReadOurTables(t *testing.T) {
	eachFormat(t, func(t *testing.T, _ table.Format, folder string) {
		var got []map[string]any
		fixture.Must(t, json.Unmarshal(fixture.Python(t, "read_table.py", filepath.Join(folder, "t")), &got))
		type object = map[string]any
		edit := object{"start_byte": 0., "end_byte": 2., "original": "=1", "replacement": "up"}
		for i, want := range []object{
			{
				"run_id": "r", "tags": object{"a": "1", "b": "2", "c": "3"}, "row_index": float64(1 << 40), "id": "x",
				"kept": object{"k": "é"}, "text": "=1+1 😀", "confidence": 0.1, "edits": []any{edit},
			},
			{"id": nil, "kept": object{}, "text": "", "confidence": 0., "capped": false, "edits": []any{}},
			{"status": "error", "text": nil, "confidence": nil, "capped": nil, "edits": nil},
		} {
			for name, value := range want {
				if found, ok := got[i][name]; !ok || !cmp.Equal(value, found) {
					t.Errorf("row %d: %s is %#v, want %#v", i, name, found, value)
				}
			}
		}
		if out := fixture.Python(t, "read_table.py", filepath.Join(folder, "empty")); string(out) != "[]" {
			t.Errorf("an empty table reads as %s", out)
		}
	})
}
