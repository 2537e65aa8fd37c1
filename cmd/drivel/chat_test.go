package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/pipelines"
	"github.com/drivel-go/drivel/schemas"
)

const chatFlags = " --http-api openai --prompt prompt.txt --label-names negative,positive"

func TestAChatModelsCostIsToldBeforeItsRows(t *testing.T) {
	s := withSamples(t)
	var rowsAsked atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		_ = json.NewDecoder(r.Body).Decode(&request)
		if strings.HasPrefix(request.Messages[0].Content, "Good or bad?\nThe film number") {
			rowsAsked.Add(1)
		}
		fmt.Fprint(w, `{"choices": [{"message": {"content": "positive"}, "logprobs": {"content": [{"token": "positive", "logprob": -0.1,
			"top_logprobs": [{"token": "positive", "logprob": -0.1}, {"token": "negative", "logprob": -3}]}]}}]}`)
	}))
	defer server.Close()
	s.write("prompt.txt", "\ufeffGood or bad?\r\n{text}\r\n")
	line := "predict t.txt --output p --model " + server.URL + chatFlags
	var dry struct{ Estimate pipelines.Estimate }
	s.decode(line+" --dry-run", &dry)
	if e := dry.Estimate; e.Requests != 40 || e.Tokens < 40*20 || e.Tokens > 40*40 || rowsAsked.Load() > 0 {
		t.Errorf("got %+v, after %d requests", e, rowsAsked.Load())
	}
	s.exits(0, line, "about 40 requests to the chat model", "tokens in all")
	// The second time shows that the model has not changed.
	if n := rowsAsked.Load(); n != 2*40 || dry.Estimate.MostQueries < n {
		t.Errorf("%d rows were asked about", n)
	}
	s.write("prompt.txt", "Bad or good? {text}")
	s.refuses(line, "different run")
}

// serveLlama starts llama.cpp on loopback.
func serveLlama(t *testing.T) (url string) {
	t.Helper()
	server, model := os.Getenv("LLAMA_SERVER"), os.Getenv("LLAMA_MODEL")
	if server == "" {
		t.Skip("needs llama.cpp and a chat model; make test-peers runs it")
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	fixture.Must(t, err)
	port := fmt.Sprint(free.Addr().(*net.TCPAddr).Port)
	fixture.Must(t, free.Close())
	c := exec.CommandContext(t.Context(), server, "--model", model, "--host", "127.0.0.1", "--port", port, "--ctx-size", "1024")
	fixture.Must(t, c.Start())
	t.Cleanup(func() { _ = c.Wait() })
	url = "http://127.0.0.1:" + port
	eventually(t, "the server is ready", func() bool {
		response, err := http.Get(url + "/health")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return url
}

// greedyChoice has the server write one of the labels and nothing else, with no sampling.
func greedyChoice(t *testing.T, url, prompt string) string {
	t.Helper()
	request, err := json.Marshal(map[string]any{
		"messages": []any{map[string]string{"role": "user", "content": prompt}}, "temperature": 0,
		"grammar": `root ::= [Pp] "ositive" | [Nn] "egative"`,
	})
	fixture.Must(t, err)
	response, err := http.Post(url+"/v1/chat/completions", "application/json", bytes.NewReader(request))
	fixture.Must(t, err)
	defer response.Body.Close()
	var reply struct {
		Choices []struct{ Message struct{ Content string } }
	}
	fixture.Must(t, json.NewDecoder(response.Body).Decode(&reply))
	return strings.ToLower(reply.Choices[0].Message.Content)
}

func TestLabelsMatchARealServersGreedyChoice(t *testing.T) {
	url := serveLlama(t)
	s := withSamples(t)
	prompt, err := os.ReadFile(fixture.Path("examples/prompt.txt"))
	fixture.Must(t, err)
	s.write("prompt.txt", string(prompt))
	s.exits(0, "predict "+fixture.Data(t, "sst2/dev.tsv")+" --sample 100 --output p --model "+url+chatFlags)
	given := map[string]int{}
	for _, p := range tableOf[schemas.Prediction](s, "p", "predictions") {
		want := greedyChoice(t, url, strings.Replace(strings.TrimSpace(string(prompt)), "{text}", *p.Text, 1))
		if p.Status != schemas.StatusOK {
			t.Errorf("%q: %s", *p.Text, *p.Reason)
			continue
		}
		given[*p.Predicted]++
		if *p.Predicted != want {
			t.Errorf("%q is %s at %.3f, but the server chooses %s", *p.Text, *p.Predicted, *p.Confidence, want)
		}
	}
	t.Log(given)
	if len(given) < 2 {
		t.Error("one label for every row shows nothing")
	}
}
