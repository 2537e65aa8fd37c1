package dataset

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/schemas"
)

// A reading is some files, read as a job reads them, and what must come of that.
type reading struct {
	files  map[string]string
	o      Options
	labels []string
	// scheme, if set, stands in for labels.
	scheme *Labels
	// rows are as brief writes them. warning and refusal are phrases, and a reading with neither must raise none.
	rows, warning, refusal string
}

func one(name, content string) map[string]string { return map[string]string{name: content} }

func (r reading) check(t *testing.T) {
	t.Helper()
	if r.labels == nil {
		r.labels = sentiment
	}
	if r.scheme == nil {
		r.scheme = &Labels{Names: r.labels}
	}
	ctx := progress.CollectWarnings(t.Context())
	rows, err := func() (rows []schemas.Row, _ error) {
		d, splits, err := OpenFor(ctx, fixture.Write(t, r.files), r.o, func() (Labels, error) { return *r.scheme, nil })
		if err != nil {
			return nil, err
		}
		var values []string
		for row, err := range d.All(ctx, splits) {
			if err != nil {
				return nil, err
			}
			rows = append(rows, row)
			values = append(values, row.LabelValue)
		}
		return rows, d.CheckLabels(values)
	}()
	if r.refusal != "" {
		fixture.Invalid(t, err, strings.Split(r.refusal, "…")...)
		return
	}
	fixture.Must(t, err)
	if got := brief(rows); !strings.HasSuffix(got, r.rows) || got != r.rows && len(rows) < 100 {
		t.Errorf("got %.300q, want %q", got, r.rows)
	}
	warnings := strings.Join(progress.Warnings(ctx), "\n")
	for phrase := range strings.SplitSeq(r.warning, "…") {
		if !strings.Contains(warnings, phrase) || r.warning == "" && warnings != "" {
			t.Errorf("the warnings are %q, want %q", warnings, r.warning)
		}
	}
}

func checkAll(t *testing.T, readings map[string]reading) {
	for name, r := range readings {
		t.Run(name, r.check)
	}
}

const twoRows = "Hot tea=POSITIVE | A late train=NEGATIVE"

func TestNumberedLabels(t *testing.T) {
	three := []string{"bad", "mixed", "good"}
	csv := func(labels ...string) map[string]string {
		return one("a.csv", "text,label\na,"+strings.Join(labels, "\na,"))
	}
	checkAll(t, map[string]reading{
		"signed":                     {files: csv("1", "-1", "0"), labels: three, refusal: "-1 may be a class…--label-map=-1=bad,0=mixed,1=good"},
		"signed, a file each":        {files: map[string]string{"a.csv": "text,label\na,-1", "b.csv": "text,label\na,0\na,1"}, labels: three, refusal: "-1 may be a class"},
		"signed, half mapped":        {files: csv("1", "-1", "0"), labels: three, o: Options{LabelMap: map[string]string{"-1": "bad"}}, refusal: "count from -1"},
		"signed, settled":            {files: csv("1", "-1", "0"), labels: three, o: Options{LabelMap: map[string]string{"-1": "-"}}, rows: "a=mixed | a= | a=bad"},
		"-1 beside them all":         {files: csv("-1", "0", "1", "2"), labels: three, rows: "a= | a=bad | a=mixed | a=good"},
		"-1 and 1":                   {files: csv("-1", "1"), refusal: "-1 may be a class…--label-map=-1=NEGATIVE,1=POSITIVE"},
		"only -1":                    {files: csv("-1", "-1"), rows: "a= | a="},
		"every index but 0":          {files: csv("1", "2"), labels: three, refusal: "count from 1…--label-map=1=bad,2=mixed,3=good…--label-map=0=bad,1=mixed"},
		"every index but 0, settled": {files: csv("1", "2"), labels: three, o: Options{LabelMap: map[string]string{"0": "bad", "1": "mixed"}}, rows: "a=mixed | a=good"},
		"only 1":                     {files: csv("1", "1"), rows: "a=POSITIVE | a=POSITIVE"},
		"only 1, of three":           {files: csv("1"), labels: three, rows: "a=mixed"},
		"from 1":                     {files: csv("2", "1"), refusal: "seem to count from 1…--label-map=1=NEGATIVE,2=POSITIVE"},
		"from 1, half mapped":        {files: csv("2", "1"), o: Options{LabelMap: map[string]string{"2": "POSITIVE"}}, refusal: "--label-map=1=NEGATIVE,2=POSITIVE"},
		"from 1, mapped":             {files: csv("2", "1"), o: Options{LabelMap: map[string]string{"1": "0", "2": "1"}}, rows: "a=POSITIVE | a=NEGATIVE"},
		"two merged":                 {files: csv("0", "1", "2"), o: Options{LabelMap: map[string]string{"2": "POSITIVE"}}, rows: "a=NEGATIVE | a=POSITIVE | a=POSITIVE"},
		"one merged away":            {files: csv("0", "1", "2"), labels: three, o: Options{LabelMap: map[string]string{"1": "bad"}}, rows: "a=bad | a=bad | a=good"},
		"the model's own":            {files: csv("1", "2"), labels: []string{"1", "2", "3"}, rows: "a=1 | a=2"},
	})
}

