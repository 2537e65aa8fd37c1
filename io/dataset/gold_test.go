package dataset

import (
	"bytes"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/labels"
)

func goldCSV(values ...string) map[string]string {
	return one("a.csv", "text,label\na,\""+strings.Join(values, "\"\na,\"")+"\"")
}

// goldArrow takes its labels in JSON.
func goldArrow(t *testing.T, kind arrow.DataType, feature string, values ...string) map[string]string {
	t.Helper()
	metadata := arrow.MetadataFrom(map[string]string{featuresKey: `{"info": {"features": {"label": ` + feature + `}}}`})
	schema := arrow.NewSchema([]arrow.Field{{Name: "text", Type: arrow.BinaryTypes.String}, {Name: "label", Type: kind, Nullable: true}}, &metadata)
	start := `{"text": "a", "label": `
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader("["+start+strings.Join(values, "}, "+start)+"}]"))
	fixture.Must(t, err)
	var file bytes.Buffer
	w := ipc.NewWriter(&file, ipc.WithSchema(schema))
	fixture.Must(t, w.Write(batch))
	fixture.Must(t, w.Close())
	return one("a.arrow", file.String())
}

// renamed is a model whose own classes have been given names.
func renamed(own, names string) *Labels {
	s := &Labels{Names: strings.Fields(names)}
	for i, class := range strings.Fields(own) {
		s.Classes = append(s.Classes, labels.Class{Own: class, Name: s.Names[i], Label: s.Names[i]})
	}
	return s
}

// aimed is a model of the classes a, b and c, whose target is the first.
func aimed(isMultiLabel bool) *Labels {
	classes := []labels.Class{{Own: "a", Name: "a", Label: "a"}, {Own: "b", Name: "b", Label: "not a"}, {Own: "c", Name: "c", Label: "not a"}}
	return &Labels{Names: []string{"not a", "a"}, Classes: classes, Target: "a", Separate: isMultiLabel}
}

func TestGoldLabelsMatchClassesAndNotSpellings(t *testing.T) {
	keep := Options{LabelMap: map[string]string{"oos": "oos"}}
	checkAll(t, map[string]reading{
		"floats":               {files: goldCSV("-1", "1.0", "1,0", ""), labels: []string{"-1.0", "1.0"}, rows: "a=-1.0 | a=1.0 | a=1.0 | a="},
		"floats from 1":        {files: goldCSV("1", "2"), labels: []string{"1.0", "2.0", "3.0"}, rows: "a=1.0 | a=2.0"},
		"large floats":         {files: goldCSV("3000000000"), labels: []string{"1.0", "3000000000.0"}, rows: "a=3000000000.0"},
		"codes":                {files: goldCSV("01", "1"), labels: []string{"01", "1"}, rows: "a=01 | a=1"},
		"two codes fit":        {files: goldCSV("1.0"), labels: []string{"01", "1"}, refusal: `holds "1.0"`},
		"booleans as numbers":  {files: goldCSV("1", "0.0"), labels: []string{"False", "True"}, rows: "a=True | a=False"},
		"numbers as booleans":  {files: goldCSV("true", "False"), labels: []string{"1.0", "0.0"}, rows: "a=1.0 | a=0.0"},
		"some are numbers":     {files: goldCSV("0", "1"), labels: []string{"1", "2", "other"}, refusal: `holds "0"`},
		"gaps, renamed":        {files: goldCSV("1", "5", "good"), scheme: renamed("1 5", "bad good"), rows: "a=bad | a=good | a=good"},
		"no index for those":   {files: goldCSV("0"), scheme: renamed("1 5", "bad good"), refusal: `holds "0"`},
		"-1, renamed":          {files: goldCSV("-1", "1"), scheme: renamed("-1 1", "bad good"), rows: "a=bad | a=good"},
		"from 1, renamed":      {files: goldCSV("1", "2"), scheme: renamed("1 2 3", "bad so good"), rows: "a=bad | a=so"},
		"out of scope":         {files: goldCSV("positive", "oos"), refusal: "as scikit-learn does, give --label-map=oos=oos"},
		"out of scope, kept":   {files: goldCSV("positive", "oos"), o: keep, rows: "a=POSITIVE | a=oos"},
		"kept, with a target":  {files: goldCSV("a", "oos"), scheme: aimed(false), o: keep, rows: "a=a | a=not a"},
		"indexes and a target": {files: goldCSV("0", "1", "2"), scheme: aimed(false), rows: "a=a | a=not a | a=not a"},
		"shares":               {files: goldCSV("0.5", "0,49", "1", "0"), scheme: aimed(true), rows: "a=a | a=not a | a=a | a=not a"},
		"shares, no target":    {files: goldCSV("0.5", "1"), refusal: "share of raters…--target-label"},
		"shares after classes": {files: goldCSV("0", "0.2"), scheme: aimed(false), refusal: "read as classes…--label-map="},
	})
}

