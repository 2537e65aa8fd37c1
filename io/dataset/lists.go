package dataset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/drivel-go/drivel/internal/labels"
)

// printedItem is one item of a list or an array as Python prints it, which is how pandas saves one in CSV.
var printedItem = regexp.MustCompile(`'[^']*'|"[^"]*"|[^\s,]+`)

// itemsOf takes apart a cell that holds a list.
func itemsOf(cell string) (items []string, isList bool) {
	cell = strings.TrimSpace(cell)
	if !strings.HasPrefix(cell, "[") || !strings.HasSuffix(cell, "]") || tooDeep(cell) {
		return nil, false
	}
	if gjson.Valid(cell) {
		for _, item := range gjson.Parse(cell).Array() {
			items = append(items, item.String())
		}
		return items, true
	}
	for _, item := range printedItem.FindAllString(cell[1:len(cell)-1], -1) {
		items = append(items, strings.Trim(item, `'"`))
	}
	return items, true
}

// mostItems of a list are read. So many already make a row too large.
const mostItems = maxRow / 2

// listCell is what itemsOf takes apart.
func listCell(items []string) string {
	cell, _ := json.Marshal(append([]string{}, items...)) // strings cannot fail
	return string(cell)
}

// A lister is a source some of whose columns hold lists, which its cells have as JSON.
type lister interface{ isList(column string) bool }

func isList(s source, column string) bool {
	l, hasLists := s.(lister)
	return hasLists && l.isList(column)
}

func withoutLists(s source, columns []string) []string {
	return slices.DeleteFunc(slices.Clone(columns), func(column string) bool { return isList(s, column) })
}

// lists is what a labeller has seen of cells that hold lists.
type lists struct {
	// areOfClasses says that the file names the classes in them, so that none is a vector.
	areOfClasses bool
	// vector and other are the first cells of each kind.
	vector, other string
	// fault ends a sentence about the column.
	fault string
}

// readList takes a vector, which has a share for each of the model's classes, or else a list of the classes that apply.
func (l *labeller) readList(items []string, cell string) (label, value string) {
	var applying []string
	isVector := !l.lists.areOfClasses && l.model.IsVector(items)
	switch {
	case isVector:
		l.lists.vector = cmp.Or(l.lists.vector, cell)
		applying = l.model.InVector(items)
	case len(items) == 0 && !l.model.Separate:
		return "", ""
	case len(items) == 1 && !l.model.Separate: // as doccano and Label Studio write one label
		l.lists.other = cmp.Or(l.lists.other, cell)
		return l.name(items[0], l.model.Find), items[0]
	default:
		l.lists.other = cmp.Or(l.lists.other, cell)
		for _, item := range items {
			applying = append(applying, l.name(item, l.model.Class))
		}
	}

	switch {
	case l.lists.vector != "" && l.lists.other != "":
		l.lists.fail("holds both %.60s, which has a value for each label, and %.60s, which has not", l.lists.vector, l.lists.other)
	case isVector && l.model.Unnumbered:
		l.lists.fail("holds vectors, but the model's labels have no order, which --label-names would give them")
	case !isVector && len(slices.Compact(slices.Sorted(slices.Values(items)))) < len(items):
		l.lists.fail("holds %.100s, which is neither a list of labels nor a value for each of the model's %d", cell, l.model.Size())
	case l.model.Target != "" && (isVector || l.model.Separate):
		label = l.model.TargetIf(slices.Contains(applying, l.model.Target))
	case len(applying) == 1:
		label = applying[0]
	case len(applying) == 0:
		l.lists.fail("gives one row no label by half or more, %.100s, so it needs a --target-label", cell)
	default:
		l.lists.fail("gives one row several labels, %.100s, and a row can have only one", cell)
	}
	return label, labels.ListFor + label
}

func (l *lists) fail(format string, args ...any) {
	l.fault = cmp.Or(l.fault, fmt.Sprintf(format, args...))
}