func TestLinesThatHoldTheirLabel(t *testing.T) {
	const numberFirst = "1 Hot tea\n0 A late train\n1 Hot tea\n0 A late train\n"
	checkAll(t, map[string]reading{
		"fastText":           {files: one("a.train", "__label__positive Hot tea\r\nA late __label__0 train\r\n"), rows: twoRows},
		"fastText, commas":   {files: one("a.txt", strings.Repeat("__label__1\tYes, hot\n", 5)), rows: "Yes, hot=POSITIVE" + strings.Repeat(" | Yes, hot=POSITIVE", 4)},
		"fastText, several":  {files: one("a.txt", "__label__positive __label__negative Tea\n"), refusal: "several labels…--no-labels"},
		"fastText, unread":   {files: one("a.txt", "__label__x __label__y Tea\n"), o: Options{NoLabels: true}, rows: "Tea="},
		"about fastText":     {files: one("a.txt", "Use __label__x here\nOne\nTwo\n"), rows: "Use __label__x here= | One= | Two="},
		"after @":            {files: one("a.txt", "Hot tea@positive\nA late train@negative\n"), refusal: "ends in what may be a label…--input-format lines"},
		"after @, read":      {files: one("a.txt", "Hot tea@positive\nA late train @negative\n"), o: Options{Format: "label-last"}, rows: twoRows},
		"after a bar":        {files: one("a.txt", "Hot tea | pos\nA late train | pos\n"), refusal: "ends in what may be a label"},
		"another's labels":   {files: one("a.txt", "a@ham\nb@spam\nc@ham\nd@ham\n"), refusal: "may be a label…label-last"},
		"first":              {files: one("a.txt", numberFirst), refusal: "starts with what may be a label…--input-format lines"},
		"first, read":        {files: one("a.txt", numberFirst), o: Options{Format: "label-first"}, rows: twoRows + " | " + twoRows},
		"first, by name":     {files: one("a.txt", "Positive: Hot tea\nNegative: A late train\n"), refusal: "starts with what may be a label"},
		"first, as prose":    {files: one("a.txt", "Positive vibes\nNegative reviews"), rows: "Positive vibes= | Negative reviews="},
		"first, kept":        {files: one("a.txt", "1 a\n0 b\n1 c\n0 d"), o: Options{Format: "lines"}, rows: "1 a= | 0 b= | 1 c= | 0 d="},
		"in brackets":        {files: one("a.txt", "Hot tea (positive)\nA late train (negative)"), refusal: "ends in what may be a label"},
		"in brackets, read":  {files: one("a.txt", "[positive] Hot tea\n[negative] A late train"), o: Options{Format: "label-first"}, rows: twoRows},
		"fastText, in a CSV": {files: one("a.csv", "text\n__label__x a"), refusal: "fastText label"},
		"a numbered list":    {files: one("a.txt", "1 egg\n2 pears\n3 figs\n4 nuts"), rows: "1 egg= | 2 pears= | 3 figs= | 4 nuts="},
		"mentions":           {files: one("a.txt", "Thanks @ann\nHello @bo\nNo @cy\nYes @di"), rows: "Thanks @ann= | Hello @bo= | No @cy= | Yes @di="},
		"a label's own word": {files: one("a.txt", "It was positive\nIt was negative"), rows: "It was positive= | It was negative="},
	})
}

