package dataset

import (
	"iter"
	"net/url"
	"path"
	"slices"
	"strings"
)

// partitioned adds the columns that Spark and Hive move out of a file, into folders named key=value.
type partitioned struct {
	source
	keys, values []string
}

func withPartitions(s source, file string) *partitioned {
	p := &partitioned{source: s}
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		key, value, ok := strings.Cut(folder, "=")
		if !ok || key == "" || len(matching(p.columns(), key)) > 0 {
			continue
		}
		if plain, err := url.PathUnescape(value); value == "__HIVE_DEFAULT_PARTITION__" {
			value = ""
		} else if err == nil {
			value = plain
		}
		p.keys = append(p.keys, key)
		p.values = append(p.values, value)
	}
	return p
}

// The keys come first, since a JSON file's own columns may grow.
func (p *partitioned) columns() []string { return slices.Concat(p.keys, p.source.columns()) }

func (p *partitioned) records(wanted []int) iter.Seq2[record, error] {
	own := make([]int, len(wanted))
	for i, column := range wanted {
		own[i] = max(-1, column-len(p.keys))
	}
	return func(yield func(record, error) bool) {
		for r, err := range p.source.records(own) {
			for i := range r.cells {
				if column := wanted[i]; column >= 0 && column < len(p.keys) {
					r.cells[i] = p.values[column]
				}
			}
			if !yield(r, err) {
				return
			}
		}
	}
}