func TestAFilesNamesForItsClasses(t *testing.T) {
	file := func(names string) map[string]string {
		return goldArrow(t, arrow.PrimitiveTypes.Int64, `{"names": `+names+`}`, "0", "1", "-1")
	}
	names := file(`["good", "bad"]`)
	checkAll(t, map[string]reading{
		"fitted on the numbers":   {files: names, labels: []string{"0", "1"}, rows: "a=0 | a=1 | a="},
		"those, with other names": {files: names, scheme: renamed("0 1", "yes no"), rows: "a=yes | a=no | a="},
		"another numbering":       {files: names, scheme: renamed("0 1", "bad good"), rows: "a=good | a=bad | a="},
		"fitted on the names":     {files: names, labels: []string{"bad", "good"}, rows: "a=good | a=bad | a="},
		"names that are numbers":  {files: file(`["1", "5"]`), labels: []string{"1", "5"}, rows: "a=1 | a=5 | a="},
		"numbers, under those":    {files: file(`["1", "5"]`), labels: []string{"0", "1"}, rows: "a=0 | a=1 | a="},
	})
}

func TestGoldLabelsInLists(t *testing.T) {
	numbers := arrow.ListOf(arrow.PrimitiveTypes.Int64)
	multi := aimed(true)
	checkAll(t, map[string]reading{
		"vectors":            {files: goldCSV("[1, 1, 0]", "[0 1 0]", "[1. 0. 0.]", "[0.4, 0.9, 0]"), scheme: multi, rows: "a=a | a=not a | a=a | a=not a"},
		"names":              {files: goldCSV("['b', 'a']", "[]", "['c']"), scheme: multi, rows: "a=a | a=not a | a=not a"},
		"indexes":            {files: goldCSV("[0]", "[1]", "[1, 2]"), scheme: multi, rows: "a=a | a=not a | a=not a"},
		"one-hot":            {files: goldCSV("[0, 1]", "[1, 0]"), rows: "a=POSITIVE | a=NEGATIVE"},
		"too short":          {files: goldCSV("[0, 0]"), scheme: multi, refusal: "a value for each of the model's 3"},
		"both kinds":         {files: goldCSV("[0, 1, 1]", "[2]"), scheme: multi, refusal: "holds both"},
		"several, of one":    {files: goldCSV("['a', 'b']"), scheme: aimed(false), refusal: "several labels"},
		"an unknown name":    {files: goldCSV("['a', 'z']"), scheme: multi, refusal: `holds "z"`},
		"in Arrow":           {files: goldArrow(t, numbers, "{}", "[1, 0, 0]", "null", "[0, 0, 0]"), scheme: multi, rows: "a=a | a= | a=not a"},
		"named in Arrow":     {files: goldArrow(t, numbers, `{"feature": {"names": ["c", "b", "a"]}}`, "[0, 1]", "[2]"), scheme: multi, rows: "a=not a | a=a"},
		"not taken for text": {files: goldArrow(t, numbers, "{}", "[1]"), o: Options{TextColumn: "label"}, refusal: "holds lists"},
	})
}

func TestNarrowDecimalsAreRead(t *testing.T) {
	for _, kind := range []arrow.DataType{&arrow.Decimal32Type{Precision: 4, Scale: 1}, &arrow.Decimal64Type{Precision: 12, Scale: 1}} {
		reading{files: goldArrow(t, kind, "{}", `"1.0"`, `"0.0"`), rows: "a=POSITIVE | a=NEGATIVE"}.check(t)
	}
}

func TestYAMLIsNotLinesOfText(t *testing.T) {
	const intents = "nlu:\n- intent: greet\n  examples: |\n    - hello there\n"
	checkAll(t, map[string]reading{
		"by its name":      {files: one("a.yml", "- hello\n- goodbye\n"), refusal: "it is YAML"},
		"by its layout":    {files: one("a.txt", intents), refusal: "it is YAML"},
		"unless so told":   {files: one("a.yaml", "hello\n"), o: Options{Format: "lines"}, rows: "hello="},
		"a list of points": {files: one("a.txt", "- tea is hot\n- so am I\n"), rows: "- tea is hot= | - so am I="},
	})
}
