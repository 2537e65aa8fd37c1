package suite

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/labels"
	"github.com/drivel-go/drivel/internal/method/edits"
	"github.com/drivel-go/drivel/internal/outline"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/internal/suggest"
	"github.com/drivel-go/drivel/schemas"
)

// IsYAML reports whether a suite is such a file, and not a table.
func IsYAML(location string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(location)))
}

// Labels read those that a file names.
type Labels struct {
	// All are the model's, with any for abstaining. With none, every label is taken as it is written.
	All    []string
	Scheme labels.Scheme
	// Map renames the file's own.
	Map map[string]string
}

func (l Labels) find(n outline.Node) (string, error) {
	written, err := plain(n)
	if err != nil {
		return "", err
	}
	if l.All == nil {
		return written, nil
	}
	name := written
	for _, from := range slices.Sorted(maps.Keys(l.Map)) {
		if labels.Canonical(from) == labels.Canonical(written) {
			name = l.Map[from]
		}
	}
	if at := labels.Index(l.All, name); at >= 0 {
		return l.All[at], nil
	}
	if label, found := l.Scheme.Find(name); found {
		return label, nil
	}
	return "", outline.At(n.Line, "the model has no label %.60q; its labels are %s%s", name, say.Series(say.Quotes(l.All), 12), suggest.Ending(name, l.All))
}

// usualTolerance lets a probability waver by a point.
const usualTolerance = 0.01

var (
	checkKeys  = []string{schemas.CheckLabel, schemas.CheckNotLabel, schemas.CheckSameLabel, schemas.CheckNotLessLikely, schemas.CheckNotMoreLikely}
	changeKeys = []string{"change", "edit", "vary"}
	testKeys   = slices.Concat([]string{"name", "capability", "cases", "tolerance", "known"}, checkKeys, changeKeys)
	caseKeys   = slices.Concat([]string{"text", "context", "edited_text", "known"}, checkKeys)
)

// A test is one entry of the file's list.
type test struct {
	// Case has what all its cases share.
	Case
	// It has at most one of changes, edits and varied, which names a list.
	changes []template
	edits   []edits.Edit
	varied  string
	// known are the sentences that are marked so.
	known []outline.Node
	forms []form
}

// A form is one entry of a test's cases, before its gaps are filled.
type form struct {
	Case
	context, text, edited template
}

type reader struct {
	Labels
	lists lists
}

// Parse gives the cases of a YAML file. An error names the line.
func Parse(data []byte, known Labels) ([]Case, error) {
	file, err := outline.Parse(data)
	if errors.Is(err, outline.ErrSyntax) {
		return nil, fmt.Errorf("%w; check its indentation, and put a text in quotes if it starts with a brace or a quotation mark, or has a colon", err)
	}
	if err != nil {
		return nil, err
	}
	top, err := fieldsOf(file, "a suite", []string{"lists", "tests"})
	if err != nil {
		return nil, err
	}
	r := reader{Labels: known}
	if r.lists, err = readLists(top["lists"]); err != nil {
		return nil, err
	}
	listed := top["tests"]
	if len(listed.Items) == 0 || len(listed.Items) > MostTests {
		return nil, outline.At(max(1, listed.Line), "a suite needs tests, as a list of 1 to %d", MostTests)
	}
	var tests []test
	for _, item := range listed.Items {
		t, err := r.readTest(item)
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(tests, func(other test) bool { return other.Test == t.Test }); at >= 0 {
			return nil, outline.At(t.Line, "the test of line %d is called %.60q too", tests[at].Line, t.Test)
		}
		tests = append(tests, t)
	}
	return r.lists.expand(tests)
}

// fields are a mapping's entries. One that is absent has no Line.
type fields map[string]outline.Node

func fieldsOf(n outline.Node, what string, keys []string) (fields, error) {
	if n.Entries == nil {
		return nil, outline.At(n.Line, "%s must be lines of KEY: VALUE, with some of %s", what, strings.Join(keys, ", "))
	}
	f := fields{}
	for _, entry := range n.Entries {
		if !slices.Contains(keys, entry.Key) {
			return nil, outline.At(entry.Line, "%.60q is no key of %s, which has %s; put a text with a colon or a brace in quotes%s",
				entry.Key, what, strings.Join(keys, ", "), suggest.Ending(entry.Key, keys))
		}
		f[entry.Key] = entry
	}
	return f, nil
}

