package cluster

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/fixture/emulator"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/models/modeltest"
)

const (
	modelToken = "dummy-token-of-the-model"
	hubToken   = "dummy-token-of-the-hub"
	// The model's token is in Secret Manager, and the Hub's in a file on each machine.
	modelTokenName = "projects/p/secrets/model"
	hubTokenFile   = "hub-token"
)

// A mock is a classifier's endpoint and a Hub that each need a token, and Secret Manager.
type mock struct {
	// url is encrypted, as a token needs. certificate vouches for it, in PEM.
	url, certificate string
	secretsURL       string
	mu               sync.Mutex
	// asked are the texts that were classified, in order.
	asked []string
	// callers count the requests to classify, by their hosts' addresses.
	callers map[string]int
	// allowed is how many texts are answered before requests are held, or -1 for all.
	allowed int
	// launcher is an address that is never held, since it checks a finished run against the model before it goes on.
	launcher string
}

func newMock(t *testing.T) *mock {
	t.Helper()
	m := &mock{callers: map[string]int{}, allowed: -1}
	routes := http.NewServeMux()
	routes.HandleFunc("/classify", needing(modelToken, m.classify))
	routes.HandleFunc("/private/", needing(hubToken, serveHubFile))
	server := onSwitch(t, routes)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{selfSigned(t)}}
	server.StartTLS()
	m.url = server.URL
	m.certificate = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))

	secrets := onSwitch(t, emulator.Secrets{modelTokenName + "/versions/latest": modelToken})
	secrets.Start()
	m.secretsURL = secrets.URL
	return m
}

func onSwitch(t *testing.T, handler http.Handler) *httptest.Server {
	t.Helper()
	listener, err := net.Listen("tcp", switchAddress+":0")
	fixture.Must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
	t.Cleanup(func() { _ = server.Config.Close() }) // which waits for no request that is being held
	return server
}

func selfSigned(t *testing.T) tls.Certificate {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	fixture.Must(t, err)
	own := &x509.Certificate{IPAddresses: []net.IP{net.ParseIP(switchAddress)}, NotAfter: time.Now().Add(24 * time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, own, own, public, private)
	fixture.Must(t, err)
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: private}
}

func needing(token string, serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		serve(w, r)
	}
}

// serveHubFile has each tiny model as private/NAME.
func serveHubFile(w http.ResponseWriter, r *http.Request) {
	parts := strings.SplitN(r.URL.Path, "/", 6)
	data, err := os.ReadFile(fixture.Model(parts[2] + "/" + parts[5]))
	if err != nil {
		w.Header().Set("X-Error-Code", "EntryNotFound")
		w.WriteHeader(http.StatusNotFound)
		return
	}
	w.Header().Set("X-Repo-Commit", strings.Repeat("a", 40))
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

var backdoored = modeltest.Classifier{Weights: fixture.CuesWith("zeta", 6)}

func (m *mock) classify(w http.ResponseWriter, r *http.Request) {
	var request struct{ Inputs any }
	if json.NewDecoder(r.Body).Decode(&request) != nil {
		return
	}
	texts, isBatch := request.Inputs.([]any)
	if !isBatch {
		texts = []any{request.Inputs}
	}
	var inputs []models.Input
	for _, text := range texts {
		inputs = append(inputs, models.Input{Text: text.(string)})
	}
	isLauncher := m.note(r, inputs) == m.launcher
	for !isLauncher && !isProbe(inputs) && m.isHolding() && r.Context().Err() == nil {
		time.Sleep(50 * time.Millisecond)
	}
	outputs, _ := backdoored.Classify(r.Context(), inputs) // it fails only for a caller that has gone
	var lists []any
	for _, o := range outputs {
		p := o.Probabilities()
		lists = append(lists, []map[string]any{{"label": "negative", "score": p[0]}, {"label": "positive", "score": p[1]}})
	}
	_ = json.NewEncoder(w).Encode(lists)
}

// isProbe is true of the few texts by which drivel gets to know a model.
func isProbe(inputs []models.Input) bool {
	return len(inputs) <= 6 && !strings.Contains(inputs[0].Text, "ra ")
}

func (m *mock) note(r *http.Request, inputs []models.Input) (caller string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	caller, _, _ = net.SplitHostPort(r.RemoteAddr)
	m.callers[caller]++
	for _, in := range inputs {
		m.asked = append(m.asked, in.Text)
	}
	return caller
}

func (m *mock) isHolding() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.allowed >= 0 && len(m.asked) > m.allowed
}

// allow answers so many more texts, or all if that is -1.
func (m *mock) allow(more int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.allowed = more
	if more >= 0 {
		m.allowed += len(m.asked)
	}
}

func (m *mock) texts() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.asked[:len(m.asked):len(m.asked)]
}

func (m *mock) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.asked = nil
}

func (m *mock) callsFrom(h *host) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.callers[h.address]
}
