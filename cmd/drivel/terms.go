package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
)

// terms is a flag that names a file of terms by group.
type terms struct{ to *map[string][]string }

func (terms) String() string { return "" }
func (terms) Type() string   { return "file" }

// unnamedGroup holds the terms of a plain list.
const unnamedGroup = "listed"

func (t terms) Set(path string) error {
	data, err := readSmall(path, mostListBytes)
	if err != nil {
		return err
	}
	groups := map[string][]string{}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".yaml", ".yml", ".json":
		if err := yaml.Unmarshal(data, &groups); err != nil {
			return fmt.Errorf("it must map each group's name to a list of terms: %s", yaml.FormatError(err, false, false))
		}
	case ".csv":
		groups, err = readTermRows(data, ',')
	case ".tsv":
		groups, err = readTermRows(data, '\t')
	default:
		groups[unnamedGroup] = withoutComments(linesOf(data))
		if slices.ContainsFunc(groups[unnamedGroup], func(line string) bool { return strings.ContainsAny(line, ",:\t") }) {
			return errors.New("a plain list has one term a line, with no comma, colon or tab; for groups, save rows of group,term as .csv, or lists by group as .yaml")
		}
	}
	*t.to = groups
	return err
}

// withoutComments keeps a hashtag, which has no space after its sign.
func withoutComments(lines []string) []string {
	return slices.DeleteFunc(lines, func(line string) bool { return line == "#" || strings.HasPrefix(line, "# ") })
}

// templates is a flag that names a file of them.
type templates struct{ to *[]string }

func (templates) String() string { return "" }
func (templates) Type() string   { return "file" }

func (t templates) Set(path string) error {
	if extension := strings.ToLower(filepath.Ext(path)); slices.Contains([]string{".json", ".jsonl", ".yaml", ".yml", ".csv", ".tsv"}, extension) {
		return fmt.Errorf("it is read as plain text, in which the quotes and brackets of a %s file would count; save it as .txt, with one sentence a line", extension)
	}
	err := list{to: t.to}.Set(path)
	*t.to = withoutComments(*t.to)
	return err
}

func readTermRows(data []byte, separator rune) (map[string][]string, error) {
	r := csv.NewReader(bytes.NewReader(data))
	r.Comma = separator
	r.FieldsPerRecord = 2
	rows, err := r.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("each row must have two cells, a group and a term, with %q between; save a plain list as .txt: %w", separator, err)
	}
	groups := map[string][]string{}
	termFirst := len(rows) > 0 && strings.EqualFold(strings.TrimSpace(rows[0][1]), "group")
	for i, row := range rows {
		if termFirst {
			slices.Reverse(row)
		}
		group, term := strings.TrimSpace(row[0]), strings.TrimSpace(row[1])
		isHeader := i == 0 && strings.EqualFold(group, "group")
		if !isHeader && group+term != "" {
			groups[group] = append(groups[group], term)
		}
	}
	return groups, nil
}