// oneOf is the entry that has one of some keys, if any has.
func (f fields) oneOf(keys []string) (found outline.Node, _ error) {
	for _, key := range keys {
		entry, has := f[key]
		if has && found.Line > 0 {
			return found, outline.At(entry.Line, "%s and %s cannot go together; make a test for each", found.Key, key)
		}
		if has {
			found = entry
		}
	}
	return found, nil
}

// plain is empty for an entry that is absent.
func plain(n outline.Node) (string, error) {
	switch {
	case n.Line == 0:
		return "", nil
	case !n.IsPlain() || strings.TrimSpace(n.Values[0]) == "":
		return "", outline.At(n.Line, "%s needs one value; put a text in quotes", n.Key)
	}
	return n.Values[0], nil
}

// several takes one plain value, or a list of them.
func several(n outline.Node) ([]outline.Node, error) {
	switch {
	case n.IsPlain():
		return []outline.Node{n}, nil
	case len(n.Items) == 0:
		return nil, outline.At(n.Line, "%s needs a value, or a list of them; put a text in quotes", n.Key)
	}
	return n.Items, n.CheckItems()
}

// truth reads YAML's words for true and false.
func truth(n outline.Node) (is, isEither bool) {
	if !n.IsPlain() {
		return false, false
	}
	is, isEither = map[string]bool{"true": true, "yes": true, "false": false, "no": false}[strings.ToLower(n.Values[0])]
	return is, isEither
}

func readLists(n outline.Node) (lists, error) {
	if n.IsList || n.IsPlain() {
		return nil, outline.At(n.Line, "lists must be lines of NAME: [ITEM, ITEM]")
	}
	all := lists{}
	for _, entry := range n.Entries {
		items, err := several(entry)
		for _, item := range items {
			err = cmp.Or(err, item.CheckText())
		}
		if err != nil {
			return nil, err
		}
		if entry.Key == textGap {
			return nil, outline.At(entry.Line, "{text} stands for a case's own text; give the list another name")
		}
		all[entry.Key] = entry.Values
	}
	return all, nil
}

func (r reader) readTest(n outline.Node) (t test, _ error) {
	f, err := fieldsOf(n, "a test", testKeys)
	if err != nil {
		return t, err
	}
	t.Line = n.Line
	var ofName, ofCapability error
	t.Test, ofName = plain(f["name"])
	t.Capability, ofCapability = plain(f["capability"])
	if err := cmp.Or(ofName, ofCapability, r.readCheck(f, &t.Case), t.readTolerance(f["tolerance"]), t.readKnown(f["known"]), r.readChange(f, &t)); err != nil {
		return t, err
	}
	cases := f["cases"]
	if cases.IsPlain() {
		cases.Items = []outline.Node{cases}
	}
	if t.Test == "" || len(cases.Items) == 0 {
		return t, outline.At(n.Line, "a test needs a name, and a list of cases")
	}
	for _, item := range cases.Items {
		one, err := r.readForm(item, t.Case)
		if err = cmp.Or(err, t.check(one)); err != nil {
			return t, err
		}
		t.forms = append(t.forms, one)
	}
	return t, nil
}

// readCheck leaves a case as it is, if the fields have none.
func (r reader) readCheck(f fields, into *Case) error {
	check, err := f.oneOf(checkKeys)
	if err != nil || check.Line == 0 {
		return err
	}
	into.Check, into.Label = check.Key, ""
	if check.Key != schemas.CheckSameLabel {
		into.Label, err = r.find(check)
		return err
	}
	if is, _ := truth(check); !is {
		return outline.At(check.Line, "same_label can only be true")
	}
	return nil
}

func (t *test) readTolerance(n outline.Node) error {
	t.Tolerance = usualTolerance
	written, err := plain(n)
	if written == "" {
		return err
	}
	t.Tolerance, err = strconv.ParseFloat(written, 64)
	if isShare := t.Tolerance >= 0 && t.Tolerance < 1; err != nil || !isShare {
		return outline.At(n.Line, "tolerance must be from 0 to under 1, where 0.01 is one point")
	}
	if t.Check != schemas.CheckNotLessLikely && t.Check != schemas.CheckNotMoreLikely {
		return outline.At(n.Line, "tolerance is only for a test that has not_less_likely or not_more_likely")
	}
	return nil
}