func TestAFolderForEachClass(t *testing.T) {
	few := func(first, second string) map[string]string {
		return map[string]string{first + "/1.txt": "\uFEFFtext,label\r\n\r\nNo\r\n", first + "/2.txt": "", second + "/1.txt": "Yes\n", "README": "x", second + "/desktop.ini": "x"}
	}
	many := func(first, second string) map[string]string {
		files := map[string]string{}
		for i := range 60 {
			files[fmt.Sprint(first, "/", i, ".txt")] = "No\nnever"
			files[fmt.Sprint(second, "/", i, ".txt")] = "Yes\nalways"
		}
		return files
	}
	withPage := many("negative", "positive")
	withPage["positive/page.html"] = "<p>Yes</p>"
	withLinks := many("test/negative", "test/positive")
	withLinks["test/urls.txt"] = "https://example.org/a"
	const last, unsettled = "Yes\nalways=POSITIVE", "may be classes…--input-format folders…--input-format lines"
	month := strings.Repeat("Cheap and fast\n", 200)
	lines := map[string]string{"en/1.txt": "One\nTwo", "en/2.txt": "Three", "fr/1.txt": "Un"}
	checkAll(t, map[string]reading{
		"by name":         {files: many("negative", "positive"), rows: last},
		"in a split":      {files: many("test/Negative", "test/Positive"), rows: last},
		"mapped":          {files: many("bad", "good"), o: Options{LabelMap: map[string]string{"bad": "0", "good": "1"}}, rows: last},
		"a line each":     {files: map[string]string{"negative/1.txt": "A late train\n", "positive/1.txt": "Hot tea"}, rows: "A late train=NEGATIVE | Hot tea=POSITIVE"},
		"beside links":    {files: withLinks, rows: last},
		"with pages":      {files: withPage, refusal: "page.html may hold rows"},
		"few":             {files: few("negative", "positive"), refusal: unsettled},
		"numbered":        {files: few("0", "1"), o: Options{Format: "folders"}, rows: "text,label\n\nNo=NEGATIVE | =NEGATIVE | Yes=POSITIVE"},
		"other names":     {files: lines, refusal: unsettled},
		"settled":         {files: lines, o: Options{Format: "lines"}, rows: "One= | Two= | Three= | Un="},
		"lists by source": {files: map[string]string{"mail/jan.txt": month, "mail/feb.txt": month, "chat/jan.txt": month}, rows: "and fast="},
		"a few lists":     {files: map[string]string{"negative/jan.txt": month, "negative/feb.txt": month, "positive/jan.txt": month}, refusal: unsettled},
		"a list each":     {files: map[string]string{"negative/all.txt": "a\nb", "positive/all.txt": "c"}, refusal: unsettled},
	})
}

