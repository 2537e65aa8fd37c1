package main

import (
	"errors"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// mostListBytes bounds a list, which goes whole into job graphs and the manifest.
const mostListBytes = 4 << 20

// list is a flag that names a file with one entry on each line.
type list struct {
	to         *[]string
	mayBeEmpty bool
}

func (list) String() string { return "" }
func (list) Type() string   { return "file" }

func (l list) Set(path string) error {
	if info, err := os.Stat(path); err == nil && info.Size() > mostListBytes {
		return errors.New("it is over 4 MiB")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data); err != nil || !utf8.Valid(data) {
		return errors.New("it is not UTF-8; save it as that")
	}
	*l.to = []string{}
	for line := range strings.FieldsFuncSeq(string(data), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" {
			*l.to = append(*l.to, line)
		}
	}
	if len(*l.to) == 0 && !l.mayBeEmpty {
		return errors.New("it is empty; put one entry on each line")
	}
	return nil
}
