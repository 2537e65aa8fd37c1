package dataset

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/schemas"
)

var sentiment = []string{"NEGATIVE", "POSITIVE"}

func read(input string, o Options, labels []string) (rows []schemas.Row, _ error) {
	d, splits, err := Open(context.Background(), input, o)
	if err != nil {
		return nil, err
	}
	if err := d.setLabels(Labels{Names: labels}); err != nil {
		return nil, err
	}
	for _, split := range splits {
		for row, err := range d.Rows(context.Background(), split) {
			if err != nil {
				return nil, err
			}
			row.LabelValue = ""
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func readText(t *testing.T, name, content string, o Options) ([]schemas.Row, error) {
	t.Helper()
	return read(filepath.Join(fixture.Write(t, map[string]string{name: content}), name), o, sentiment)
}

// brief writes rows as text=label, or !fault.
func brief(rows []schemas.Row) string {
	var parts []string
	for _, r := range rows {
		if r.Fault != "" {
			parts = append(parts, "!"+r.Fault)
		} else {
			parts = append(parts, strings.TrimPrefix(r.Context+">", ">")+r.Text+"="+r.Label)
		}
	}
	return strings.Join(parts, " | ")
}

func gzipped(s string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	fmt.Fprint(w, s)
	_ = w.Close()
	return b.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "text,label\n\"good, \"\"really\"\" good\",1\ncafé; bad,0\n"
	const tabs = "text\tlabel\ngood, \"really\" good\t1\ncafé; bad\t0\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(tabs)
	for name, content := range map[string]string{
		"clean.csv":      clean,
		"a [1].csv":      clean,
		"bom-crlf.csv":   "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"mac.csv":        strings.ReplaceAll(clean, "\n", "\r"),
		"zipped.csv.gz":  gzipped(clean),
		"no-extension":   clean,
		"packed.csv.zst": zstandard(clean),
		"array.txt":      `[{"text":"good, \"really\" good","label":"1,0"},{"text":"café; bad","label":0.0}]`,
		"title.csv":      "Review,\nExported on Monday\n\n" + clean + "\n,\n",
		"semicolons.csv": "sep=;\n Text ;LABEL;;\n\"good, \"\"really\"\" good\";Positive;;\n\"café; bad\"; negative",
		"pandas.csv":     ",remark,label\n0,\"good, \"\"really\"\" good\",1.0\n1,\"café; bad\",0.0\n",
		"tabs.csv":       tabs,
		"glue.tsv":       tabs,
		"quoted.tsv":     "text\tlabel\n\"good, \"\"really\"\" good\"\tTRUE\ncafé; bad\tfalse\n",
		"excel.txt":      utf16,
		"lines.jsonl":    `{"text":"good, \"really\" good","label":1}` + "\n\n" + `{"label":"negative","text":"caf\u00e9; bad"}`,
		"array.json":     "[\n {\"text\": \"good, \\\"really\\\" good\",\n \"label\": true},\n {\"text\": \"café; bad\", \"label\": 0}\n]\n",
	} {
		o := Options{}
		if name == "pandas.csv" {
			o.TextColumn = "Remark"
		}
		rows, err := readText(t, name, content, o)
		if want := `good, "really" good=POSITIVE | café; bad=NEGATIVE`; brief(rows) != want || err != nil {
			t.Errorf("%s: got %s, %v", name, brief(rows), err)
		}
	}
}

func TestEveryRowIsAccountedFor(t *testing.T) {
	huge := strings.Repeat("x", maxRow+1)
	for _, test := range []struct {
		name, content string
		o             Options
		want          string
	}{
		{"a.csv", "text,label\n\"open,1\nnext,0\n\"two\nlines\",1\n", Options{}, "\"open=POSITIVE | next=NEGATIVE | two\nlines=POSITIVE"},
		{"a.csv", "text,label\na,b,1\nshort\n,1\nx,-1\ny,-\n", Options{}, "!line 2 has 3 fields, not 2 | !line 3 has 1 fields, not 2 | =POSITIVE | x= | y="},
		{"a.csv", "text,label\n" + huge + ",1\nok,0\n", Options{}, "!" + tooLong + " | ok=NEGATIVE"},
		{"a.csv", "text\none, two, three\n\"four, five\"\n", Options{}, "one, two, three= | four, five="},
		{"a.csv", "text\ncaf\xe9\nok\n", Options{}, "!" + notUTF8 + " | ok="},
		{"a.csv", "text\ncaf\xe9\x85\n", Options{Encoding: "windows-1252"}, "café…="},
		{"a.csv", "1,a good film\n0,bad\n", Options{NoHeader: true, TextColumn: "2", LabelColumn: "1"}, "a good film=POSITIVE | bad=NEGATIVE"},
		{"a.csv", "remark,kind\nthe first one,post\nthe second one,comment\nthe third one,post\n", Options{}, "the first one= | the second one= | the third one="},
		{"a.csv", ",feedback,channel\n0,I love this thing,mail\n1,it broke at once,review\n", Options{}, "I love this thing= | it broke at once="},
		{"a.txt", "feedback;label\na good film;1\n", Options{}, "a good film=POSITIVE"},
		{"a.jsonl", `{"review":{"text":"a good film","label":1}}` + "\n" + `{"review":{"text":["a"]}}`, Options{}, `a good film=POSITIVE | !its field "review.text" is a list, not a text`},
		{"part-00000-ab-c000.csv", "text,n\n\"a, \\\\\",1\n", Options{}, `a, \=`},
		{"a.csv", "Survey\nn,remark\n1,this one is prose\n", Options{}, "this one is prose="},
		{"a.txt", "one\ngood, review\ntwo\nthree\n", Options{}, "one= | good, review= | two= | three="},
		{"a.csv", "n,remark\n1,this one is prose\n", Options{}, "this one is prose="},
		{"a.csv", "text,label\na,-1\nb,1\nc,x\n", Options{LabelMap: map[string]string{"-1": "negative", "X": "-"}}, "a=NEGATIVE | b=POSITIVE | c="},
		{"a.csv", "text,label\na,neutral\n", Options{NoLabels: true}, "a="},
		{"a.tsv", "premise\thypothesis\np\th\n", Options{}, "p>h="},
		{"a.tsv", "text\tn\n\"a\t1\nsaid \"b\" and\t2\nc\"\t3\nd \"e\t4\n", Options{}, `"a= | said "b" and= | c"= | d "e=`},
		{"a.tsv", "text\tn\n\"a\"\t1\n", Options{Quotes: "none"}, `"a"=`},
		{"a.txt", "one, two\n\n\"three\"\n", Options{}, `one, two= | = | "three"=`},
		{"a.jsonl", "{\"text\":\"a\"}\n{\"text\":\n[1]\n{\"text\":null}\n{}\n", Options{}, "a= | !line 2 is not a JSON object | !line 3 is not a JSON object | = | ="},
		{"a.jsonl", `{"a":{"b":"deep"},"c":[1]}`, Options{TextColumn: "a.b"}, "deep="},
	} {
		if rows, err := readText(t, test.name, test.content, test.o); brief(rows) != test.want || err != nil {
			t.Errorf("%.60q:\ngot  %.200s, %v\nwant %s", test.content, brief(rows), err, test.want)
		}
	}
}

func TestMistakesNameTheirCure(t *testing.T) {
	for _, test := range []struct {
		name, content string
		o             Options
		want          []string
	}{
		{"a.csv", "text,label\na,1\n", Options{TextColumn: "body"}, []string{`no column "body"`, `"text", "label"`}},
		{"a.csv", "text,label\na,1\n", Options{Keep: []string{"x"}}, []string{"--keep"}},
		{"a.csv", "text,sentence\na,b\n", Options{}, []string{"--text-column", `"text", "sentence"`}},
		{"a.csv", "text,text\na,b\n", Options{TextColumn: "text"}, []string{"2 columns called"}},
		{"a.csv", "1,a very good film\n0,a very bad film\n", Options{}, []string{"--no-header"}},
		{"a.csv", "text,label\na,pos\nb,2\nc,neg\n", Options{}, []string{`"2", "neg", "pos"`, `"NEGATIVE", "POSITIVE"`, "--label-map"}},
		{"a.csv", "text,label\na,1\n", Options{LabelMap: map[string]string{"1": "good"}}, []string{`"good"`, "POSITIVE"}},
		{"a.csv", "text\na\n", Options{Encoding: "klingon", Format: "xml"}, []string{"--encoding", "--input-format"}},
		{"a.txt", "1\ta good film\n0\ta bad film\n", Options{}, []string{"--input-format csv or lines"}},
		{"a.csv", "text,sentiment,category\na,1,b\n", Options{}, []string{"--label-column", `"sentiment", "category"`}},
		{"a.csv", "text\na\n", Options{Sheet: "x"}, []string{"not a workbook"}},
		{"a.csv", "I love this thing,tweet,1\nit broke at once,mail,0\n", Options{}, []string{"--no-header"}},
		{"a.csv", "Great product,positive\nit works well for me,positive\n", Options{}, []string{"--no-header"}},
		{"a.json", `{"data":[{"text":"a good film is here"}]}`, Options{}, []string{`"data" is a list`}},
		{"a.tsv", "text\tlabel\n\"open\t1\nplain\t0\nshut\"\t1\n", Options{}, []string{"line 2", "--quotes doubled or none"}},
		{"a.csv", "text,n\n" + strings.Repeat("a,1\n", headBytes/4) + `"say \"hi\" now",1`, Options{}, []string{"--quotes backslash"}},
		{"a.avro", "Obj\x01\x04", Options{}, []string{"Avro", "Parquet"}},
		{"a.csv", "", Options{}, []string{"is empty"}},
		{"a.csv", "t\x00e\x00x\x00t\x00", Options{}, []string{"utf-16le"}},
		{"a.csv.gz", gzipped("text\n" + strings.Repeat("a b\n", 1<<17))[:400], Options{}, []string{"a.csv.gz", "cut short"}},
		{"a.json", `[{"text":"a"},{"text"`, Options{}, []string{"not JSON"}},
		{"a.parquet", "PAR1\x15 and no more", Options{}, []string{"damaged"}},
		{"a.arrow", "ARROW1 and no more than this", Options{}, []string{"damaged"}},
	} {
		_, err := readText(t, test.name, test.content, test.o)
		fixture.Invalid(t, err, test.want...)
	}
	_, err := read(filepath.Join(t.TempDir(), "nowhere", "a.csv"), Options{}, nil)
	fixture.Invalid(t, err, "there is no file at")
}

func TestFoldersAndGlobs(t *testing.T) {
	folder := fixture.Write(t, map[string]string{
		"b.csv": "label,text\n1,b\n", "a.json": `{"text":"a","label":0}`, "day=2/c.csv": "text,label\nc,\n", "empty.csv": "",
		"_SUCCESS": "x", ".b.csv.crc": "x", "README.md": "x", "LICENSE": "x", "dataset_info.json": "{}",
	})
	fixture.Must(t, os.CopyFS(filepath.Join(folder, "out"), os.DirFS(fixture.Path("testdata/released/820e5e9/out/audit"))))
	for input, want := range map[string]string{"": "a=NEGATIVE | b=POSITIVE | c=", "*.csv": "b=POSITIVE", "**/[bc].csv": "b=POSITIVE | c="} {
		if rows, err := read(filepath.Join(folder, input), Options{}, sentiment); brief(rows) != want || err != nil {
			t.Errorf("%q: got %s, %v", input, brief(rows), err)
		}
	}
	fixture.Must(t, os.WriteFile(filepath.Join(folder, "z.csv"), []byte("text\nz\n"), 0o644))
	_, err := read(folder, Options{}, sentiment)
	fixture.Invalid(t, err, "z.csv", `no column "label"`)
}

func TestWhatPyarrowWrote(t *testing.T) {
	files, _ := filepath.Glob(fixture.Path("testdata/columnar/*"))
	if len(files) < 7 {
		t.Fatal("fixtures are missing")
	}
	want := []schemas.Row{
		{Text: "good “film”", Label: "POSITIVE", Source: schemas.Source{ID: new("9223372036854775809"), Kept: map[string]string{
			"source": "web", "meta.stars": "4.5", "day": "2024-02-29", "at": "2024-02-29T12:30:00.5Z", "price": "-12.50",
		}}},
		{Source: schemas.Source{RowIndex: 1, ID: new("2"), Kept: map[string]string{"source": "web"}}},
		{Text: "bad\nfilm", Label: "NEGATIVE", Source: schemas.Source{RowIndex: 2, Kept: map[string]string{"source": "mail", "meta.stars": "1"}}},
	}
	for _, file := range files {
		got, err := read(file, Options{IDColumn: "id", Keep: []string{"source", "meta.stars", "day", "at", "price"}}, sentiment)
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", filepath.Base(file), err, diff)
		}
	}
}

func TestWhateverEncodingCSVWritesComesBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	fixture.Property(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.StringOf(rapid.SampledFrom([]rune("aé ,;\t|\"\n"))), 1, 8).Draw(t, "texts")
		var b bytes.Buffer
		w := csv.NewWriter(&b)
		w.Comma = rapid.SampledFrom([]rune(",;\t")).Draw(t, "delimiter")
		records, want := [][]string{{"text", "label"}}, []schemas.Row{}
		for i, text := range texts {
			records = append(records, []string{text, "1"})
			want = append(want, schemas.Row{Source: schemas.Source{RowIndex: int64(i)}, Text: text, Label: "POSITIVE"})
		}
		if w.WriteAll(records) != nil || os.WriteFile(path, b.Bytes(), 0o644) != nil {
			t.Fatal("cannot write")
		}
		got, err := read(path, Options{}, sentiment)
		if err != nil && w.Comma == '\t' && strings.Contains(err.Error(), "--quotes doubled") { // it may ask, but never guess wrongly
			got, err = read(path, Options{Quotes: "doubled"}, sentiment)
		}
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			t.Fatalf("%q: %v\n%s", b.String(), err, diff)
		}
	})
}

