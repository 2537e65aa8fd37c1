package main

import (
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
	case ".csv", ".tsv":
		groups, err = readTermRows(linesOf(data))
	default:
		groups[unnamedGroup] = withoutComments(linesOf(data))
		if slices.ContainsFunc(groups[unnamedGroup], func(line string) bool { return strings.ContainsAny(line, ",:\t") }) {
			return errors.New("a plain list has one term a line, with no comma, colon or tab; for groups, save rows of group,term as .csv, or lists by group as .yaml")
		}
	}
	if err == nil && len(groups) == 0 {
		return errors.New("it has no terms; list some under each group's name, or leave --terms out for the built-in ones")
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
	if err == nil && len(*t.to) == 0 {
		return errors.New("it has only comments; put one sentence on each line")
	}
	return err
}

// readTermRows takes the columns that a header names group and term, or else the only two.
func readTermRows(lines []string) (map[string][]string, error) {
	const advice = "each row must have two cells, a group and a term; save a plain list as .txt"
	text := strings.Join(lines, "\n")
	separator := strings.IndexAny(text, ",;\t")
	if separator < 0 {
		return nil, errors.New(advice)
	}
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = rune(text[separator])
	r.FieldsPerRecord = -1
	rows, err := r.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", advice, err)
	}
	header := rows[0]
	column := func(name string) int {
		return slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) })
	}
	groupAt, termAt, width := 0, 1, 2
	switch {
	case column("group") >= 0 && column("term") >= 0:
		groupAt, termAt, width = column("group"), column("term"), len(header)
		rows = rows[1:]
	case column("group") == 0, column("group") == 1:
		groupAt, termAt = column("group"), 1-column("group")
		rows = rows[1:]
	}
	groups := map[string][]string{}
	for _, row := range rows {
		isBlank := func(from int) bool { return strings.TrimSpace(strings.Join(row[min(from, len(row)):], "")) == "" }
		if isBlank(0) {
			continue
		}
		if len(row) <= max(groupAt, termAt) || !isBlank(width) {
			return nil, fmt.Errorf("it has the row %.60q, but %s", row, advice)
		}
		group := strings.TrimSpace(row[groupAt])
		groups[group] = append(groups[group], strings.TrimSpace(row[termAt]))
	}
	return groups, nil
}
