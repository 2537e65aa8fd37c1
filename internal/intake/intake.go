// Package intake reads a split's rows in blocks, and keeps account of what it read.
package intake

import (
	"context"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/schemas"
)

// A block ends at the first of these.
const (
	blockRows  = 1024
	blockBytes = 1 << 20
)

// SplitBytes is the size of the splits of a huge file of lines. It decides a run's id, so only tests change it.
var SplitBytes int64 = 64 << 20

// A Report is source.Report.
type Report struct {
	Rows     int64
	Labels   map[string]string
	Warnings []string
	Digest   []byte
}

// Read gives emit the rows that open yields, a block at a time. It works out the Digest only if asked.
// Another goroutine reads the next block meanwhile.
func Read(ctx context.Context, open func(context.Context) iter.Seq2[schemas.Row, error], digest bool, emit func([]schemas.Row)) (Report, error) {
	// Warnings go into the report, as they must from another machine.
	ctx, stop := context.WithCancel(progress.CollectWarnings(progress.Watch(ctx, nil)))
	defer stop() // Beam panics in emit if a later step fails
	blocks := make(chan []schemas.Row, 1)
	var reader errgroup.Group
	reader.Go(func() error {
		defer close(blocks)
		return sendBlocks(ctx, open(ctx), blocks)
	})

	report := Report{Labels: map[string]string{}}
	digester := NewDigester()
	for block := range blocks {
		for _, row := range block {
			report.add(row)
			if digest {
				digester.addRow(row)
			}
		}
		emit(block)
	}
	if err := reader.Wait(); err != nil {
		return report, err
	}
	report.Warnings = progress.Warnings(ctx)
	if digest {
		report.Digest = digester.encode()
	}
	return report, nil
}

func (r *Report) add(row schemas.Row) {
	r.Rows++
	if row.Label != "" || row.LabelValue != "" {
		r.Labels[strings.TrimSpace(row.LabelValue)] = row.Label
	}
}

func sendBlocks(ctx context.Context, rows iter.Seq2[schemas.Row, error], to chan<- []schemas.Row) error {
	var block []schemas.Row
	var size int64
	send := func() error {
		select {
		case to <- block:
			block = make([]schemas.Row, 0, len(block))
			size = 0
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	for row, err := range rows {
		if err != nil {
			return err
		}
		block = append(block, row)
		size += SizeOf(row)
		if len(block) < blockRows && size < blockBytes {
			continue
		}
		if err := send(); err != nil {
			return err
		}
	}
	if len(block) == 0 {
		return nil
	}
	return send()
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

// SplitNumber undoes SplitKey.
func SplitNumber(key string) int {
	number, _ := strconv.Atoi(key) // it is all digits
	return number
}