func TestPublicDatasetsReadAsInPython(t *testing.T) {
	for _, set := range fixture.Lines[struct {
		Path, Texts string
		Options     Options
		Rows        int
	}](t, fixture.Path("testdata/real/datasets.jsonl"))[1:] {
		rows, err := read(fixture.Data(t, set.Path), set.Options, nil)
		digest := sha256.New()
		for _, r := range rows {
			fmt.Fprintf(digest, "%s\t%s\n", r.Context, r.Text)
		}
		if got := fmt.Sprintf("%x", digest.Sum(nil)[:8]); err != nil || len(rows) != set.Rows || got != set.Texts {
			t.Errorf("%s: %d rows with the digest %s, want %d with %s; %v", set.Path, len(rows), got, set.Rows, set.Texts, err)
		}
	}
}

func TestOnlyWhatDrivelWroteIsLeftOutOfAnInput(t *testing.T) {
	folder := fixture.Write(t, map[string]string{"a.csv": "text\na\n", "out/audit.json": `[{"text":"b"}]`, "out/findings/c.csv": "text\nc\n"})
	fixture.Must(t, os.CopyFS(filepath.Join(folder, "out/predict"), os.DirFS(fixture.Path("testdata/released/820e5e9/out/audit/predict"))))
	if rows, err := read(folder, Options{}, sentiment); brief(rows) != "a= | b= | c=" || err != nil {
		t.Errorf("got %s, %v", brief(rows), err)
	}
	fixture.Must(t, os.WriteFile(filepath.Join(folder, "out/predict/d.csv"), []byte("text\nd\n"), 0o644))
	_, err := read(folder, Options{}, sentiment)
	fixture.Invalid(t, err, "d.csv may hold rows")
}
