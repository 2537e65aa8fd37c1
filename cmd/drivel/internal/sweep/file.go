// Package sweep reads a sweep's YAML file into its cells, and describes a sweep's folder.
package sweep

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/drivel-go/drivel/internal/fault"
)

// MostBytes bounds a sweep file.
const MostBytes = 1 << 20

// An entry is a key of the file, and its value: one, a list or a mapping.
type entry struct {
	key     string
	line    int
	values  []string
	isList  bool
	entries []entry
}

// At blames a line of the file.
func At(line int, format string, args ...any) error {
	return fault.Invalid("line %d: %w", line, fmt.Errorf(format, args...))
}

// mostEntries bounds what aliases can expand to.
const mostEntries = 100_000

type reader struct {
	anchors map[string]ast.Node
	entries int
}

func parse(data []byte) ([]entry, error) {
	file, err := parser.ParseBytes(data, 0)
	if bad, ok := errors.AsType[yaml.Error](err); ok {
		return nil, At(bad.GetToken().Position.Line, "%s", bad.GetMessage())
	} else if err != nil {
		return nil, fault.Invalid("%w", err)
	}
	if len(file.Docs) > 1 {
		return nil, At(file.Docs[1].Start.Position.Line, "a second document starts here; a sweep is one")
	}
	top := entry{key: "the file", line: 1}
	if len(file.Docs) == 1 && file.Docs[0].Body != nil {
		err = (&reader{anchors: map[string]ast.Node{}}).read(file.Docs[0].Body, &top)
	}
	return top.entries, err
}

func (r *reader) read(node ast.Node, into *entry) error {
	r.entries++
	if r.entries > mostEntries {
		return At(into.line, "its aliases expand to over %d values", mostEntries)
	}
	switch n := node.(type) {
	case *ast.AnchorNode:
		err := r.read(n.Value, into)
		r.anchors[n.Name.GetToken().Value] = n.Value
		return err
	case *ast.AliasNode:
		if target := r.anchors[n.Value.GetToken().Value]; target != nil {
			return r.read(target, into)
		}
		return At(into.line, "there is no anchor %s before it", n)
	case *ast.MappingNode:
		return r.readMapping(n, into)
	case *ast.SequenceNode:
		into.isList = true
		for _, item := range n.Values {
			one := entry{key: into.key, line: item.GetToken().Position.Line}
			if err := r.read(item, &one); err != nil {
				return err
			}
			if one.isList || len(one.values) != 1 {
				return At(one.line, "the list of %s must hold plain values", into.key)
			}
			into.values = append(into.values, one.values[0])
		}
	case *ast.NullNode:
	case *ast.LiteralNode:
		into.values = []string{strings.TrimSpace(n.Value.Value)}
	case ast.ScalarNode:
		into.values = []string{n.GetToken().Value} // as written, so that 1.10 or a long seed is not rounded
	default:
		return At(into.line, "%s has a YAML %s, which a sweep cannot use", into.key, node.Type().YAMLName())
	}
	return nil
}

func (r *reader) readMapping(n *ast.MappingNode, into *entry) error {
	var merged []entry
	for _, pair := range n.Values {
		e := entry{key: pair.Key.GetToken().Value, line: pair.Key.GetToken().Position.Line}
		if err := r.read(pair.Value, &e); err != nil {
			return err
		}
		if pair.Key.IsMergeKey() {
			merged = append(merged, e.entries...)
		} else {
			into.entries = append(into.entries, e)
		}
	}
	into.entries = override(merged, into.entries)
	return nil
}

// override is base with each of more in the place of its namesake, or at the end.
func override(base, more []entry) []entry {
	all := slices.Clone(base)
	for _, e := range more {
		if i := slices.IndexFunc(all, func(old entry) bool { return old.key == e.key }); i >= 0 {
			all[i] = e
		} else {
			all = append(all, e)
		}
	}
	return all
}

// take splits the entry with a key, which has no line if it is absent, from the rest.
func take(entries []entry, key string) (entry, []entry) {
	i := slices.IndexFunc(entries, func(e entry) bool { return e.key == key })
	if i < 0 {
		return entry{key: key}, entries
	}
	return entries[i], slices.Delete(slices.Clone(entries), i, i+1)
}
