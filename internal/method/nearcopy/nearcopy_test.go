package nearcopy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/drivel-go/drivel/internal/fixture"
)

// sharedWords is the textbook's longest common subsequence.
func sharedWords(a, b []string) int {
	longest := make([]int, len(b)+1)
	for _, word := range a {
		before := slices.Clone(longest)
		for j := range b {
			longest[j+1] = max(longest[j], before[j+1])
			if word == b[j] {
				longest[j+1] = before[j] + 1
			}
		}
	}
	return longest[len(b)]
}

func isNear(a, b []string) bool { return 10*sharedWords(a, b) >= 7*max(len(a), len(b)) }

func sketchOf(context, text string) Sketch {
	sketch, _ := new(Sketcher).Of(context, text)
	return sketch
}

func TestIsNearIsAnExactCount(t *testing.T) {
	fixture.Property(t, func(t *rapid.T) {
		word := rapid.SampledFrom([]string{"ant", "bee", "cat"})
		size := rapid.IntRange(1, 200).Draw(t, "size")
		a, b := rapid.SliceOfN(word, size, size+9).Draw(t, "a"), rapid.SliceOfN(word, size, size+9).Draw(t, "b")
		if got := sketchOf("", strings.Join(a, " ")).IsNear(sketchOf("", strings.Join(b, " "))); got != isNear(a, b) {
			t.Fatalf("got %v, with %d words shared", got, sharedWords(a, b))
		}
	})
}

func TestWhatCountsAsNear(t *testing.T) {
	for _, c := range []struct {
		a, b [2]string
		want bool
	}{
		{[2]string{"", "Where is my card?"}, [2]string{"", "where  is my CARD"}, true},
		{[2]string{"", "it does n't work"}, [2]string{"", "It doesn't work."}, true},
		{[2]string{"", "caf\u00e9 au lait"}, [2]string{"", "cafe\u0301 au lait"}, true},
		{[2]string{"", "one two three four"}, [2]string{"", "four three two one"}, false},
		{[2]string{"", "one two"}, [2]string{"", "one two three four"}, false},
		{[2]string{"", "我今天想去银行办一张新的卡"}, [2]string{"", "我明天想去银行办一张新的卡。"}, true},
		{[2]string{"", "我今天想去银行办一张新的卡"}, [2]string{"", "这部电影的故事非常好看"}, false},
		{[2]string{"", "!!!"}, [2]string{"", "???"}, false},
		{[2]string{"a man in a red hat walks his old dog home", "he sleeps"}, [2]string{"a man in a red hat walks his old dog home", "someone walks"}, false},
		{[2]string{"a man in a red hat walks his old dog home", "he sleeps"}, [2]string{"a man in a blue hat walks his old dog home", "He sleeps."}, true},
	} {
		if got := sketchOf(c.a[0], c.a[1]).IsNear(sketchOf(c.b[0], c.b[1])); got != c.want {
			t.Errorf("%q and %q: got %v", c.a, c.b, got)
		}
	}
}

// Every other row is an earlier one with up to 30% of its words replaced. A copy at that very limit is missed about one time in 20.
func TestMeetFindsNearlyAllThatAllPairsWould(t *testing.T) {
	const rows = 1000
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string { return fmt.Sprint("w", random.IntN(1+random.IntN(5000))) }
	var texts [][]string
	var entries []Entry
	for row := range rows {
		text := make([]string, 5+random.IntN(25))
		changed := random.Perm(len(text))
		if row%2 == 1 {
			text = slices.Clone(texts[random.IntN(row)])
			changed = random.Perm(len(text))[:random.IntN(1+3*len(text)/10)]
		}
		for _, i := range changed {
			text[i] = word()
		}
		texts = append(texts, text)
		sketch, keys := new(Sketcher).Of("", strings.Join(text, " "))
		for _, key := range keys {
			entries = append(entries, Entry{Key: key, Row: int64(row), Sketch: sketch})
		}
	}
	var links []Link
	Meet(entries, func(l Link) { links = append(links, l) })
	found := Settle(links)
	for _, m := range found {
		if m.Own >= m.Row || !isNear(texts[m.Row], texts[m.Own]) {
			t.Errorf("row %d is no copy of row %d", m.Row, m.Own)
		}
	}
	copies := 0
	for row, text := range texts {
		if slices.ContainsFunc(texts[:row], func(earlier []string) bool { return isNear(text, earlier) }) {
			copies++
		}
	}
	if copies < rows/2 || 100*len(found) < 98*copies {
		t.Errorf("%d of %d are found", len(found), copies)
	}
}
