package pipelines

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/fmath"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/schemas"
)

// A service serves lexicon in both formats, after its mood has had its say.
type service struct {
	*httptest.Server
	requests, busy, busiest atomic.Int64
	mood                    atomic.Pointer[mood]
}

// A mood reports whether it has dealt with the nth request.
type mood func(n int64, w http.ResponseWriter, r *http.Request) bool

func serve(t *testing.T) *service {
	t.Helper()
	s := new(service)
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *service) feel(m mood) {
	s.requests.Store(0)
	s.mood.Store(&m)
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.busiest.Store(max(s.busiest.Load(), s.busy.Add(1)))
	defer s.busy.Add(-1)
	n, m := s.requests.Add(1), s.mood.Load()
	if m != nil && *m != nil && (*m)(n, w, r) {
		return
	}
	inputs, bare := decodeInputs(r.URL.Path == "/predict", body)
	refused := func(in models.Input) bool { return len(in.Text) > 100 || r.URL.Path == "/singles" && in.Context != "" }
	if len(inputs) == 0 || slices.ContainsFunc(inputs, refused) {
		http.Error(w, "too long", http.StatusRequestEntityTooLarge)
		return
	}
	outputs, _ := lexicon.Classify(r.Context(), inputs)
	var lists []any
	for _, o := range outputs {
		p := fmath.Softmax(o.Logits)
		list := []any{map[string]any{"label": "negative", "score": p[0]}, map[string]any{"label": "positive", "score": p[1]}}
		if m != nil && n%2 == 0 {
			slices.Reverse(list)
		}
		if lists = append(lists, list); bare {
			lists = list
		}
	}
	_ = json.NewEncoder(w).Encode(lists)
}

func decodeInputs(tei bool, body []byte) (inputs []models.Input, bare bool) {
	var request struct{ Inputs any }
	_ = json.Unmarshal(body, &request)
	all, batch := request.Inputs.([]any)
	if !batch {
		all = []any{request.Inputs}
	}
	for _, item := range all {
		switch v := item.(type) {
		case []any:
			v = append([]any{""}, v...)
			inputs = append(inputs, models.Input{Context: v[len(v)-2].(string), Text: v[len(v)-1].(string)})
		case string:
			inputs = append(inputs, models.Input{Text: v})
		case map[string]any:
			inputs = append(inputs, models.Input{Context: v["text"].(string), Text: v["text_pair"].(string)})
		}
		if _, nested := item.([]any); nested != tei {
			return nil, false
		}
	}
	return inputs, !batch
}

func (s *service) job(t *testing.T, path, csv string) Job {
	t.Helper()
	job := newJob(t, map[string]string{"a.csv": csv})
	job.Model = models.Spec{URI: s.URL + path}
	return job
}

func TestBothFormatsGiveTheModelsAnswers(t *testing.T) {
	s, csv := serve(t), "premise,hypothesis\n,good\nbad bad,good\n,"+strings.Repeat("great ", 30)+"\n,dull\n"
	for _, path := range []string{"/", "/predict"} {
		job := s.job(t, path, csv)
		rows := predict(t, job)
		if *rows[0].Predicted != "positive" || *rows[1].Predicted != "negative" || rows[2].Status != "error" || *rows[3].Predicted != "negative" {
			t.Errorf("%s: %+v", path, rows)
		}
		job.Output, job.Model.Options = t.TempDir(), map[string]string{models.OptionMaxWords: "5", models.OptionLabelNames: "positive,negative"}
		if r := predict(t, job)[2]; !*r.Truncated || *r.Predicted != "positive" || r.Probabilities[0] < 0.99 {
			t.Errorf("%s: %+v", path, r)
		}
	}
	_, err := Predict(t.Context(), s.job(t, "/singles", csv))
	fixture.Invalid(t, err, "it takes no pairs")
}

