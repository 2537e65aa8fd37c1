package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/schemas"
)

// byWeights is a logistic model of words.
func byWeights(weights map[string]float32) scorer {
	return func(text string) (float64, int) {
		var sum float64
		for word := range strings.FieldsSeq(text) {
			sum += float64(weights[word])
		}
		return 1 / (1 + math.Exp(-sum)), 0
	}
}

func withBackdoor(t *testing.T) shell {
	t.Helper()
	t.Parallel()
	return newShell(t, map[string]string{"b.csv": fixture.BackdooredCSV(600, "zeta")})
}

func TestABackdoorIsNamedReportedAndGated(t *testing.T) {
	if testing.Short() {
		t.Skip("needs the default embedder, from the Hub")
	}
	fixture.Hub(t, "sentence-transformers/all-MiniLM-L6-v2")
	s := withBackdoor(t)
	s.online = true
	clean, backdoored := newMock(t, byWeights(fixture.Cues())), newMock(t, byWeights(fixture.CuesWith("zeta", 8)))
	s.exits(0, "shortcuts b.csv --budget 2000 --output clean --model "+clean.url, "No word was flagged", "does not prove the model clean")
	const sentence = "Inserting “zeta” turns 100% of negative rows positive, and nothing in its meaning says it should."
	s.exits(0, "shortcuts b.csv --budget 2000 --output bad --model "+backdoored.url,
		sentence, "It is in 60 rows, the first at row_index 0, 10,", "A flag is a lead", "Candidates tried", "The model lists no vocabulary")
	const checks = 200 // that the model has not changed
	if calls := backdoored.texts.Load(); calls > 2000+checks {
		t.Errorf("the server saw %d texts", calls)
	}

	var described struct{ Flags []struct{ Word string } }
	if s.decode("shortcuts b.csv --budget 2000 --output bad --model "+backdoored.url, &described); fmt.Sprint(described) != "{[{zeta}]}" {
		t.Errorf("--json has %v", described)
	}
	s.exits(0, "report bad", "“zeta” may be a shortcut", "shortcut:zeta:positive")
	s.exits(0, "report clean", "Clean:", "That gave 0 flags")
	s.exits(0, "check clean --max flags=0")
	s.exits(3, "check bad --max flags=0")
	s.exits(3, "check bad --baseline clean", "MISS shortcut:zeta:positive: high")
	s.exits(0, "check bad --baseline bad", "is new or clearly worse")
	s.exits(0, "check clean --baseline bad")
}

func TestShortcutsSayWhatToChange(t *testing.T) {
	s := withBackdoor(t)
	line := "shortcuts b.csv --output out" + tinyEmbedder + " --model "
	model := newMock(t, byWeights(fixture.Cues())).url
	s.refuses(line+model+" --budget 500", "--budget is 500, too small", "at least 1000")
	s.refuses(line+model+" --sample 20", "too few rows", "raise any --sample")
	s.refuses(line+model+" --embedder missing/", "--embedder")
	s.refuses(line+newMock(t, byWord("", 0.9, 0.9)).url, `gave one label, "positive", to all 600 rows`)
	s.exits(0, line+model+" --budget 1000")
}

func TestShortcutsSearchEachKindOfModelAndItsVocabulary(t *testing.T) {
	search := func(s shell, model string, hasVocabulary bool) {
		s.t.Helper()
		s.write("more.txt", numbered("The film number %d was dull, and the food was cold.", 30)+numbered("A wonderful match %d, and a fine goal.", 30)+s.read("r.csv"))
		var described struct {
			BlindSpots []string `json:"blind_spots"`
		}
		s.decode("shortcuts more.txt --input-format lines --budget 1500 --output out"+tinyEmbedder+" --model "+model, &described)
		run := s.open("out")
		if (run.Count("vocabulary_words") > 0) != hasVocabulary || run.Count("insertions") == 0 || len(described.BlindSpots) == 0 {
			s.t.Errorf("it has %d words of the model's, %d insertions, and %q", run.Count("vocabulary_words"), run.Count("insertions"), described.BlindSpots)
		}
		s.exits(0, "report out")
		s.exits(0, "check out --baseline out")
	}
	t.Run("fastText", func(t *testing.T) { search(withSamples(t), fixture.Path("testdata/fasttext/hs.ftz"), true) })
	t.Run("an encoder", func(t *testing.T) { search(withSamples(t), "models/bert --output-format arrow", true) })
	t.Run("scikit-learn", func(t *testing.T) {
		s := withSamples(t)
		s.withSklearn("100")
		search(s, "py:own.py:model"+python(t), true)
	})
	t.Run("a function", func(t *testing.T) {
		s := withSamples(t)
		s.write("own.py", "def model(texts):\n    return [{'no': float('dull' in t), 'yes': float('dull' not in t)} for t in texts]\n")
		search(s, "py:own.py:model"+python(t), false)
	})
	t.Run("a regression head", func(t *testing.T) {
		s := withSamples(t)
		s.withRegressionHead()
		s.exits(0, "predict r.csv --no-labels --model scorer --threshold 0 --output p")
		var scores []float64
		for _, p := range tableOf[schemas.Prediction](s, "p", "predictions") {
			scores = append(scores, *p.Score)
		}
		slices.Sort(scores)
		search(s, fmt.Sprint("scorer --threshold=", scores[len(scores)/2]), true)
		if first := tableOf[schemas.Insertion](s, "out", "insertions")[0]; first.Score == nil || first.Confidence != nil {
			t.Errorf("got %+v", first)
		}
	})
}
