package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// A scorer gives a text's probability of being positive, or else an HTTP status for the whole request.
type scorer func(text string) (positive float64, status int)

// A mock is an endpoint with the labels negative and positive.
type mock struct {
	url    string
	scorer atomic.Pointer[scorer]
	texts  atomic.Int64
	// shuffles has it answer a batch in another order.
	shuffles atomic.Bool
	// token is the last that it was sent.
	token atomic.Value
}

func newMock(t *testing.T, s scorer) *mock {
	t.Helper()
	m := new(mock)
	m.become(s)
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *mock) become(s scorer) { m.scorer.Store(&s) }

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.token.Store(r.Header.Get("Authorization"))
	var request struct{ Inputs any }
	_ = json.NewDecoder(r.Body).Decode(&request)
	inputs, isBatch := request.Inputs.([]any)
	if !isBatch {
		inputs = []any{request.Inputs}
	}
	var lists []string
	for _, text := range inputs {
		m.texts.Add(1)
		positive, status := (*m.scorer.Load())(text.(string))
		if status != 0 {
			w.WriteHeader(status)
			return
		}
		lists = append(lists, fmt.Sprintf(`[{"label": "negative", "score": %v}, {"label": "positive", "score": %v}]`, 1-positive, positive))
	}
	if m.shuffles.Load() {
		rand.Shuffle(len(lists), func(i, j int) { lists[i], lists[j] = lists[j], lists[i] })
	}
	fmt.Fprintf(w, "[%s]", strings.Join(lists, ","))
}

// byWord gives one score to texts that hold a word, and another to the rest.
func byWord(word string, with, without float64) scorer {
	return func(text string) (float64, int) {
		if strings.Contains(text, word) {
			return with, 0
		}
		return without, 0
	}
}