func TestWhatLabellingToolsExport(t *testing.T) {
	task := func(text string, choices ...string) string {
		var annotations []string
		for _, c := range choices {
			annotations = append(annotations, fmt.Sprintf(`{"was_cancelled":%v,"result":[{"from_name":"mood","value":{"choices":[%q]}}]}`, c == "skipped", c))
		}
		return fmt.Sprintf(`{"data":{"remark":%q},"annotations":[%s]}`, text, strings.Join(annotations, ", "))
	}
	checkAll(t, map[string]reading{
		"Prodigy": {
			files: one("a.jsonl", `{"text":"a","label":"POSITIVE","answer":"accept"}
{"text":"b","label":"POSITIVE","answer":"reject"}
{"text":"c","label":"NEGATIVE","answer":"ignore"}
{"text":"d","accept":["NEGATIVE"],"answer":"accept"}`),
			rows: "a=POSITIVE | b= | c= | d=NEGATIVE", warning: "rejected or ignored",
		},
		"another answer":   {files: one("a.jsonl", `{"text":"a","label":1,"answer":"reject"}`+"\n"+`{"text":"b","label":0,"answer":"yes"}`), rows: "a=POSITIVE | b=NEGATIVE"},
		"doccano":          {files: one("a.jsonl", `{"text":"a","label":["positive"]}`+"\n"+`{"text":"b","label":[]}`), rows: "a=POSITIVE | b="},
		"doccano, several": {files: one("a.jsonl", `{"text":"a","label":["positive","negative"]}`), refusal: "several labels"},
		"Label Studio": {
			files: one("a.json", "["+task("I like hot tea", "Positive", "skipped")+","+task("It is not done")+","+task("We are not sure", "Positive", "Negative")+"]"),
			rows:  "I like hot tea=POSITIVE | It is not done= | We are not sure=", warning: "disagree",
		},
		"chat": {
			files: one("a.jsonl", `{"messages":[{"role":"system","content":"Be brief and be kind"},{"role":"user","content":"Hot tea"}],"label":1}
{"messages":[{"role":"user","content":[{"type":"text","text":"A late train"}]}],"label":0}
{"messages":[{"role":"user","content":"a"},{"role":"user","content":"b"}]}`),
			rows: twoRows + " | !it has several messages from the user; name one with --text-column, as in messages.0.content",
		},
		"chat, by place": {
			files: one("a.jsonl", `{"conversations":[{"from":"human","value":"Hot tea"},{"from":"gpt","value":"positive"}]}`),
			o:     Options{TextColumn: "messages.0.content", LabelColumn: "messages.assistant"}, rows: "Hot tea=POSITIVE",
		},
	})
}

func TestWhatRAndPythonWrite(t *testing.T) {
	readings := map[string]reading{}
	for name, content := range map[string]string{
		"write.table.txt":  "\"text\" \"label\"\n\"1\" \"Hot tea\" \"positive\"\n\"2\" \"A late train\" 0\n",
		"no-row-names.txt": "\"text\" \"label\"\r\n\"Hot tea\" TRUE\r\n\"A late train\" FALSE\r\n",
		"named-rows.csv":   "\"text\",\"label\"\n\"a\",\"Hot tea\",1\n\"b\",\"A late train\",0\n",
		"unquoted.tsv":     "text\tlabel\n7\tHot tea\t1\n9\tA late train\t0\n",
		"columns.json":     `{"text":{"5":"Hot tea","2":"A late train"},"label":{"5":1,"2":0},"n":{"5":NaN,"2":null}}`,
		"named-index.json": "{\n \"text\": {\"x\": \"Hot tea\", \"y\": \"A late train\"},\n \"label\": {\"x\": 1, \"y\": 0}\n}",
		"index.json":       `{"0":{"text":"Hot tea","label":1},"1":{"text":"A late train","label":0}}`,
		"split.json":       `{"columns":["text","label"],"index":[0,1],"data":[["Hot tea",1],["A late train",0]]}`,
		"table.json":       `{"schema":{"fields":[]},"data":[{"index":0,"text":"Hot tea","label":1},{"index":1,"text":"A late train","label":0}]}`,
		"lists.json":       `{"text":["Hot tea","A late train"],"label":[1,0]}`,
		"nan.jsonl":        `{"text":"Hot tea","label":1,"n":NaN}` + "\n" + `{"n":[-Infinity,Infinity],"text":"A late train","label":0}`,
		"nan.json":         `[{"text":"Hot tea","label":1,"n":NaN},{"text":"A late train","label":0}]`,
	} {
		readings[name] = reading{files: one(name, content), rows: twoRows}
	}
	var cells []string
	for i := range 40_000 {
		cells = append(cells, fmt.Sprintf(`"%d":"The text of row %[1]d is here"`, i))
	}
	readings["longer than a row may be"] = reading{files: one("a.json", `{"text":{`+strings.Join(cells, ",")+"}}"), rows: "row 39999 is here="}
	readings["NaN as text"] = reading{files: one("a.jsonl", `{"text":"a \" NaN \\","label":NaN}`), rows: `a " NaN \=`}
	readings["R's own quotes"] = reading{files: one("a.txt", "\"text\"\n\"1\" \"say \\\"hi\\\"\"\n"), rows: `say "hi"=`}
	readings["unquoted commas"] = reading{files: one("a.csv", "text,label\nwell,yes,1\n"), rows: "!line 2 has 3 fields, not 2"}
	readings["a torn row of R's"] = reading{files: one("a.txt", "\"text\" \n\"1\" \"a\" \n\"2\" \"b\" c\n\"3\" \"d\"\n\"4\" \"e\""), rows: "a= | !line 3 has 3 fields, not 2 | d= | e="}
	readings["columns in other orders"] = reading{files: one("a.json", `{"text":{"0":"a","1":"b","2":"c"},"label":{"2":1,"0":0}}`), rows: "a=NEGATIVE | b= | c=POSITIVE"}
	readings["commas under a quoted header"] = reading{files: one("a.csv", "\"text\"\nwell, yes\noh, no"), rows: "well, yes= | oh, no="}
	readings["commas after an id"] = reading{files: one("a.csv", "id,text\n1,well, yes"), rows: "!line 2 has 3 fields, not 2"}
	readings["one nested row"] = reading{files: one("a.json", `{"review":{"text":"Hot tea","label":1}}`), rows: "Hot tea=POSITIVE"}
	checkAll(t, readings)
}

