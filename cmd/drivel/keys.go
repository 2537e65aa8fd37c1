package main

import (
	"fmt"
	"strings"

	"github.com/drivel-go/drivel/internal/findings"
)

// keys is a flag that takes a finding's key, or a file of them.
type keys struct{ to *[]string }

func (keys) String() string { return "" }
func (keys) Type() string   { return "key" }

const keyForm = "a finding's key, such as invariance:upper or bias:place:negative"

func (k keys) Set(value string) error {
	if findings.IsKey(value) {
		*k.to = append(*k.to, value)
		return nil
	}
	data, err := readSmall(value, mostListBytes)
	if err != nil {
		return fmt.Errorf("it is not %s, nor a file of them: %w", keyForm, err)
	}
	for _, line := range linesOf(data) {
		switch {
		case strings.HasPrefix(line, "#"):
		case findings.IsKey(line):
			*k.to = append(*k.to, line)
		default:
			return fmt.Errorf("its line %.60q is not %s; a comment has a line of its own, which starts with #", line, keyForm)
		}
	}
	return nil
}
