package main

import (
	"errors"
	"fmt"
	"io"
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
	data, err := readSmall(path, mostListBytes)
	if err != nil {
		return err
	}
	*l.to = linesOf(data)
	if len(*l.to) == 0 && !l.mayBeEmpty {
		return errors.New("it is empty; put one entry on each line")
	}
	return nil
}

// linesOf leaves out the blank ones.
func linesOf(data []byte) []string {
	lines := []string{}
	for line := range strings.FieldsFuncSeq(string(data), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if entry := strings.TrimSpace(line); entry != "" {
			lines = append(lines, entry)
		}
	}
	return lines
}

// readSmall reads a text file of settings.
func readSmall(path string, most int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text := transform.NewReader(f, unicode.BOMOverride(encoding.Nop.NewDecoder()))
	data, err := io.ReadAll(io.LimitReader(text, most+1))
	switch {
	case err != nil:
		return nil, err
	case int64(len(data)) > most:
		return nil, fmt.Errorf("it is over %d MiB", most>>20)
	case !utf8.Valid(data):
		return nil, errors.New("it is not UTF-8; save it as that")
	}
	return data, nil
}
