package dataset

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/fixture/emulator"
	"github.com/drivel-go/drivel/internal/store"
	"github.com/drivel-go/drivel/schemas"
)

func TestTheSplitsOfADividedFileHaveEachRowOnce(t *testing.T) {
	fixture.Property(t, func(r *rapid.T) {
		format := rapid.SampledFrom([][2]string{{"a.txt", "%s"}, {"a.jsonl", `{"text": "%s"}`}, {"b.txt", "__label__x %s"}}).Draw(r, "format")
		ending := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(r, "ending")
		lines := []string{rapid.SampledFrom([]string{"", "\ufeff"}).Draw(r, "mark") + fmt.Sprintf(format[1], "first")}
		for _, text := range rapid.SliceOfN(rapid.StringMatching(`[aé ]{0,40}`), 1, 30).Draw(r, "texts") {
			lines = append(lines, fmt.Sprintf(format[1], text))
		}
		content := strings.Join(lines, ending) + strings.Repeat(ending, rapid.IntRange(0, 2).Draw(r, "endings"))
		d, whole := openOne(t, format[0], content)
		size := rapid.Int64Range(1, whole.Size/2).Draw(r, "size")
		splits, err := d.Divide(t.Context(), []Split{whole}, size)
		if err != nil || int64(len(splits)) != whole.Size/size {
			r.Fatalf("%d splits: %v", len(splits), err)
		}
		var got []schemas.Row
		for _, split := range splits {
			rows := rowsFrom(t, d, split, 0)
			if last := len(rows) - 1; last >= 0 && !cmp.Equal(rowsFrom(t, d, split, rows[last].Place), rows[last:]) {
				r.Fatalf("from its last row's place, %+v has other rows", split)
			}
			got = append(got, rows...)
		}
		if diff := cmp.Diff(rowsFrom(t, d, whole, 0), got); diff != "" {
			r.Fatal(diff)
		}
	})
}

func TestOnlyFilesOfLinesAreDivided(t *testing.T) {
	for name, content := range map[string]string{
		"a.csv":     "text,label\n" + numberedLines(50, "\"two\nlines %d\",%d\n"),
		"a.json":    "[" + numberedLines(50, "{\"text\": \"a %d %d\"},\n") + `{"text": "last"}]`,
		"a.parquet": inGroups(t, 50, 10),
		"wide.txt":  "\xff\xfe" + strings.Repeat("a\x00\n\x00", 50),
	} {
		d, whole := openOne(t, name, content)
		if splits, err := d.Divide(t.Context(), []Split{whole}, 20); len(splits) != 1 {
			t.Errorf("%s has %d splits: %v", name, len(splits), err)
		}
	}
}

func TestABadLineOfADividedFileIsNamedByItsByte(t *testing.T) {
	good := strings.Repeat("{\"text\": \"a\"}\n", 10)
	d, whole := openOne(t, "a.jsonl", good+"{oops\n")
	splits, err := d.Divide(t.Context(), []Split{whole}, 50)
	fixture.Must(t, err)
	rows := rowsFrom(t, d, splits[len(splits)-1], 0)
	if got, want := rows[len(rows)-1].Fault, fmt.Sprintf("the line at byte %d is not a JSON object", len(good)+1); got != want {
		t.Errorf("got %q", got)
	}
}

func TestOnlySomeOfManyFilesAreOpened(t *testing.T) {
	const n = 3000
	var opened atomic.Int64
	location := emulator.S3(t, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodHead {
			opened.Add(1)
		}
		return false
	})
	folder, err := store.At(location)
	fixture.Must(t, err)
	// The odd ones out lie where no evenly spaced file does.
	odd := map[int]string{1502: "", 1503: "\n", 2504: strings.Repeat(" ", 90), 2505: "text,label\nreview 2505,1\n"}
	for i := range n {
		content, isOdd := odd[i]
		if !isOdd {
			content = fmt.Sprintf("text\nreview %d\n", i)
		}
		fixture.Must(t, folder.Create(t.Context(), fmt.Sprintf("%04d.csv", i), fixture.Holding(content)))
	}
	d, splits, err := Open(t.Context(), location, Options{})
	if err != nil || opened.Load() > mostOpened+1 || len(splits) != n-2 {
		t.Fatalf("%d files were opened for %d splits: %v", opened.Load(), len(splits), err)
	}
	var texts []string
	for row, failure := range d.All(t.Context(), splits[2501:2505]) {
		if err = failure; err == nil {
			texts = append(texts, row.Text)
		}
	}
	fixture.Invalid(t, err, "2505.csv", "--label-column label, or --no-labels")
	if !slices.Equal(texts, []string{"review 2503"}) {
		t.Errorf("got %q", texts)
	}
}