func (t *test) readKnown(n outline.Node) (err error) {
	var isEither bool
	if t.IsKnown, isEither = truth(n); !isEither && (n.Values != nil || n.Items != nil || n.Entries != nil) {
		t.known, err = several(n)
	}
	return err
}

func (r reader) readChange(f fields, t *test) error {
	change, err := f.oneOf(changeKeys)
	if err != nil || change.Line == 0 {
		return err
	}
	if change.Key == "vary" {
		if t.varied, err = plain(change); err == nil && len(r.lists[t.varied]) < 2 {
			return outline.At(change.Line, "vary must name a list of two items or more")
		}
		return err
	}
	items, err := several(change)
	for i := 0; err == nil && i < len(items); i++ {
		if change.Key == "edit" {
			err = t.addEdit(items[i])
		} else {
			err = t.addChange(items[i], r.lists)
		}
	}
	return err
}

func (t *test) addEdit(n outline.Node) error {
	all := edits.OfOneText()
	names := edits.Names(all)
	at := slices.Index(names, n.Values[0])
	if at < 0 {
		return outline.At(n.Line, "there is no edit %.60q; the edits are %s", n.Values[0], strings.Join(names, ", "))
	}
	t.edits = append(t.edits, all[at])
	return nil
}

func (t *test) addChange(n outline.Node, named lists) error {
	withText := maps.Clone(named)
	withText[textGap] = []string{""}
	change, err := withText.read(n)
	if err == nil && !slices.Contains(gapsOf(change), textGap) {
		return outline.At(n.Line, "a change must hold {text}, which stands for the case's own")
	}
	t.changes = append(t.changes, change)
	return err
}

// read gives nil for an entry that is absent.
func (l lists) read(n outline.Node) (template, error) {
	text, err := plain(n)
	if err = cmp.Or(err, n.CheckText()); text == "" || err != nil {
		return nil, err
	}
	t, err := l.template(text)
	if err != nil {
		return nil, outline.At(n.Line, "%w", err)
	}
	return t, nil
}

func (r reader) readForm(n outline.Node, shared Case) (one form, err error) {
	one.Case = shared
	one.Line = n.Line
	f := fields{"text": n}
	if n.Entries != nil {
		if f, err = fieldsOf(n, "a case", caseKeys); err != nil {
			return one, err
		}
	}
	if known, has := f["known"]; has {
		var isEither bool
		if one.IsKnown, isEither = truth(known); !isEither {
			return one, outline.At(known.Line, "a case's known is true or false")
		}
	}
	var ofContext, ofText, ofEdited error
	one.context, ofContext = r.lists.read(f["context"])
	one.text, ofText = r.lists.read(f["text"])
	one.edited, ofEdited = r.lists.read(f["edited_text"])
	return one, cmp.Or(ofContext, ofText, ofEdited, r.readCheck(f, &one.Case))
}

// check finds what a case lacks, or has twice.
func (t test) check(one form) error {
	changesAll := t.changes != nil || t.edits != nil || t.varied != ""
	isOfOneText := one.Check == schemas.CheckLabel || one.Check == schemas.CheckNotLabel
	switch {
	case one.text == nil:
		return outline.At(one.Line, "this case has no text")
	case one.Check == "":
		return outline.At(one.Line, "this case expects nothing; give it or its test one of %s", strings.Join(checkKeys, ", "))
	case changesAll && one.edited != nil:
		return outline.At(one.Line, "this case has an edited_text, but its test already changes it")
	case !changesAll && one.edited == nil && !isOfOneText:
		return outline.At(one.Line, "%s needs a second text; give the test one of %s, or the case an edited_text", one.Check, strings.Join(changeKeys, ", "))
	case t.varied != "" && isOfOneText:
		return outline.At(one.Line, "vary holds each item against the first, which %s does not; without vary, every item is tried", one.Check)
	case t.varied != "" && !slices.Contains(gapsOf(one.text), t.varied):
		return outline.At(one.Line, "this text lacks {%s}, which its test varies", t.varied)
	case t.varied != "" && slices.Contains(gapsOf(one.context), t.varied):
		return outline.At(one.Line, "a context is never changed, so it cannot hold {%s}", t.varied)
	}
	return nil
}
