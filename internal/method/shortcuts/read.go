package shortcuts

import (
	"cmp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/words"
)

// The first round classifies and embeds rows as they stand.

// The embedder sees at most so many rows, and so many bytes of a text or context.
const (
	mostEmbedded  = 3000
	embeddedBytes = 400
)

func (s Settings) planReading(l *Ledger) ([]Batch, error) {
	if err := l.Check(); err != nil {
		return nil, err
	}
	var passes []Pass
	for i, row := range l.Rows[:min(len(l.Rows), s.rowsToRead())] {
		passes = append(passes, Pass{Row: i, Text: row.Text, Context: row.Context})
		l.Embedded = append(l.Embedded, i)
	}
	l.embedMoreLabelled()
	var embeddings []Embedding
	for _, i := range l.Embedded {
		text := strings.TrimSpace(words.Cut(l.Rows[i].Context, embeddedBytes) + " " + words.Cut(l.Rows[i].Text, embeddedBytes))
		embeddings = append(embeddings, Embedding{Texts: []string{text}})
	}
	return batchesOf(passes, embeddings, false), nil
}

// embedMoreLabelled adds rows with gold labels, which cost no call of the classifier. The rarest labels get theirs first.
func (l *Ledger) embedMoreLabelled() {
	type waiting struct{ row, nthOfLabel int }
	const leastOfLabel = 25
	enough := max(leastOfLabel, mostRowsRead*3/4/len(l.Labels))
	var queue []waiting
	seen := make([]int, len(l.Labels))
	for row, label := range l.goldOf() {
		if label == noLabel {
			continue
		}
		seen[label]++
		if row >= len(l.Embedded) && seen[label] <= enough {
			queue = append(queue, waiting{row, seen[label]})
		}
	}
	slices.SortStableFunc(queue, func(a, b waiting) int { return cmp.Compare(a.nthOfLabel, b.nthOfLabel) })
	for _, w := range queue[:min(len(queue), mostEmbedded-len(l.Embedded))] {
		l.Embedded = append(l.Embedded, w.row)
	}
}

func (Settings) recordReading(l *Ledger, b Batch) {
	for _, p := range b.Passes {
		l.Read = append(l.Read, p.Original)
		l.Coverage.RowsRead++
		if p.Original.Fault != "" {
			l.Coverage.RowsRefused++
		}
	}
	for _, e := range b.Embeddings {
		l.Vectors = append(l.Vectors, e.Vector)
		l.Coverage.Unreadable += e.Unreadable / float64(len(b.Embeddings))
	}
}

// rowsByLabel groups the rows that were read by the label that they got, the commonest first.
func (l *Ledger) rowsByLabel() [][]int {
	groups := make([][]int, len(l.Labels))
	for row := range l.Read {
		if label := l.predicted(row); label != noLabel {
			groups[label] = append(groups[label], row)
		}
	}
	slices.SortStableFunc(groups, func(a, b []int) int { return cmp.Compare(len(b), len(a)) })
	return slices.DeleteFunc(groups, func(rows []int) bool { return len(rows) == 0 })
}

// checkAnswers is an error unless the classifier has answered enough rows, and told some apart.
func (l *Ledger) checkAnswers() error {
	if answered := l.Coverage.RowsRead - l.Coverage.RowsRefused; answered < LeastRows/2 {
		refused := slices.IndexFunc(l.Read, func(a Answer) bool { return a.Fault != "" })
		return fault.TooLittle("the model answered only %d of %d rows, which is too few to look for shortcuts; row %d got %s",
			answered, len(l.Read), l.Rows[refused].RowIndex, l.Read[refused].Fault)
	}
	if groups := l.rowsByLabel(); len(groups) == 1 {
		return fault.TooLittle("the model gave one label, %q, to all %d rows that it read, so nothing shows what its other labels mean; "+
			"add rows that it labels otherwise, drop any --only-label, or check --text-column and --threshold",
			l.Labels[l.predicted(groups[0][0])], len(groups[0]))
	}
	return nil
}
