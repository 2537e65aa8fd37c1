package fasttext

import (
	"math"
	"slices"

	"github.com/drivel-go/drivel/internal/fmath"
)

// A loss has the number that the file gives it.
type loss int

const (
	hierarchical loss = iota + 1
	negativeSampling
	softmax
	oneVsAll
)

// applyLoss turns the output layer's scores into logits. Under a softmax they already are.
func (m *Model) applyLoss(scores []float32, s *Scratch) {
	switch m.loss {
	case hierarchical:
		m.descend(scores, s)
	case negativeSampling, oneVsAll:
		for i, score := range scores {
			scores[i] = tabledLogit(score)
		}
	case softmax:
	}
}

// tabledLogit is the logit of the probability that fastText gives to a score. It looks a sigmoid up in
// 512 steps from -8 to 8, and gives 0 or 1 beyond those. There the logit is within 1e-5 of that, and keeps its slope.
func tabledLogit(score float32) float32 {
	const edge, stepsPerUnit, jump = 8, 32, 4
	switch {
	case score < -edge:
		return score - jump
	case score > edge:
		return score + jump
	}
	step := math.Floor(float64((score + edge) * stepsPerUnit))
	return float32(step/stepsPerUnit - edge)
}

// A node of the tree has two children. Numbers below the count of labels are labels, and the rest are nodes, in order.
type node struct{ left, right int }

// huffmanTree joins the two rarest until one is left. Labels come commonest first, and a tie goes to a node.
func huffmanTree(labelCounts []int) (tree []node) {
	labels := len(labelCounts)
	counts := slices.Clone(labelCounts)
	nextLabel := labels - 1
	nextNode := labels
	rarest := func() int {
		noNodeWaits := nextNode == len(counts)
		if nextLabel >= 0 && (noNodeWaits || counts[nextLabel] < counts[nextNode]) {
			nextLabel--
			return nextLabel + 1
		}
		nextNode++
		return nextNode - 1
	}
	for range labels - 1 {
		left := rarest()
		right := rarest()
		tree = append(tree, node{left, right})
		counts = append(counts, counts[left]+counts[right])
	}
	return tree
}

// smoothing is what fastText adds to the chance of each turn.
const smoothing = 1e-5

// descend replaces the nodes' scores by each label's log-probability, which is that of the turns from the root to it.
func (m *Model) descend(scores []float32, s *Scratch) {
	labels := len(scores)
	s.nodes = slices.Grow(s.nodes[:0], 2*labels)[:2*labels-1]
	chance := s.nodes
	chance[len(chance)-1] = 1
	for i, n := range slices.Backward(m.tree) {
		right := 1 / (1 + fmath.QuickExp(-float64(scores[i])))
		chance[n.left] = chance[labels+i] * (1 - right + smoothing)
		chance[n.right] = chance[labels+i] * (right + smoothing)
	}
	for label := range scores {
		scores[label] = float32(fmath.QuickLog(max(chance[label], 1e-300)))
	}
}
