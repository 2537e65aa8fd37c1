package hub

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/drivel-go/drivel/internal/fault"
)

const (
	mainCommit = "1111111111111111111111111111111111111111"
	oldCommit  = "2222222222222222222222222222222222222222"
	token      = "hf_secret"
	// What git hash-object prints for the two bytes {}.
	configID = "9e26dfeeb6e641a33dae4961196235bdb965b21b"
)

var weights = strings.Repeat("0123456789", 1000)

// A fakeHub serves org/model as the Hub does, with its large file on a second host.
type fakeHub struct {
	cache string
	hub   *httptest.Server
	// A model that isPublic needs no token. A mirror does not say why a file is absent.
	isPublic, isMirror bool

	mu       sync.Mutex
	requests []string
	// store answers for the large file, and is told how often it has been asked.
	store func(w http.ResponseWriter, r *http.Request, n int)
}

func serveWeights(w http.ResponseWriter, r *http.Request, _ int) {
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(weights))
}

func newFakeHub(t *testing.T) *fakeHub {
	t.Helper()
	firstWait = time.Millisecond
	f, asked := &fakeHub{store: serveWeights}, 0
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token reached the second host")
		}
		f.mu.Lock()
		asked++
		n := asked
		f.mu.Unlock()
		f.store(w, r, n)
	}))
	f.hub = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.mu.Lock()
		f.requests = append(f.requests, r.URL.Path)
		f.mu.Unlock()
		rest, ours := strings.CutPrefix(r.URL.EscapedPath(), "/org/model/resolve/")
		revision, file, _ := strings.Cut(rest, "/")
		commit := map[string]string{"main": mainCommit, mainCommit: mainCommit, "refs%2Fpr%2F1": oldCommit, oldCommit: oldCommit}[revision]
		w.Header().Set("X-Repo-Commit", commit)
		switch {
		case !ours || r.Header.Get("Authorization") != "Bearer "+token && (!f.isPublic || r.Header.Get("Authorization") != ""):
			w.WriteHeader(http.StatusUnauthorized)
		case commit != "" && file == "config.json":
			w.Header().Set("Etag", `W/"`+configID+`"`)
			fmt.Fprint(w, "{}")
		case commit != "" && file == "weights":
			w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(weights))))
			w.Header().Set("X-Linked-Size", fmt.Sprint(len(weights)))
			http.Redirect(w, r, store.URL+"/blob?signature="+token, http.StatusFound)
		case file == "limited":
			w.Header().Set("RateLimit", `"resolvers";r=0;t=55`)
			w.WriteHeader(http.StatusTooManyRequests)
		case commit != "" && file != "behind-a-proxy" && !f.isMirror:
			w.Header().Set("X-Error-Code", "EntryNotFound")
			w.WriteHeader(http.StatusNotFound)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(store.Close)
	t.Cleanup(f.hub.Close)
	home := t.TempDir()
	f.cache = filepath.Join(home, "hub", "models--org--model")
	for name, value := range map[string]string{
		"HF_HOME": home, "HF_ENDPOINT": f.hub.URL + "/", "HF_TOKEN": token, "HF_HUB_CACHE": "", "HF_HUB_OFFLINE": "", "HF_TOKEN_PATH": "",
		"HUGGING_FACE_HUB_TOKEN": "", "TRANSFORMERS_OFFLINE": "",
	} {
		t.Setenv(name, value)
	}
	return f
}

func get(ref, file string) (string, error) {
	repo, err := Open(context.Background(), ref)
	if err != nil {
		return "", err
	}
	path, err := repo.Path(context.Background(), file)
	if err != nil {
		return "", err
	}
	data, err := os.ReadFile(path)
	return string(data), err
}

func mustGet(t *testing.T, ref, file, want string) {
	t.Helper()
	if got, err := get(ref, file); got != want || err != nil {
		t.Fatalf("%s of %s: %d bytes, %v", file, ref, len(got), err)
	}
}

func TestTheCacheHasTheStandardLayout(t *testing.T) {
	f := newFakeHub(t)
	mustGet(t, "org/model", "config.json", "{}")
	mustGet(t, "org/model@refs/pr/1", "weights", weights)
	if _, err := get("org/model", "absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent file gives %v", err)
	}
	for name, want := range map[string]string{"refs/main": mainCommit, "refs/refs/pr/1": oldCommit, ".no_exist/" + mainCommit + "/absent": ""} {
		if got, err := os.ReadFile(filepath.Join(f.cache, name)); string(got) != want || err != nil {
			t.Errorf("%s holds %q, %v", name, got, err)
		}
	}
	if link, err := os.Readlink(filepath.Join(f.cache, "snapshots", mainCommit, "config.json")); link != "../../blobs/"+configID {
		t.Errorf("the snapshot links to %q, %v", link, err)
	}
}

func TestTheCacheAnswersWithoutTheHub(t *testing.T) {
	f := newFakeHub(t)
	mustGet(t, "org/model", "weights", weights)
	before := len(f.requests)
	mustGet(t, "org/model@"+mainCommit, "weights", weights)
	t.Setenv("HF_HUB_OFFLINE", "1")
	mustGet(t, "org/model", "weights", weights)
	if _, err := get("org/other", "weights"); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "HF_HUB_OFFLINE") {
		t.Errorf("an uncached model gives %v", err)
	}
	if len(f.requests) != before {
		t.Errorf("it asked for %v", f.requests[before:])
	}
	t.Setenv("HF_HUB_OFFLINE", "")
	f.hub.Close()
	mustGet(t, "org/model", "weights", weights)
}

