package endpoint

import (
	"testing"
	"time"

	"github.com/drivel-go/drivel/internal/fixture"
)

// New makes no request.
func TestATokenIsInTheClearOnlyToLoopback(t *testing.T) {
	limits := Limits{Batch: 1, Concurrency: 1, Attempts: 1, Timeout: time.Second, Token: "secret"}
	for _, address := range []string{"http://localhost:1", "http://127.0.0.2", "http://[::1]:1/predict", "https://model.invalid"} {
		_, err := New(address, HuggingFace{}, limits)
		fixture.Must(t, err)
	}
	for _, address := range []string{"http://model.invalid", "http://localhost.invalid", "http://192.0.2.1"} {
		_, err := New(address, HuggingFace{}, limits)
		fixture.Invalid(t, err, "in the clear")
	}
}
