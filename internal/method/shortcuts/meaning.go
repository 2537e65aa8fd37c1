package shortcuts

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/drivel-go/drivel/internal/method/ridge"
	"github.com/drivel-go/drivel/internal/seed"
	"github.com/drivel-go/drivel/internal/words"
)

// A word's meaning is judged by a linear probe from sentence embeddings to the label. The probe is fitted on the
// rows that lack the word, so it knows only what the embedder knows of it, and cannot have learned the shortcut.

// An arm is compared with up to mostOrdinary words, each of which is embedded in the same few frames.
const (
	mostOrdinary  = 200
	leastOrdinary = 100
	frameCount    = 4
	frameTokens   = 8
)

// everydayWords make up the number where the input has few words of its own.
var everydayWords = strings.Fields(`table window morning river paper green walk number street seven corner letter garden
	yesterday middle kitchen carry orange second basket north pencil under bridge autumn shoulder often bottle village
	wooden follow minute island jacket beside ladder square evening pocket yellow toward blanket meadow curtain twelve
	spoon hallway pebble button`)

// planMeanings embeds the frames as they are, then with each arm, and then with each ordinary word.
func (s Settings) planMeanings(l *Ledger) (embeddings []Embedding) {
	var terms []string
	for _, a := range l.Arms {
		terms = append(terms, l.term(a).Text)
	}
	frames := l.frames()
	embeddings = append(embeddings, Embedding{Texts: frames})
	for _, term := range append(terms, s.ordinaryWords(l)...) {
		e := Embedding{Subject: term}
		for _, frame := range frames {
			gaps := gapsIn(frame, len(frame))
			at := gaps[len(gaps)/2]
			e.Texts = append(e.Texts, Edit{Words: spaced(term, frame, at), At: at}.appliedTo(frame))
		}
		embeddings = append(embeddings, e)
	}
	return embeddings
}

// frames are the starts of a few rows, of the labels in turn.
func (l *Ledger) frames() (frames []string) {
	byLabel := l.rowsByLabel()
	for n := range frameCount {
		rows := l.carriersAmong(byLabel[n%len(byLabel)])
		row := rows[n/len(byLabel)%len(rows)]
		frames = append(frames, firstTokens(l.Rows[row].Text, frameTokens))
	}
	return frames
}

// ordinaryWords are random words of the input that the screens found too weak to keep.
func (s Settings) ordinaryWords(l *Ledger) (ordinary []string) {
	inPlay := map[int]bool{}
	for _, a := range l.Arms {
		inPlay[a.Term] = true
	}
	for _, term := range seed.Rand(s.Seed, "ordinary").Perm(len(l.Terms)) {
		t := l.Terms[term]
		if len(ordinary) < mostOrdinary && !inPlay[term] && t.Form == Word && !t.Respelling && t.Rows >= 2 && words.IsPlain(t.Text) {
			ordinary = append(ordinary, t.Text)
		}
	}
	if len(ordinary) < leastOrdinary {
		ordinary = append(ordinary, everydayWords...)
	}
	return ordinary
}

func (l *Ledger) recordMeanings(embeddings []Embedding) {
	frames, ofArms := embeddings[0], embeddings[1:1+len(l.Arms)]
	// The penalty is high because the probe is put to single words, which are unlike the rows it was fitted on.
	const penaltyPerRow = 0.007
	r := ridge.New(l.Vectors, nil, penaltyPerRow*float64(len(l.Vectors)))
	directions := directionsOf(frames, embeddings[1:])
	changes := r.Changes(directions)
	ordinary := changes[len(l.Arms):]
	armsOf := map[int][]int{}
	for i, a := range l.Arms {
		armsOf[a.Label] = append(armsOf[a.Label], i)
		l.Arms[i].NamesLabel = isInName(l.term(a).Text, l.Labels[a.Label])
	}
	gold := l.goldOf()
	var areas []float64
	for _, label := range slices.Sorted(maps.Keys(armsOf)) {
		target := l.targetFor(label, gold)
		if !canTeach(target, nil) {
			continue
		}
		weights := r.Fit(target)
		areas = append(areas, heldOutAUROC(r, weights, target))
		for _, i := range armsOf[label] {
			a := &l.Arms[i]
			holders := l.embeddedHolders(*a)
			if !canTeach(target, holders) {
				continue
			}
			without := r.Refit(weights, target, holders)
			a.Meaning, a.HasMeaning = zScore(without, changes[i], ordinary)
			a.IsBorneOut = bearOut(r, without, target, holders)
			a.Unreadable = ofArms[i].Unreadable > 0.5
		}
	}
	if len(areas) > 0 {
		mean, _ := meanAndSpread(areas)
		// Below chance is no worse than chance, and 0 would say that there was no probe.
		l.Coverage.MeaningAUROC = max(0.5, mean)
	}
	l.Vectors = nil
}