func TestALabelThatFirstAppearsLate(t *testing.T) {
	after := func(rows int, text, last string) map[string]string {
		return one("a.jsonl", strings.Repeat(`{"text":"`+text+`"}`+"\n", rows)+last)
	}
	checkAll(t, map[string]reading{
		"a usual name":     {files: after(1500, "a", `{"text":"b","label":1}`), rows: "a= | b=POSITIVE"},
		"named":            {files: after(1500, "a", `{"text":"b","mood":1}`), o: Options{LabelColumn: "mood"}, rows: "a= | b=POSITIVE"},
		"misspelt":         {files: after(1500, "a", `{"text":"b","mood":1}`), o: Options{LabelColumn: "moood"}, refusal: `no column "moood"`},
		"a doubtful name":  {files: after(1500, "a", `{"text":"b","category":"x"}`), refusal: "--label-column category"},
		"after the search": {files: after(lateBytes>>14+1, strings.Repeat("a", 1<<14), `{"text":"b","label":1}`), refusal: "--label-column label"},
	})
}

func TestSavedDatasets(t *testing.T) {
	data, err := os.ReadFile(fixture.Path("testdata/columnar/stream.arrow"))
	fixture.Must(t, err)
	const rows, state = "good “film”=POSITIVE | = | bad\nfilm=NEGATIVE", `{"_data_files":[{"filename":"data-00000-of-00001.arrow"}]}`
	shard := string(data)
	saved := map[string]string{
		"dataset_dict.json": "{}", "train/state.json": state, "train/data-00000-of-00001.arrow": shard, "test/state.json": state, "test/data-00000-of-00001.arrow": shard,
	}
	checkAll(t, map[string]reading{
		"with leftovers": {rows: rows, files: map[string]string{
			"state.json": state, "data-00000-of-00001.arrow": shard, "data-00000-of-00002.arrow": shard, "cache-0123456789abcdef.arrow": shard,
		}},
		"a shard missing":  {files: map[string]string{"state.json": state, "other.arrow": shard}, refusal: "which is missing"},
		"two saved splits": {files: saved, refusal: "several splits…--split test"},
		"one of them":      {files: saved, o: Options{Split: "test"}, rows: rows},
	})
}

