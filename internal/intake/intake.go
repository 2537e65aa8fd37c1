// Package intake reads a split's rows in blocks, and keeps account of what it read.
package intake

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/schemas"
)

// A block ends at the first of these.
const (
	blockRows  = 1024
	blockBytes = 1 << 20
)

// A Report is source.Report.
type Report struct {
	Rows     int64
	Labels   map[string]string
	Warnings []string
	Digest   []byte
}

// Read gives emit the rows that open yields, a block at a time. It works out the Digest only if asked.
func Read(ctx context.Context, open func(context.Context) iter.Seq2[schemas.Row, error], digest bool, emit func([]schemas.Row)) (Report, error) {
	// Warnings go into the report, as they must from another machine.
	ctx = progress.CollectWarnings(progress.Watch(ctx, nil))
	report := Report{Labels: map[string]string{}}
	digester := NewDigester()
	var block []schemas.Row
	var size int64
	for row, err := range open(ctx) {
		if err != nil {
			return report, err
		}
		report.Rows++
		if row.Label != "" || row.LabelValue != "" {
			report.Labels[strings.TrimSpace(row.LabelValue)] = row.Label
		}
		if digest {
			digester.addRow(row)
		}
		block = append(block, row)
		size += SizeOf(row)
		if len(block) == blockRows || size >= blockBytes {
			emit(block)
			block = make([]schemas.Row, 0, len(block))
			size = 0
		}
	}
	if len(block) > 0 {
		emit(block)
	}
	report.Warnings = progress.Warnings(ctx)
	if digest {
		report.Digest = digester.encode()
	}
	return report, nil
}

// SizeOf is the length in bytes of a row's texts and kept cells.
func SizeOf(row schemas.Row) int64 {
	size := len(row.Text) + len(row.Context)
	for _, value := range row.Kept {
		size += len(value)
	}
	return int64(size)
}

// SplitKey sorts in the order of the splits, and is always as long.
func SplitKey(number int) string { return fmt.Sprintf("%09d", number) }