func TestUnknownModels(t *testing.T) {
	newFakeHub(t)
	for _, ref := range []string{"org/other", "org/model@nope"} {
		if _, err := get(ref, "weights"); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "HF_TOKEN") {
			t.Errorf("%s gives %v", ref, err)
		}
	}
	for _, ref := range []string{"../model", "a/b/c", "org/model@../../x", "/abs", "org/model@"} {
		if IsName(ref) {
			t.Errorf("%q passes for a name", ref)
		}
	}
}

func breakOff(w http.ResponseWriter) {
	w.Header().Set("Content-Length", fmt.Sprint(len(weights)))
	fmt.Fprint(w, weights[:4000])
	w.(http.Flusher).Flush()
	panic(http.ErrAbortHandler)
}

func TestABrokenTransferGoesOn(t *testing.T) {
	newFakeHub(t).store = func(w http.ResponseWriter, r *http.Request, n int) {
		switch n {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 2:
			breakOff(w)
		default:
			if got := r.Header.Get("Range"); got != "bytes=4000-" {
				t.Errorf("it asked for the range %q", got)
			}
			serveWeights(w, r, n)
		}
	}
	mustGet(t, "org/model", "weights", weights)
}

func TestAFailedDownloadLeavesNothing(t *testing.T) {
	for name, store := range map[string]func(http.ResponseWriter, *http.Request, int){
		"always cut": func(w http.ResponseWriter, _ *http.Request, _ int) { breakOff(w) },
		"hangs up":   func(http.ResponseWriter, *http.Request, int) { panic(http.ErrAbortHandler) },
		"corrupt":    func(w http.ResponseWriter, _ *http.Request, _ int) { fmt.Fprint(w, "x"+weights[1:]) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFakeHub(t)
			f.store = store
			_, err := get("org/model", "weights")
			if err == nil || errors.Is(err, fault.ErrInvalid) || strings.Contains(err.Error(), token) {
				t.Errorf("got %v", err)
			}
			for _, pattern := range []string{"blobs/*", "snapshots/*/*"} {
				if left, _ := filepath.Glob(filepath.Join(f.cache, pattern)); len(left) > 0 {
					t.Errorf("it left %v", left)
				}
			}
		})
	}
}

func TestOnlyTheHubsOwnWordIsAbsence(t *testing.T) {
	for _, isMirror := range []bool{false, true} {
		f := newFakeHub(t)
		f.isMirror = isMirror
		_, err := get("org/model", "behind-a-proxy")
		if err == nil || errors.Is(err, fs.ErrNotExist) != isMirror || exists(filepath.Join(f.cache, ".no_exist", mainCommit, "behind-a-proxy")) {
			t.Errorf("from a mirror %v, it gives %v, or is cached", isMirror, err)
		}
	}
}

func TestAStaleTokenHidesNoPublicModel(t *testing.T) {
	f := newFakeHub(t)
	t.Setenv("HF_TOKEN", "expired")
	if _, err := get("org/model", "config.json"); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "refuses your token") {
		t.Errorf("got %v", err)
	}
	f.isPublic = true
	mustGet(t, "org/model", "weights", weights)
}

func TestTheOlderVariablesAreHonoured(t *testing.T) {
	newFakeHub(t)
	t.Setenv("HF_TOKEN", "")
	t.Setenv("HUGGING_FACE_HUB_TOKEN", token)
	t.Setenv("TRANSFORMERS_OFFLINE", "1")
	if _, err := get("org/model", "config.json"); err == nil || !strings.Contains(err.Error(), "not in the cache") {
		t.Errorf("got %v", err)
	}
	t.Setenv("TRANSFORMERS_OFFLINE", "")
	mustGet(t, "org/model", "config.json", "{}")
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	f := newFakeHub(t)
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodHead, f.hub.URL+"/org/model/resolve/main/limited", nil)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if wait := newClient(readEnvironment()).http.Backoff(time.Second, 30*time.Second, 0, response); wait != 56*time.Second {
		t.Errorf("it waits %s", wait)
	}
}

func TestATildeInAVariableIsTheHomeFolder(t *testing.T) {
	newFakeHub(t)
	t.Setenv("HOME", "/home/someone")
	t.Setenv("HF_HOME", "~/models")
	if cache := readEnvironment().cache; cache != "/home/someone/models/hub" {
		t.Errorf("the cache is %s", cache)
	}
}

func TestARefusalDoesNotHideACachedCopy(t *testing.T) {
	newFakeHub(t)
	mustGet(t, "org/model", "weights", weights)
	t.Setenv("HF_TOKEN", "expired")
	mustGet(t, "org/model", "weights", weights)
}

func TestADamagedCachedFileIsNoticed(t *testing.T) {
	f := newFakeHub(t)
	for file, want := range map[string]string{"weights": weights, "config.json": "{}"} {
		t.Setenv("HF_HUB_OFFLINE", "")
		mustGet(t, "org/model", file, want)
		if err := os.WriteFile(filepath.Join(f.cache, "snapshots", mainCommit, file), []byte("x"+want[1:]), 0o644); err != nil {
			t.Fatal(err)
		}
		t.Setenv("HF_HUB_OFFLINE", "1")
		if _, err := get("org/model", file); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "does not match its checksum") {
			t.Errorf("offline, %s gives %v", file, err)
		}
		t.Setenv("HF_HUB_OFFLINE", "")
		mustGet(t, "org/model", file, want)
	}
}