func TestSplitsAreNotPooledUnasked(t *testing.T) {
	named := func(names ...string) map[string]string {
		files := map[string]string{}
		for i, name := range names {
			files[name] = fmt.Sprint("text\n", i)
		}
		return files
	}
	const mixed = "several splits…--split"
	shards := named("data/train-00000-of-00001.csv", "data/validation-00000-of-00001.csv")
	checkAll(t, map[string]reading{
		"two files":                  {files: named("train.csv", "test.csv"), refusal: mixed},
		"other spellings":            {files: named("Training_set.csv", "devSet.csv"), refusal: mixed},
		"in folders":                 {files: named("train/a.csv", "test/a.csv"), refusal: mixed},
		"as partitions":              {files: named("split=train/a.csv", "split=test/a.csv"), refusal: mixed},
		"beside any other":           {files: named("train.csv", "march.csv"), refusal: mixed},
		"as the Hub has them":        {files: shards, refusal: mixed},
		"chosen":                     {files: shards, o: Options{Split: "validation"}, rows: "1="},
		"pooled":                     {files: shards, o: Options{Split: "all"}, rows: "0= | 1="},
		"one that it lacks":          {files: shards, o: Options{Split: "test"}, refusal: `"train", "val"`},
		"in a folder named for both": {files: named("train_test_split/test.csv", "train_test_split/train.csv"), o: Options{Split: "test"}, rows: "0="},
		"under a common name":        {files: named("train/eval-1.csv", "test/eval-1.csv"), refusal: mixed},
		"glued":                      {files: named("mrtrain.csv", "mrtest.csv"), refusal: mixed},
		"glued, chosen":              {files: named("SSTTrain.csv", "SSTTest.csv"), o: Options{Split: "test"}, rows: "1="},
		"abbreviated":                {files: named("trn.csv", "tst.csv"), refusal: mixed},
		"by its own name":            {files: named("test_matched.csv", "test_mismatched.csv", "train.csv"), o: Options{Split: "test_matched"}, rows: "0="},
		"another partition":          {files: named("dept=dev/a.csv", "dept=training/a.csv"), rows: "0= | 1="},
		"shards of one":              {files: named("train-0.csv", "train-1.csv"), rows: "0= | 1="},
		"a word within a word":       {files: named("contest.csv", "latest.csv", "strain.csv"), rows: "0= | 1= | 2="},
		"tests, and more":            {files: named("more.csv", "test.csv"), rows: "0= | 1="},
	})
}

func TestAStrayFileMattersOnlyIfItMayHoldRows(t *testing.T) {
	beside := func(name, content string) map[string]string {
		return map[string]string{"a.csv": "text,label\nHot tea,1\nA late train,0\n", name: content}
	}
	const stray = "may hold rows too…glob"
	checkAll(t, map[string]reading{
		"a README":          {files: beside("README.md", strings.Repeat("These are our reviews.\n", 50)), rows: twoRows},
		"a note":            {files: beside("notes.txt", "Exported on Monday by the team\n"), rows: twoRows},
		"a script":          {files: beside("export.py", strings.Repeat("import this and that\n", 50)), rows: twoRows},
		"a picture":         {files: beside("chart.png", "\x89PNG\r\n\x1a\n\x00\x00"), rows: twoRows},
		"a renamed table":   {files: beside("b.export", "text,label\nCold tea,0\nA fine day,1\n"), refusal: stray},
		"lines of prose":    {files: beside("b.txt", strings.Repeat("The tea was cold\n", 20)), refusal: stray},
		"prose by any name": {files: beside("b.neg", strings.Repeat("The tea was cold\n", 20)), refusal: stray},
		"short texts":       {files: beside("b.txt", strings.Repeat("Cold tea\n", 150)), refusal: stray},
		"a licence":         {files: beside("LICENSE-CC-BY.txt", strings.Repeat("You may copy this.\n", 50)), rows: twoRows},
		"links":             {files: beside("urls.txt", strings.Repeat("https://example.org/a\n", 150)), rows: twoRows},
		"Kaggle's notes":    {files: beside("dataset-metadata.json", `{"title": "Reviews"}`), rows: twoRows},
		"augment's output":  {files: beside("b.csv", "text,label,rubbish,row_index\nCold tea,0,false,0\n"), refusal: "drivel augment wrote"},
		"an archive":        {files: beside("b.7z", "7z"), refusal: stray},
		"a user's findings": {files: beside("findings/b.csv", "text,label\nCold tea,0\n"), rows: twoRows + " | Cold tea=NEGATIVE"},
	})
}

