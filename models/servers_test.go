package models_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/models"
)

// A chatServer gives a status and a body for a request's fields and its prompt.
type chatServer func(r *http.Request, fields settings, prompt string) (int, any)

func (serve chatServer) spec(t *testing.T, path, fields string) models.Spec {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request settings
		_ = json.NewDecoder(r.Body).Decode(&request)
		status, body := serve(r, request, request["messages"].([]any)[0].(settings)["content"].(string))
		if status == http.StatusServiceUnavailable {
			w.Header().Set("Retry-After", "86400")
		}
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body)
	}))
	t.Cleanup(server.Close)
	return models.Spec{URI: server.URL + path, Options: options{"api": "openai", "prompt": "Is it so? {text}", "label_names": "no,yes", "fields": fields}}
}

func saysYes() (int, any) { return http.StatusOK, completion(place{"yes": 0.8, "no": 0.2}) }

func objects(status int, message string) (int, any) {
	return status, settings{"error": settings{"message": message}}
}

func stillThinks(field string) (int, any) {
	return http.StatusOK, settings{"choices": []any{settings{"message": settings{"content": "", field: "Let me see"}, "finish_reason": "length"}}}
}

func TestEachServerIsAskedInItsOwnWay(t *testing.T) {
	t.Setenv("DRIVEL_MODEL_TOKEN", "k3y")
	const bad = http.StatusBadRequest
	for name, c := range map[string]struct {
		path, fields string
		serve        chatServer
	}{
		"a reasoning model of OpenAI's": {"/v1", "", func(_ *http.Request, f settings, _ string) (int, any) {
			switch {
			case f["chat_template_kwargs"] != nil:
				return objects(bad, "Unknown parameter: 'chat_template_kwargs'.")
			case f["max_tokens"] != nil:
				return objects(bad, "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
			case f["reasoning_effort"] != "none":
				return objects(bad, "Unsupported parameter: 'logprobs' is not supported with this model.")
			}
			return saysYes()
		}},
		"no temperature": {"/v1", "", func(_ *http.Request, f settings, _ string) (int, any) {
			for _, field := range []string{"reasoning_effort", "temperature"} {
				if f[field] != nil {
					return objects(bad, "Unsupported parameter: "+field)
				}
			}
			return saysYes()
		}},
		"Azure": {"/openai/deployments/small?api-version=2024-10-21", "", func(r *http.Request, f settings, _ string) (int, any) {
			switch {
			case r.URL.String() != "/openai/deployments/small/chat/completions?api-version=2024-10-21":
				return objects(http.StatusNotFound, "Resource not found")
			case r.Header.Get("api-key") != "k3y" || r.Header.Get("Authorization") != "":
				return objects(http.StatusUnauthorized, "Access denied")
			case f["top_logprobs"].(float64) > 5:
				return objects(bad, "Invalid value for 'top_logprobs': must be less than or equal to 5.")
			}
			return saysYes()
		}},
		"Ollama": {"/v1", "", func(_ *http.Request, f settings, _ string) (int, any) {
			if f["reasoning_effort"] != "none" {
				return stillThinks("reasoning")
			}
			return saysYes()
		}},
		"vLLM": {"/v1", "", func(_ *http.Request, f settings, _ string) (int, any) {
			switch {
			case f["top_logprobs"].(float64) > 3:
				return bad, settings{"message": "Cannot request more than 3 logprobs.", "code": 400}
			case f["reasoning_effort"] != nil:
				return objects(bad, "reasoning_effort: Input should be 'low', 'medium' or 'high'")
			case fmt.Sprint(f["chat_template_kwargs"]) != "map[enable_thinking:false]":
				return stillThinks("reasoning_content")
			}
			return saysYes()
		}},
		"a model that must think": {"/v1", "", func(_ *http.Request, f settings, _ string) (int, any) {
			if f["max_tokens"].(float64) < 1000 {
				return http.StatusOK, completion(place{"<think>": 1}, place{" yes": 1})
			}
			return http.StatusOK, completion(place{"<think>": 1}, place{"no": 1}, place{"</think>": 1}, place{"yes": 0.8, "no": 0.2})
		}},
		"no room to think": {"/v1", "", func(_ *http.Request, f settings, _ string) (int, any) {
			if f["max_tokens"].(float64) < 1000 {
				return objects(bad, "Could not finish the message because max_tokens or model output limit was reached.")
			}
			return saysYes()
		}},
		"the user's fields": {"/v1", `{"temperature": null, "think": false}`, func(_ *http.Request, f settings, _ string) (int, any) {
			if _, has := f["temperature"]; has || f["think"] != false {
				return objects(bad, "no")
			}
			return saysYes()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			o := classify(t, openSpec(t, c.serve.spec(t, c.path, c.fields)), models.Input{Text: "a text"})[0]
			if o.Err != nil || o.Predicted() != 1 || fmt.Sprintf("%.3f", o.Probabilities()) != "[0.200 0.800]" {
				t.Errorf("got %+v", o)
			}
		})
	}
}

func TestAServerThatCannotBeMetNamesTheFlag(t *testing.T) {
	for _, serve := range []chatServer{
		func(*http.Request, settings, string) (int, any) {
			return objects(http.StatusBadRequest, "a field is missing")
		},
		func(*http.Request, settings, string) (int, any) { return stillThinks("reasoning") },
	} {
		_, err := models.OpenClassifier(t.Context(), serve.spec(t, "/v1", ""))
		fixture.Invalid(t, err, "--http-fields")
	}
	_, err := models.OpenClassifier(t.Context(), chatServer(nil).spec(t, "/v1?api-version=2024-10-21&key=secret", ""))
	fixture.Invalid(t, err, "query")
	_, err = models.OpenClassifier(t.Context(), chatServer(nil).spec(t, "/v1", `{"source": {"api_key": "k3y"}}`))
	fixture.Invalid(t, err, "a field for a secret")
}

func TestWhatWaitingCannotCureIsNotWaitedFor(t *testing.T) {
	var asked atomic.Int64
	model := openSpec(t, chatServer(func(_ *http.Request, _ settings, prompt string) (int, any) {
		asked.Add(1)
		switch {
		case strings.HasSuffix(prompt, "long"):
			return objects(http.StatusTooManyRequests, "Request too large for small on tokens per min (TPM): Limit 30000, Requested 40000.")
		case strings.HasSuffix(prompt, "broke"):
			return http.StatusTooManyRequests, settings{"error": settings{"message": "You exceeded your current quota", "code": "insufficient_quota"}}
		case strings.HasSuffix(prompt, "tomorrow"):
			return objects(http.StatusServiceUnavailable, "later")
		}
		return saysYes()
	}).spec(t, "/v1", ""))
	asked.Store(0)
	if got := classify(t, model, textsOf("long", "short")...); got[0].Err == nil || !strings.Contains(got[0].Err.Error(), "too large") || got[1].Err != nil {
		t.Errorf("got %+v", got)
	}
	_, err := model.Classify(t.Context(), textsOf("broke"))
	fixture.Invalid(t, err, "out of credit")
	if _, err = model.Classify(t.Context(), textsOf("tomorrow")); err == nil || !strings.Contains(err.Error(), "24h0m0s, which is more than --http-wait") {
		t.Errorf("got %v", err)
	}
	if n := asked.Load(); n != 5 {
		t.Errorf("it sent %d requests", n)
	}
}

// A token here is two bytes, so the number of words alone shows no cut.
func TestAPromptThatTheServerCutsIsTruncated(t *testing.T) {
	const window = 2048
	for _, cutTo := range []int{window, window/2 + 2} {
		var asked atomic.Int64
		model := openSpec(t, chatServer(func(_ *http.Request, _ settings, prompt string) (int, any) {
			asked.Add(1)
			tokens := len(prompt) / 2
			if tokens > window {
				tokens = cutTo
			}
			_, reply := saysYes()
			reply.(settings)["usage"] = settings{"prompt_tokens": tokens}
			return http.StatusOK, reply
		}).spec(t, "/v1", ""))
		var rows int64
		for words := 1; words < 700; words += 7 {
			rows++
			text := strings.Repeat("splendid ", words)
			want := len("Is it so? "+text)/2 > window
			if got := classify(t, model, models.Input{Text: text})[0]; got.Truncated != want {
				t.Errorf("cut to %d: %d words give %+v", cutTo, words, got)
			}
		}
		if extra := asked.Load() - rows; extra > 8 {
			t.Errorf("finding the window took %d requests", extra)
		}
	}
}

// serveTEI answers as Text Embeddings Inference does at /, for a head whose logits are always -2 and -3.
func serveTEI(t *testing.T, givesLogits bool) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Inputs any
			Raw    bool `json:"raw_scores"`
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		scores := []settings{{"label": "toxic", "score": 0.7310586}, {"label": "rude", "score": 0.2689414}}
		if request.Raw && givesLogits {
			scores = []settings{{"label": "toxic", "score": -2}, {"label": "rude", "score": -3}}
		}
		var answer any = scores
		if batch, _ := request.Inputs.([]any); len(batch) > 0 {
			if _, isText := batch[0].(string); !isText {
				answer = slices.Repeat([]any{scores}, len(batch))
			}
		}
		_ = json.NewEncoder(w).Encode(answer)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestASoftmaxIsNeverTakenForLogits(t *testing.T) {
	spec := models.Spec{URI: serveTEI(t, true), Options: options{"head": "sigmoid", "target_label": "toxic"}}
	for _, o := range classify(t, openSpec(t, spec), textsOf("a", "b")...) {
		if fmt.Sprintf("%.4f", o.Probabilities()[1]) != "0.1192" {
			t.Errorf("got %+v", o)
		}
	}
	spec.HTTP.Batch = 1
	if o := classify(t, openSpec(t, spec), textsOf("a")...)[0]; o.Predicted() != 0 {
		t.Errorf("got %+v", o)
	}
	spec.URI = serveTEI(t, false)
	_, err := models.OpenClassifier(t.Context(), spec)
	fixture.Invalid(t, err, "does not give its logits")
}

func TestAModelWithNoSoundProbabilitiesGivesOnlyLabels(t *testing.T) {
	written := func(label string, steps ...settings) (int, any) {
		return http.StatusOK, settings{"choices": []any{settings{"message": settings{"content": label}, "logprobs": settings{"content": steps}}}}
	}
	for name, c := range map[string]struct {
		fields string
		serve  chatServer
	}{
		"refused": {"", func(_ *http.Request, f settings, _ string) (int, any) {
			if f["logprobs"] != nil || f["top_logprobs"] != nil {
				return objects(http.StatusBadRequest, "Unsupported parameter: 'logprobs' is not supported with this model.")
			}
			return written("负")
		}},
		"merged, as by llama.cpp": {"", func(*http.Request, settings, string) (int, any) {
			last := settings{"token": "\uFFFD", "bytes": []int{0x9f}, "logprob": -0.01}
			return written("负", settings{"token": "负", "bytes": []int{0xe8, 0xb4, 0x9f}, "logprob": -0.01, "top_logprobs": []any{last}})
		}},
		"forbidden": {"", func(_ *http.Request, f settings, _ string) (int, any) {
			if f["logprobs"] != nil {
				return objects(http.StatusForbidden, "You are not allowed to request logprobs from this model")
			}
			return written("负")
		}},
		"left to think": {`{"max_completion_tokens": 4096}`, func(_ *http.Request, f settings, _ string) (int, any) {
			if f["reasoning_effort"] != nil {
				return written("正")
			}
			if f["logprobs"] != nil {
				return objects(http.StatusBadRequest, "logprobs is not supported with gpt-5.1")
			}
			return written("负")
		}},
		"ignored":       {"", func(*http.Request, settings, string) (int, any) { return written("负") }},
		"not asked for": {`{"logprobs": null}`, func(*http.Request, settings, string) (int, any) { return written("负") }},
	} {
		spec := c.serve.spec(t, "/v1", c.fields)
		spec.Options["label_names"] = "正,负"
		if o := classify(t, openSpec(t, spec), models.Input{Text: "a text"})[0]; o.Err != nil || o.Predicted() != 1 || o.Confidence(1) != nil {
			t.Errorf("%s: got %+v", name, o)
		}
	}
}
