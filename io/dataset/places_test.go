package dataset

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/schemas"
)

func numberedLines(n int, format string) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintf(&all, format, i, i%2)
	}
	return all.String()
}

func inGroups(t *testing.T, rows, groupRows int) string {
	type review struct {
		Text string `parquet:"text"`
	}
	var all []review
	for i := range rows {
		all = append(all, review{fmt.Sprint("review ", i)})
	}
	var file bytes.Buffer
	fixture.Must(t, parquet.Write(&file, all, parquet.MaxRowsPerRowGroup(int64(groupRows))))
	return file.String()
}

func openOne(t *testing.T, name, content string) (*Dataset, Split) {
	d, splits, err := Open(t.Context(), fixture.Write(t, map[string]string{name: content}), Options{})
	fixture.Must(t, err)
	return d, splits[0]
}

func rowsFrom(t *testing.T, d *Dataset, split Split, place int64) (rows []schemas.Row) {
	for row, err := range d.RowsFrom(t.Context(), split, place) {
		fixture.Must(t, err)
		row.RowIndex = 0
		rows = append(rows, row)
	}
	return rows
}

func TestReadingFromARowsPlaceGivesTheRest(t *testing.T) {
	const n = earlyObjects + 200
	for name, content := range map[string]string{
		"a.jsonl":         numberedLines(n, "{\"text\": \"café %d\", \"label\": %d}\n\n"),
		"few.jsonl":       numberedLines(3, "{\"text\": \"café %d\", \"label\": %d}\n"),
		"one.jsonl":       `{"text": "a fine film"}`,
		"year=1999/a.csv": "Exported on Monday\r\n\r\ntext,label\r\n" + numberedLines(n, "\"two\r\nlines %d\",%d\r\n"),
		"stray.tsv":       "text\tlabel\n\"an odd mark\t1\n" + numberedLines(n, "row %d\t%d\n"),
		"marked.csv":      "\uFEFFtext,label\n" + numberedLines(n, "row %d,%d\n"),
		"mac.txt":         numberedLines(n, "line %d of %d\r"),
		"labelled.txt":    numberedLines(n, "__label__%[2]d line %[1]d\n"),
		"a.parquet":       inGroups(t, n, 500),
	} {
		d, split := openOne(t, name, content)
		all := rowsFrom(t, d, split, 0)
		for _, first := range []int{0, 1, 2, 499, 500, earlyObjects, n - 1} {
			if first >= len(all) {
				continue
			}
			if all[first].Place == 0 {
				t.Fatalf("%s: row %d has no place", name, first)
			}
			if diff := cmp.Diff(all[first:], rowsFrom(t, d, split, all[first].Place)); diff != "" {
				t.Errorf("%s, from row %d: %.600s", name, first, diff)
			}
		}
	}
}

func TestRowsThatOnlyAReaderFromTheStartReachesHaveNoPlace(t *testing.T) {
	const table = "text,label\ngood,1\nbad,0\n"
	for name, content := range map[string]string{
		"a.csv.gz": gzipped(table), "wide.csv": "\xff\xfe" + strings.Join(strings.Split(table, ""), "\x00") + "\x00", "fenced.csv": "```\n" + table + "```\n",
		"array.json": `[{"text": "good"}, {"text": "bad"}]`, "a.parquet": inGroups(t, seekRows+1, seekRows+1),
	} {
		d, split := openOne(t, name, content)
		if row := rowsFrom(t, d, split, 0)[1]; row.Place != 0 {
			t.Errorf("%s: %+v", name, row)
		}
	}
}

func TestAPlaceInAFileThatHasChangedIsRefused(t *testing.T) {
	d, split := openOne(t, "a.csv", "text,label\ngood,1\nbad,0\n")
	place := rowsFrom(t, d, split, 0)[1].Place
	fixture.Must(t, os.WriteFile(filepath.Join(d.Folder, "a.csv"), []byte("text,label\nbad,0\ngood,1\n"), 0o644))
	split.Version = "earlier" // a clock may be too coarse to show it
	for _, err := range d.RowsFrom(t.Context(), split, place) {
		fixture.Invalid(t, err, "changed")
	}
}
