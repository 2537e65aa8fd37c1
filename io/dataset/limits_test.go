package dataset

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/fixture"
)

func TestPastALimit(t *testing.T) {
	var keys, workbook bytes.Buffer
	for i := range maxColumns {
		fmt.Fprintf(&keys, `,"%d":0`, i)
	}
	archive := zip.NewWriter(&workbook)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: maxWorkbook + 1})
	fixture.Must(t, errors.Join(err, archive.Close()))
	rows := strings.Repeat("a b\n", 1<<18)
	for _, test := range []struct{ name, content, want string }{
		{"a.csv.gz", gzipped("text\n") + strings.Repeat(gzipped(rows), 200), "200 times its size"},
		{"a.csv.zst", zstandard("text\n") + strings.Repeat(zstandard(rows), 200), "200 times its size"},
		{"a.parquet.zst", zstandard("PAR1\x15") + strings.Repeat(zstandard(rows), 200), "200 times its size"},
		{"a.csv", "text\n\"" + strings.Repeat("a b\n", maxRow) + "\"\n", "line 2 opens a quoted field"},
		{"a.txt", strings.Repeat("a", maxLine+headBytes+1), "a line of over 64 MiB"},
		{"a.csv", "text" + strings.Repeat(",a", maxColumns) + "\n", "over 10000 columns"},
		{"a.csv", "text" + strings.Repeat(",a", maxRow) + "\n", "its header is larger"},
		{"a.jsonl", `{"text":"a"` + keys.String() + "}", "over 10000 columns"},
		{"a.jsonl", strings.Repeat(`{"a":`, 100_000), "nested deeper"},
		{"a.xlsx", workbook.String(), "limit for a workbook"},
	} {
		_, err := readText(t, test.name, test.content, Options{})
		fixture.Invalid(t, err, test.want)
	}
	deep := func(n int) string {
		return `{"text":"[[[","a":` + strings.Repeat("[", n-1) + strings.Repeat("]", n-1) + "}\n"
	}
	if rows, err := readText(t, "a.jsonl", deep(maxNesting)+deep(maxNesting+1), Options{}); brief(rows) != "[[[= | !"+tooNested || err != nil {
		t.Errorf("got %s, %v", brief(rows), err)
	}
}

// Whatever a file holds, it gives rows or is refused as the user's mistake.
func FuzzText(f *testing.F) {
	for _, seed := range []string{
		"Title\n\ntext;label\n\"a\n\"\"b\";1,0\n", "text\tn\n\"a\\\"\t1\r", `{"text":"a","b":{"c":[1]}}` + "\n{", `[{"text":"a"},1]`, "\xff\xfet\x00\n\x00",
		`{"text":{"0":"a"},"label":{"0":NaN}}`, `{"columns":["text"],"data":[["a"]]}`, "__label__a b\n", "\"text\"\n\"1\" \"a\"\n",
		`{"data":{"text":"a"},"annotations":[{"result":[{"value":{"choices":["a"]}}]}],"messages":[{"role":"user"}],"answer":"reject","label":1}`,
	} {
		for format := range uint8(4) {
			f.Add([]byte(seed), format)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, choice uint8) {
		o := Options{Format: []string{"", "csv", "tsv", "jsonl"}[choice%4], NoHeader: choice&4 > 0}
		err := decodeText(bufio.NewReader(bytes.NewReader(data)), nil, o.Format, []string{"a", "part-0-a-c000.csv"}[choice>>3&1], o, func(s source) error {
			for r, err := range s.records([]int{len(s.columns()) - 1, -1}) {
				if err != nil {
					return err
				} else if r.fault == "" && len(r.cells) != 2 {
					t.Fatalf("got %q", r.cells)
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, fault.ErrInvalid) && !errors.Is(err, errNoRows) {
			t.Fatal(err)
		}
	})
}
