package models_test

import (
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
)

// serveLogits answers as both kinds of server do, for a head whose logits are always 2 and 1.
func serveLogits(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Inputs     any
			Raw        bool `json:"raw_scores"`
			Parameters struct {
				Function string `json:"function_to_apply"`
			}
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		if _, isBarePair := request.Inputs.(map[string]any); isBarePair {
			http.Error(w, "unexpected keyword argument", http.StatusBadRequest)
			return
		}
		spam, toxic := 1/(1+math.Exp(-1)), 1/(1+math.Exp(1))
		if request.Raw || request.Parameters.Function == "none" {
			spam, toxic = 2, 1
		}
		_ = json.NewEncoder(w).Encode([][]settings{{{"label": "spam", "score": spam}, {"label": "toxic", "score": toxic}}})
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestALonePairIsSentAsAList(t *testing.T) {
	fixture.Must(t, classify(t, open(t, serveLogits(t)), models.Input{Context: "first", Text: "second"})[0].Err)
}

func TestANamedHeadIsAppliedToAServersLogits(t *testing.T) {
	url := serveLogits(t)
	for _, uri := range []string{url, url + "/predict"} {
		answer := func(head, threshold string) models.Output {
			options := map[string]string{models.OptionHead: head, models.OptionTargetLabel: "toxic", models.OptionThreshold: threshold}
			return classify(t, openSpec(t, models.Spec{URI: uri, Options: options}), models.Input{Text: "a text"})[0]
		}
		if got := answer("sigmoid", "0.5").Probabilities()[1]; math.Abs(got-1/(1+math.Exp(-1))) > 1e-6 {
			t.Errorf("%s gives the sigmoid %v", uri, got)
		}
		if got := answer("regression", "3"); *got.Score != 1 || got.Predicted() != 0 {
			t.Errorf("%s gives the score %v", uri, *got.Score)
		}
	}
}

func TestASoftmaxFromTEIIsNotTakenForAnyHead(t *testing.T) {
	spec := models.Spec{URI: serveLogits(t) + "/predict", Options: map[string]string{models.OptionTargetLabel: "toxic"}}
	_, err := models.OpenClassifier(t.Context(), spec)
	fixture.Invalid(t, err, "--head")
	spec.Options[models.OptionHead] = "softmax"
	if got := classify(t, openSpec(t, spec), models.Input{Text: "a text"})[0].Probabilities()[1]; math.Abs(got-1/(1+math.Exp(1))) > 1e-6 {
		t.Errorf("got %v", got)
	}
}