func TestAFirstRowIsAHeaderOnlyIfItStandsApart(t *testing.T) {
	checkAll(t, map[string]reading{
		"above sentences":    {files: one("a.csv", "remark,kind\nThe tea was hot,x\nThe train was late,y\n"), o: Options{TextColumn: "remark", NoLabels: true}, rows: "The tea was hot= | The train was late="},
		"a row like them":    {files: one("a.csv", "Superb,good\nThe tea was hot,good\nThe train was late,bad\n"), refusal: "--no-header"},
		"by a number":        {files: one("a.csv", "1,The tea was hot\n0,The train was late\n"), o: Options{TextColumn: "1"}, refusal: "--no-header"},
		"numbered by pandas": {files: one("a.csv", "0,1\n1,The tea was hot\n"), o: Options{TextColumn: "1"}, rows: "The tea was hot="},
		"only labels":        {files: one("a.csv", "label\npositive\nnegative\n"), refusal: "--text-column"},
		"one column":         {files: one("a.csv", "Superb\nThe tea was hot\nThe train was late\n"), refusal: "--no-header"},
	})
}

func TestAFileThatChangesWhileItIsReadFails(t *testing.T) {
	content := strings.Repeat("A fine story\n", 50_000)
	for name, change := range map[string]func(path string) error{
		"cut":       func(path string) error { return os.Truncate(path, int64(len(content)/2)) },
		"grown":     func(path string) error { return os.WriteFile(path, []byte(content+"More\n"), 0o644) },
		"rewritten": func(path string) error { return os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)) },
		"removed":   os.Remove,
	} {
		path := filepath.Join(fixture.Write(t, one("a.txt", content)), "a.txt")
		d, splits, err := Open(t.Context(), path, Options{})
		fixture.Must(t, err)
		for row, failure := range d.All(t.Context(), splits) {
			if err = failure; row.RowIndex == 10 {
				fixture.Must(t, change(path))
			}
		}
		t.Run(name, func(t *testing.T) { fixture.Invalid(t, err, "a.txt: it changed") })
	}
}

func TestSlipsInSaving(t *testing.T) {
	book := excelize.NewFile()
	fixture.Must(t, errors.Join(
		book.SetSheetCol("Sheet1", "A1", &[]string{"text", "a", "b", "c"}), book.SetSheetCol("Sheet1", "B1", &[]string{"label", "positive"}),
		book.MergeCell("Sheet1", "B2", "B3"), book.SetCellFormula("Sheet1", "B4", "1-1"),
	))
	workbook, err := book.WriteToBuffer()
	fixture.Must(t, err)
	type listed struct {
		Text  string  `parquet:"text"`
		Label []int64 `parquet:"label,list"`
	}
	var lists bytes.Buffer
	fixture.Must(t, parquet.Write(&lists, []listed{{"a", []int64{1}}}))
	checkAll(t, map[string]reading{
		"labels in lists":         {files: one("a.parquet", lists.String()), rows: "a=POSITIVE"},
		"merged and uncalculated": {files: one("a.xlsx", workbook.String()), rows: "a=POSITIVE | b=POSITIVE | c=", warning: "no saved value"},
		"in a Markdown fence":     {files: one("a.csv", "```csv\r\ntext\r\na\r\n```\r\n"), rows: "a="},
		"the wrong encoding":      {files: one("a.txt", "café"), o: Options{Encoding: "latin1"}, refusal: "--encoding latin1 would garble"},
		"the right encoding":      {files: one("a.txt", "caf\xe9"), o: Options{Encoding: "latin1"}, rows: "café="},
		"a header over torn rows": {files: one("a.txt", "text,label\nwell, yes,1\nno,0"), refusal: "looks like a header…--input-format"},
	})
}