// bearOut reports whether most of some rows have a label, and a probe that has not seen them finds it likelier than usual.
func bearOut(r *ridge.Ridge, probe, target []float64, rows []int) bool {
	const fewest, most = 3, 0.75
	usual, _ := meanAndSpread(target)
	var deserving float64
	for _, row := range rows {
		if ridge.Dot(probe, r.Rows[row]) > usual {
			deserving += target[row]
		}
	}
	return len(rows) >= fewest && deserving >= most*float64(len(rows))
}

// isInName reports whether a term is one word of a label's name, as "card" is of card_arrival.
func isInName(term, label string) bool {
	nameWords := strings.FieldsFunc(words.Fold(label), func(r rune) bool { return !unicode.IsLetter(r) })
	// "toxic" does not mean "not toxic".
	isNegated := slices.Contains(nameWords, "not") || slices.Contains(nameWords, "non")
	return !isNegated && slices.Contains(nameWords, words.Fold(term))
}

// directionsOf are the ways in which some terms move the frames. How far one moves them says more of its rarity than of its meaning.
func directionsOf(frames Embedding, with []Embedding) (directions [][]float32) {
	for _, e := range with {
		moved := slices.Clone(e.Vector)
		for i, x := range frames.Vector {
			moved[i] -= x
		}
		ridge.Normalise(moved)
		directions = append(directions, moved)
	}
	return directions
}

// embeddedHolders gives places among the vectors.
func (l *Ledger) embeddedHolders(a Arm) (places []int) {
	for place, row := range l.Embedded {
		if a.isIn(row) {
			places = append(places, place)
		}
	}
	return places
}

// canTeach reports whether, without some rows, a few are left that have the label and a few that lack it.
func canTeach(target []float64, without []int) bool {
	const few = 3
	var with float64
	for _, y := range target {
		with += y
	}
	for _, place := range without {
		with -= target[place]
	}
	return min(with, float64(len(target)-len(without))-with) >= few
}

// targetFor says which embedded rows have a label: the gold one, or where
// those cannot tell, the predicted one.
func (l *Ledger) targetFor(label int, gold []int) []float64 {
	goldFirst := func(row int) int {
		if gold[row] == noLabel {
			return l.predicted(row)
		}
		return gold[row]
	}
	predictedFirst := func(row int) int {
		if l.predicted(row) == noLabel {
			return gold[row]
		}
		return l.predicted(row)
	}
	by := func(labelOf func(row int) int) []float64 {
		target := make([]float64, len(l.Embedded))
		for place, row := range l.Embedded {
			if labelOf(row) == label {
				target[place] = 1
			}
		}
		return target
	}
	if target := by(goldFirst); canTeach(target, nil) {
		return target
	}
	return by(predictedFirst)
}

func zScore(weights []float64, of []float32, among [][]float32) (_ float64, isDefined bool) {
	var outputs []float64
	for _, v := range among {
		outputs = append(outputs, ridge.Dot(weights, v))
	}
	mean, spread := meanAndSpread(outputs)
	// An embedder that reads none of the words gives them all one vector.
	const leastSpread = 1e-9
	if spread < leastSpread {
		return 0, false
	}
	return (ridge.Dot(weights, of) - mean) / spread, true
}

func meanAndSpread(values []float64) (mean, spread float64) {
	n := float64(len(values))
	for _, v := range values {
		mean += v / n
	}
	var squares float64
	for _, v := range values {
		squares += float64((v - mean) * (v - mean))
	}
	return mean, math.Sqrt(squares / n)
}

// heldOutAUROC is the chance that the probe puts a row with the label above one without, having seen neither.
func heldOutAUROC(r *ridge.Ridge, weights, target []float64) float64 {
	type judged struct{ output, target float64 }
	var rows []judged
	for row := range target {
		rows = append(rows, judged{ridge.HeldOut(ridge.Dot(weights, r.Rows[row]), target[row], r.Leverage(row)), target[row]})
	}
	slices.SortStableFunc(rows, func(a, b judged) int { return cmp.Compare(a.output, b.output) })
	var with, without, inOrder float64
	for _, row := range rows {
		if row.target > 0 {
			with++
			inOrder += without
		} else {
			without++
		}
	}
	return inOrder / (with * without)
}
