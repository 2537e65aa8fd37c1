// Package outline reads a YAML file that a person wrote. It keeps each value as it was written, with its line, so that a mistake can be pointed at.
package outline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/drivel-go/drivel/internal/fault"
)

// MostBytes bounds a file.
const MostBytes = 1 << 20

// mostNodes bounds what aliases can expand to.
const mostNodes = 200_000

// A Node is a plain value, a list, a mapping, or nothing.
type Node struct {
	// Key is that of its entry or, for an item, of its list.
	Key  string
	Line int
	// Values has a plain value, or those of a list's Items that are plain.
	Values  []string
	IsList  bool
	Items   []Node
	Entries []Node
	doubt   string
}

// At blames a line of the file.
func At(line int, format string, args ...any) error {
	return fault.Invalid("line %d: %w", line, fmt.Errorf(format, args...))
}

// ErrSyntax matches the error for a file that is not YAML.
var ErrSyntax = errors.New("it is not YAML")

// Parse gives the file's one document.
func Parse(data []byte) (Node, error) {
	tokens := lexer.Tokenize(string(data))
	r := &reader{doubts: doubtsIn(tokens)}
	r.anchors = map[string]ast.Node{}
	top := Node{Key: "the file", Line: 1}
	file, err := parser.Parse(tokens, 0)
	if bad, ok := errors.AsType[yaml.Error](err); ok {
		return top, At(bad.GetToken().Position.Line, "%w: %s", ErrSyntax, bad.GetMessage())
	} else if err != nil {
		return top, fault.Invalid("%w", err)
	}
	file.Docs = slices.DeleteFunc(file.Docs, func(d *ast.DocumentNode) bool { return d.Body == nil })
	if len(file.Docs) > 1 {
		return top, At(cmp.Or(file.Docs[1].Start, file.Docs[1].Body.GetToken()).Position.Line, "a second document starts here; the file must be one")
	}
	if len(file.Docs) == 1 {
		err = r.read(file.Docs[0].Body, &top)
	}
	return top, err
}

type reader struct {
	anchors map[string]ast.Node
	nodes   int
	doubts  map[*token.Token]string
}

// doubtsIn says, of each text without quotes, how YAML may have read it otherwise than was meant.
func doubtsIn(tokens token.Tokens) map[*token.Token]string {
	doubts := map[*token.Token]string{}
	for _, t := range tokens {
		written := strings.TrimSpace(t.Origin)
		hasComment := t.Next != nil && t.Next.Type == token.CommentType && t.Next.Position.Line == t.Position.Line
		switch {
		case t.Type != token.StringType:
		case strings.ContainsAny(written, "\r\n"):
			doubts[t] = "YAML joins several lines into one text here; give each its own dash, with the same indentation, or put the text in quotes"
		case strings.Contains(written, "\t"):
			doubts[t] = "this text has a tab; put it in quotes"
		case hasComment && strings.TrimLeftFunc(t.Next.Value, unicode.IsSpace) == t.Next.Value:
			doubts[t] = fmt.Sprintf("YAML takes #%.40s for a comment; put the text in quotes, or a space after the # of a real comment", t.Next.Value)
		}
	}
	return doubts
}

func (r *reader) read(node ast.Node, into *Node) error {
	r.nodes++
	if r.nodes > mostNodes {
		return At(into.Line, "its aliases expand to over %d values", mostNodes)
	}
	switch n := node.(type) {
	case *ast.AnchorNode:
		err := r.read(n.Value, into)
		r.anchors[n.Name.GetToken().Value] = n.Value
		if n.Value.GetToken().Type == token.StringType {
			into.doubt = fmt.Sprintf("YAML takes &%.40s for an anchor; put the text in quotes", n.Name.GetToken().Value)
		}
		return err
	case *ast.AliasNode:
		if target := r.anchors[n.Value.GetToken().Value]; target != nil {
			return r.read(target, into)
		}
		return At(into.Line, "there is no anchor %s before it", n)
	case *ast.MappingNode:
		return r.readMapping(n, into)
	case *ast.SequenceNode:
		return r.readList(n, into)
	case *ast.NullNode:
	case *ast.LiteralNode:
		into.Values = []string{strings.TrimSpace(n.Value.Value)}
	case ast.ScalarNode:
		into.doubt = r.doubts[n.GetToken()]
		into.Values = []string{n.GetToken().Value} // as written, so that 1.10 or a long seed is not rounded
	default:
		return At(into.Line, "%s has a YAML %s, which drivel does not read; put a text in quotes", into.Key, node.Type().YAMLName())
	}
	return nil
}

func (r *reader) readList(n *ast.SequenceNode, into *Node) error {
	into.IsList = true
	for _, value := range n.Values {
		item := Node{Key: into.Key, Line: value.GetToken().Position.Line}
		if err := r.read(value, &item); err != nil {
			return err
		}
		into.Items = append(into.Items, item)
		if item.IsPlain() {
			into.Values = append(into.Values, item.Values[0])
		}
	}
	return nil
}

func (r *reader) readMapping(n *ast.MappingNode, into *Node) error {
	var merged []Node
	for _, pair := range n.Values {
		entry := Node{Key: pair.Key.GetToken().Value, Line: pair.Key.GetToken().Position.Line}
		if err := r.read(pair.Value, &entry); err != nil {
			return err
		}
		if pair.Key.IsMergeKey() {
			merged = append(merged, entry.Entries...)
		} else {
			into.Entries = append(into.Entries, entry)
		}
	}
	if merged != nil {
		into.Entries = Override(merged, into.Entries)
	}
	return nil
}

// IsPlain reports whether it is one value.
func (n Node) IsPlain() bool { return !n.IsList && len(n.Values) == 1 }

// CheckText is for a value that is a sentence. It is an error if YAML may have cut that short, or joined it to another.
func (n Node) CheckText() error {
	if n.doubt != "" {
		return At(n.Line, "%s", n.doubt)
	}
	return nil
}

// CheckItems is an error if it is a list of anything but plain values.
func (n Node) CheckItems() error {
	for _, item := range n.Items {
		if !item.IsPlain() {
			return At(item.Line, "the list of %s must hold plain values; put a text in quotes", n.Key)
		}
	}
	return nil
}

// Override is base with each of more in the place of its namesake, or at the end.
func Override(base, more []Node) []Node {
	all := slices.Clone(base)
	for _, entry := range more {
		if i := slices.IndexFunc(all, func(old Node) bool { return old.Key == entry.Key }); i >= 0 {
			all[i] = entry
		} else {
			all = append(all, entry)
		}
	}
	return all
}

// Take splits the entry with a key, which has no Line if it is absent, from the rest.
func Take(entries []Node, key string) (Node, []Node) {
	i := slices.IndexFunc(entries, func(entry Node) bool { return entry.Key == key })
	if i < 0 {
		return Node{Key: key}, entries
	}
	return entries[i], slices.Delete(slices.Clone(entries), i, i+1)
}
