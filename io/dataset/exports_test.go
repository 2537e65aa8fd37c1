package dataset

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"github.com/xuri/excelize/v2"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/schemas"
)

func zstandard(s string) string {
	packer, _ := zstd.NewWriter(nil)
	return string(packer.EncodeAll([]byte(s), nil))
}

func TestExportFolders(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"Spark, partitioned by label": {
			"_SUCCESS": "", "label=__HIVE_DEFAULT_PARTITION__/part-0.csv": "id,text\n9007199254740993,\"say \\\"hi\\\", c:\\\\\"\n",
			"label=neg%61tive/.part-0.csv.crc": "crc", "label=neg%61tive/part-0.csv": "id,text\n", "label=neg%61tive/part-1.csv": "id,text\n2,b\n",
			"label=neg%61tive/part-2.csv": "",
		},
		"JSON, which leaves out nulls": {
			"part-0.json.zst": zstandard(`{"id":9007199254740993,"text":"say \"hi\", c:\\"}`), "part-1.json.gz": gzipped(""),
			"part-2.json": `{"id":2,"text":"b","label":0}`, "part-3.json": "[]",
		},
		"BigQuery, with no extensions": {
			"000000000000": gzipped("id,text,label\n9007199254740993,\"say \"\"hi\"\", c:\\\",\n"), "000000000001": "id,text,label\n", "000000000002": "id,text,label\n2,b,false\n",
		},
	} {
		rows, err := read(fixture.Write(t, files), Options{IDColumn: "id"}, sentiment)
		if brief(rows) != `say "hi", c:\= | b=NEGATIVE` || err != nil || *rows[0].ID != "9007199254740993" {
			t.Errorf("%s: got %s, %v", name, brief(rows), err)
		}
	}
	_, err := read(fixture.Write(t, map[string]string{"a.csv": "text\na\n", "b.csv": "text,label\nb,1\n"}), Options{}, sentiment)
	fixture.Invalid(t, err, "a.csv", `no column "label"`)
}

func TestWhatOpenpyxlWrote(t *testing.T) {
	got, err := read(fixture.Path("testdata/reviews.xlsx"), Options{IDColumn: "id", Keep: []string{"day"}}, sentiment)
	if diff := cmp.Diff([]schemas.Row{
		{Text: "good “film”", Label: "POSITIVE", Source: schemas.Source{ID: new("123456789012345"), Kept: map[string]string{"day": "2024-02-29"}}},
		{Text: "bad\nfilm", Label: "NEGATIVE", Source: schemas.Source{RowIndex: 1, ID: new("2")}},
		{Text: "unlabelled", Source: schemas.Source{RowIndex: 2, ID: new("007")}},
	}, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func TestChoosingASheet(t *testing.T) {
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "a.xlsx")
	for _, sheet := range []string{"Train", "Test"} {
		_, err := book.NewSheet(sheet)
		fixture.Must(t, errors.Join(err, book.SetSheetCol(sheet, "A1", &[]string{"text", sheet})))
	}
	fixture.Must(t, book.SaveAs(path))
	for sheet, phrase := range map[string]string{"": "more than one", "Dev": `no sheet "Dev"`} {
		_, err := read(path, Options{Sheet: sheet}, nil)
		fixture.Invalid(t, err, phrase, "--sheet", `"Train", "Test"`)
	}
	for want, o := range map[string]Options{"Test=": {Sheet: "test"}, "text= | Train=": {Sheet: "Train", NoHeader: true}} {
		if rows, err := read(path, o, nil); brief(rows) != want || err != nil {
			t.Errorf("got %s, %v", brief(rows), err)
		}
	}
}

func TestEveryParquetEncodingReadsAsInPyarrow(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(fixture.Data(t, "formats/parquet-testing"), "*.parquet"))
	if len(files) != 10 {
		t.Fatalf("there are %d files", len(files))
	}
	for _, file := range files {
		var columns map[string][]string
		fixture.Must(t, json.Unmarshal(fixture.Python(t, "read_columns.py", file), &columns))
		if len(columns) == 0 {
			t.Errorf("%s has no column to compare", file)
		}
		for name, want := range columns {
			rows, err := read(file, Options{TextColumn: name, NoLabels: true}, nil)
			var got []string
			for _, r := range rows {
				got = append(got, r.Text)
			}
			if !cmp.Equal(want, got) || err != nil {
				t.Errorf("%s, %s: %d rows of %d, %v", filepath.Base(file), name, len(got), len(want), err)
			}
		}
	}
}
