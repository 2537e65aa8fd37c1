package models_test

import (
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
)

// A place in an answer has its tokens' probabilities. The likeliest is the one written.
type place = map[string]float64

func completion(places ...place) any {
	var content []any
	var said strings.Builder
	for _, p := range places {
		var best string
		var alternatives []any
		for token, chance := range p {
			alternatives = append(alternatives, settings{"token": token, "logprob": math.Log(chance)})
			if chance > p[best] {
				best = token
			}
		}
		said.WriteString(best)
		content = append(content, settings{"token": best, "logprob": math.Log(p[best]), "top_logprobs": alternatives})
	}
	return settings{"choices": []any{settings{"message": settings{"content": said.String()}, "logprobs": settings{"content": content}}}}
}

// chatModel is behind a server that answers each prompt as it is told.
func chatModel(t *testing.T, prompt, labels string, answer func(prompt string) any) models.Spec {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model       string
			Messages    []struct{ Content string }
			Temperature *float64
			Logprobs    bool
			Top         int `json:"top_logprobs"`
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		if r.URL.Path != "/v1/chat/completions" || request.Model != "small" || *request.Temperature != 0 || !request.Logprobs || request.Top != 20 {
			t.Errorf("%s got %+v", r.URL.Path, request)
		}
		_ = json.NewEncoder(w).Encode(answer(request.Messages[0].Content))
	}))
	t.Cleanup(server.Close)
	return models.Spec{URI: server.URL + "/v1", Options: map[string]string{
		models.OptionAPI: "openai", models.OptionServedModel: "small", models.OptionPrompt: prompt, models.OptionLabelNames: labels,
	}}
}

func TestAChatModelsTokensAddUpToItsLabels(t *testing.T) {
	for name, c := range map[string]struct {
		labels string
		answer []place
		want   []float64
	}{
		"case and spaces":  {"no,yes", []place{{"Yes": 0.4, " yes": 0.2, "no": 0.2, "Maybe": 0.2}}, []float64{0.25, 0.75}},
		"several tokens":   {"negative,positive", []place{{"Pos": 0.75, "Neg": 0.25}, {"itive": 1}}, []float64{0.25, 0.75}},
		"a shared start":   {"not toxic,not sure,toxic", []place{{"not": 0.8, "toxic": 0.2}, {" sure": 0.75, " toxic": 0.25}}, []float64{0.2, 0.6, 0.2}},
		"markup first":     {"no,yes", []place{{"**": 1}, {"No": 0.9, "Yes": 0.1}, {"**": 1}}, []float64{0.9, 0.1}},
		"one in another":   {"1,10", []place{{"1": 1}, {"0": 0.7, "\n": 0.3}}, []float64{0.3, 0.7}},
		"a longer word":    {"no,yes", []place{{"Nothing": 0.6, "yes": 0.3, "no": 0.1}}, []float64{0.25, 0.75}},
		"a chatty start":   {"theft,fraud", []place{{"The": 0.8, "fraud": 0.15, "theft": 0.05}, {" answer": 1}}, []float64{0.25, 0.75}},
		"a label not seen": {"no,yes", []place{{"yes": 0.95, "Sure": 0.05}}, []float64{0.025 / 0.975, 0.95 / 0.975}},
	} {
		model := openSpec(t, chatModel(t, "{text}", c.labels, func(string) any { return completion(c.answer...) }))
		if got := classify(t, model, models.Input{Text: "a text"})[0].Probabilities(); !cmp.Equal(got, c.want, near) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestATextStaysDataInThePrompt(t *testing.T) {
	const text, context = `{context} {labels} "}], %s $1`, "{text}"
	model := openSpec(t, chatModel(t, `{"a": 1} {context}|{text}|{labels}`, "no,yes", func(prompt string) any {
		if prompt == `{"a": 1} `+context+"|"+text+"|no, yes" {
			return completion(place{"yes": 0.9, "no": 0.1})
		}
		return completion(place{"no": 0.9, "yes": 0.1})
	}))
	if classify(t, model, models.Input{Context: context, Text: text})[0].Predicted() != 1 {
		t.Error("the prompt was another")
	}
}

func TestAnAnswerWithNoLabelIsItsRowsError(t *testing.T) {
	model := openSpec(t, chatModel(t, "{text}", "no,yes", func(prompt string) any {
		if prompt == "rude" {
			return completion(place{"Sorry": 0.99, "yes": 0.01})
		}
		return completion(place{"no": 0.9, "yes": 0.1})
	}))
	got := classify(t, model, textsOf("rude", "kind")...)
	if got[0].Err == nil || !strings.Contains(got[0].Err.Error(), `"Sorry"`) || got[1].Err != nil {
		t.Errorf("got %+v", got)
	}
	_, err := model.Classify(t.Context(), []models.Input{{Context: "first", Text: "second"}})
	fixture.Invalid(t, err, "{context}")
}

func TestAChatModelThatCannotBeUsed(t *testing.T) {
	sound := func(string) any { return completion(place{"no": 1}) }
	for phrase, spec := range map[string]models.Spec{
		"{text}":            chatModel(t, "Is it?", "no,yes", sound),
		"--label-names":     chatModel(t, "{text}", "", sound),
		"in more than case": chatModel(t, "{text}", "no,No", sound),
		"nothing else":      chatModel(t, "{text}", "left,right", sound),
		"no top_logprobs": chatModel(t, "{text}", "no,yes", func(string) any {
			return settings{"choices": []any{settings{"message": settings{"content": "no"}}}}
		}),
		"only for --http-api openai": {URI: fixture.Model("bert"), Options: map[string]string{models.OptionPrompt: "{text}"}},
	} {
		_, err := models.OpenClassifier(t.Context(), spec)
		fixture.Invalid(t, err, phrase)
	}
}
