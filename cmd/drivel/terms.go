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
		groups[unnamedGroup] = linesOf(data)
		if slices.ContainsFunc(groups[unnamedGroup], func(line string) bool { return strings.ContainsAny(line, ",:\t") }) {
			return errors.New("a plain list has one term a line, with no comma, colon or tab; for groups, save rows of group,term as .csv, or lists by group as .yaml")
		}
	}
	*t.to = groups
	return err
}

func readTermRows(data []byte, separator rune) (map[string][]string, error) {
	r := csv.NewReader(bytes.NewReader(data))
	r.Comma = separator
	r.FieldsPerRecord = 2
	rows, err := r.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("each row must have two cells, a group and a term, with %q between: %w", separator, err)
	}
	groups := map[string][]string{}
	for i, row := range rows {
		group, term := strings.TrimSpace(row[0]), strings.TrimSpace(row[1])
		isHeader := i == 0 && strings.EqualFold(group, "group")
		if !isHeader && group+term != "" {
			groups[group] = append(groups[group], term)
		}
	}
	return groups, nil
}