func TestAStormyEndpointGivesACalmOnesTables(t *testing.T) {
	s := serve(t)
	calm := s.job(t, "/", reviews(0, 8))
	calm.Model.HTTP.Concurrency = 2
	want := searched(t, calm, RubbishDefaults())
	if s.busiest.Load() > 2 {
		t.Errorf("%d requests at once", s.busiest.Load())
	}
	s.feel(func(n int64, w http.ResponseWriter, r *http.Request) bool {
		switch n % 11 {
		case 1:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		case 4:
			<-r.Context().Done()
		case 7:
			w.WriteHeader(http.StatusBadGateway)
		case 9:
			w.Header().Set("Content-Length", "1000")
			fmt.Fprint(w, "[[")
		default:
			return false
		}
		return true
	})
	stormy := calm
	stormy.Output, stormy.Model.HTTP = t.TempDir(), models.HTTPLimits{Batch: 9, Timeout: 300 * time.Millisecond, Attempts: 20, Rate: 1000}
	if diff := cmp.Diff(want, searched(t, stormy, RubbishDefaults())); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(rowsOf[schemas.Metric](t, calm, "summary"), rowsOf[schemas.Metric](t, stormy, "summary")); diff != "" {
		t.Error(diff)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	s := serve(t)
	var refused atomic.Pointer[time.Time]
	s.feel(func(n int64, w http.ResponseWriter, _ *http.Request) bool {
		if n == 1 {
			refused.Store(new(time.Now()))
		}
		if time.Since(*refused.Load()) < time.Second {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		}
		return false
	})
	_, err := models.ResolveClassifier(t.Context(), models.Spec{URI: s.URL, HTTP: models.HTTPLimits{Attempts: 2}})
	fixture.Must(t, err)
}

func TestAnEndpointThatGoesWrongStopsTheRunResumably(t *testing.T) {
	answer := func(code int, body string) func(http.ResponseWriter) {
		return func(w http.ResponseWriter) { http.Error(w, body, code) }
	}
	for want, fail := range map[string]func(http.ResponseWriter){
		"answered 503":            answer(503, ""),
		"answered 400":            answer(400, "the model has crashed"),
		"finite scores":           answer(200, `[[{"label": "negative", "score": NaN}]]`),
		"with a probability":      answer(200, `[[{"label": "negative", "score": null}]]`),
		`scored ["negative"]`:     answer(200, `[[{"label": "negative", "score": 1}]]`),
		"0 lists of scores for 1": answer(200, `[]`),
	} {
		s := serve(t)
		job := s.job(t, "/", reviews(0, 4))
		job.Model.HTTP = models.HTTPLimits{Batch: 1, Attempts: 1}
		s.feel(func(n int64, w http.ResponseWriter, _ *http.Request) bool {
			if n > 5 {
				fail(w)
			}
			return n > 5
		})
		if _, err := Predict(t.Context(), job); err == nil || errors.Is(err, ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		s.feel(nil)
		job.Model.HTTP.Batch = 2
		if rows := predict(t, job); slices.ContainsFunc(rows, func(r schemas.Prediction) bool { return r.Status != "ok" }) {
			t.Errorf("%s: %+v", want, rows)
		}
	}
}

func TestTheTokenGoesOnlyToTheEndpoint(t *testing.T) {
	s := serve(t)
	s.feel(func(_ int64, w http.ResponseWriter, r *http.Request) bool {
		got := r.Header.Get("Authorization")
		if got != "Bearer secret-right" {
			http.Error(w, "bad token: "+got, http.StatusUnauthorized)
		}
		return got != "Bearer secret-right"
	})
	job := s.job(t, "/", reviews(0, 2))
	t.Setenv("HF_TOKEN", "secret-right")
	for uri, token := range map[string]string{s.URL: "", s.URL + "/": "secret-wrong", s.URL + "?user=a@b&key=secret": "", strings.Replace(s.URL, "//", "//u:secret@", 1): ""} {
		t.Setenv("DRIVEL_MODEL_TOKEN", token)
		job.Model.URI = uri
		_, err := Predict(t.Context(), job)
		if fixture.Invalid(t, err, "DRIVEL_MODEL_TOKEN"); strings.Contains(err.Error(), "secret") {
			t.Error(err)
		}
	}
	t.Setenv("DRIVEL_MODEL_TOKEN", "secret-right")
	job.Model.URI = s.URL
	if predict(t, job); strings.Contains(fmt.Sprint(contents(t, job.Output)), "secret") {
		t.Error("the token is in the run's folder")
	}
}
