package store

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"cloud.google.com/go/storage"
	"gocloud.dev/blob"

	"github.com/drivel-go/drivel/internal/fixture"
	"github.com/drivel-go/drivel/internal/fixture/emulator"
)

func TestARefusalIsNoAbsence(t *testing.T) {
	forbid := func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.String(), "private") {
			return false
		}
		w.WriteHeader(http.StatusForbidden)
		if strings.Contains(r.Header.Get("Authorization"), "AWS4") {
			fmt.Fprint(w, "<Error><Code>AccessDenied</Code><Message>not for you</Message></Error>")
		} else {
			fmt.Fprint(w, `{"error": {"code": 403, "message": "not for you"}}`)
		}
		return true
	}
	for _, location := range []string{emulator.GCS(t, forbid), emulator.S3(t, forbid)} {
		_, _, _, err := Find(t.Context(), location+"/private/in.csv")
		fixture.Invalid(t, err, "these credentials may not list", "not for you")

		s := at(t, location, "public")
		_, opening := s.Open(t.Context(), "private")
		_, looking := s.Exists(t.Context(), "private")
		for _, err := range []error{opening, looking, s.Create(t.Context(), "private", holding("text"))} {
			if !errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%s: got %v", location, err)
			}
		}
	}
}

func TestAnObjectWithAContentEncodingIsReadAsItIsStored(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	plain := make([]byte, 3*blockSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(plain)
	var stored bytes.Buffer
	packer := gzip.NewWriter(&stored)
	_, err := packer.Write(plain)
	fixture.Must(t, errors.Join(err, packer.Close()))

	for _, location := range []string{emulator.GCS(t), emulator.S3(t)} {
		s := at(t, location)
		c, err := s.(bucket).connect(t.Context())
		fixture.Must(t, err)
		fixture.Must(t, c.WriteAll(t.Context(), "file", stored.Bytes(), &blob.WriterOptions{ContentEncoding: "gzip", ContentType: "text/csv"}))

		o, err := s.Open(t.Context(), "file")
		fixture.Must(t, err)
		if ranged, err := io.ReadAll(o); !bytes.Equal(ranged, stored.Bytes()) {
			t.Errorf("%s: its ranges come to %d bytes of %d: %v", location, len(ranged), stored.Len(), err)
		}
		if whole, err := ReadAll(t.Context(), s, "file"); !bytes.Equal(whole, plain) {
			t.Errorf("%s: it is not unpacked when read whole: %v", location, err)
		}
		path, err := Fetch(t.Context(), s, "file")
		if copied, _ := os.ReadFile(path); !bytes.Equal(copied, plain) {
			t.Errorf("%s: its copy is not unpacked: %v", location, err)
		}
	}
}

// failing answers the next so many requests of a method with an error of S3's.
func failing(left *atomic.Int64, method string, status int, code string) emulator.Quirk {
	return func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != method || left.Add(-1) < 0 {
			return false
		}
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
		return true
	}
}

func TestAConditionalWriteThatRacesIsTriedAgain(t *testing.T) {
	var conflicts atomic.Int64
	s := at(t, emulator.S3(t, failing(&conflicts, http.MethodPut, http.StatusConflict, "ConditionalRequestConflict")))
	for _, want := range []error{nil, fs.ErrExist} {
		conflicts.Store(1)
		if err := s.Create(t.Context(), "file", holding("first")); !errors.Is(err, want) || conflicts.Load() >= 0 {
			t.Errorf("got %v, want %v after a conflict", err, want)
		}
	}
}

func TestAnAnswerThatBreaksOffIsAskedForAgain(t *testing.T) {
	var breaks atomic.Int64
	var modified string
	s := at(t, emulator.S3(t, func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Range") == "" || breaks.Add(-1) < 0 {
			return false
		}
		w.Header().Set("Content-Length", "4")
		w.Header().Set("Last-Modified", modified)
		fmt.Fprint(w, "fi")
		return true
	}), "file")
	c, err := s.(bucket).connect(t.Context())
	fixture.Must(t, err)
	attributes, err := c.Attributes(t.Context(), "file")
	fixture.Must(t, err)
	modified = attributes.ModTime.UTC().Format(http.TimeFormat)
	breaks.Store(2)
	if data, err := ReadAll(t.Context(), s, "file"); string(data) != "file" || breaks.Load() >= 0 {
		t.Errorf("got %q, %v", data, err)
	}
}

func TestRequestsGrowOnlyAsAReaderGoesOn(t *testing.T) {
	var lengths []int64
	b := newBlocks(100*blockSize, func(_, length int64) ([]byte, error) {
		lengths = append(lengths, length/blockSize)
		return make([]byte, length), nil
	})
	_, err := io.Copy(io.Discard, io.NewSectionReader(b, 50*blockSize, 50*blockSize))
	if got := fmt.Sprint(lengths); err != nil || got != "[1 2 4 8 16 16 3]" {
		t.Errorf("the requests were for %s blocks: %v", got, err)
	}
}

func TestRemovingGoesPastOnePage(t *testing.T) {
	var names []string
	for i := range 1100 {
		names = append(names, fmt.Sprint("work/", i))
	}
	s := at(t, emulator.S3(t), append(names, "workers")...)
	fixture.Must(t, s.Remove(t.Context(), "work"))
	if left, err := s.Glob(t.Context(), "**"); len(left) != 1 {
		t.Errorf("%d are left: %v", len(left), err)
	}
}

func TestALargeWriteThatLosesARaceSaysThatItsNameIsTaken(t *testing.T) {
	s := at(t, emulator.S3(t, func(w http.ResponseWriter, r *http.Request) bool {
		completes := r.Method == http.MethodPost && r.URL.Query().Has("uploadId")
		if completes {
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprint(w, "<Error><Code>NoSuchUpload</Code></Error>")
		}
		return completes
	}), "taken")
	large := holding(strings.Repeat("x", 20<<20))
	if lost, failed := s.Create(t.Context(), "taken", large), s.Create(t.Context(), "free", large); !errors.Is(lost, fs.ErrExist) || failed == nil || errors.Is(failed, fs.ErrExist) {
		t.Errorf("got %v, and %v", lost, failed)
	}
}

func TestARemovalIsTriedAgain(t *testing.T) {
	var outages atomic.Int64
	s := at(t, emulator.GCS(t, failing(&outages, http.MethodDelete, http.StatusServiceUnavailable, "SlowDown")), "file")
	outages.Store(1)
	if err := s.Remove(t.Context(), "file"); err != nil || outages.Load() >= 0 {
		t.Errorf("got %v", err)
	}
}

// In GCS, a change of metadata moves an object's "updated", and not its Last-Modified.
func TestOnlyANewGenerationIsAChange(t *testing.T) {
	older := func(w http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Range") != "" && r.Header.Get("X-Passed") == "" {
			again, _ := http.NewRequestWithContext(r.Context(), r.Method, "http://"+r.Host+r.URL.String(), nil)
			again.Header = r.Header.Clone()
			again.Header.Set("X-Passed", "yes")
			answer, err := http.DefaultClient.Do(again)
			fixture.Must(t, err)
			defer answer.Body.Close()
			maps.Copy(w.Header(), answer.Header)
			w.Header().Set("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT")
			w.WriteHeader(answer.StatusCode)
			_, _ = io.Copy(w, answer.Body)
			return true
		}
		return false
	}
	s := at(t, emulator.GCS(t, older))
	fixture.Must(t, s.Write(t.Context(), "file", holding("first")))
	listed, err := Stat(t.Context(), s, "file")
	fixture.Must(t, err)
	c, err := s.(bucket).connect(t.Context())
	fixture.Must(t, err)
	var client *storage.Client
	c.As(&client)
	_, err = client.Bucket("audit").Object("file").Update(t.Context(), storage.ObjectAttrsToUpdate{Metadata: map[string]string{"team": "ml"}})
	fixture.Must(t, err)
	if now, err := Stat(t.Context(), s, "file"); now != listed || err != nil {
		t.Errorf("it was %v, and is %v: %v", listed, now, err)
	}

	for _, isRewritten := range []bool{false, true} {
		o, err := s.Open(t.Context(), "file")
		fixture.Must(t, err)
		if isRewritten {
			fixture.Must(t, s.Write(t.Context(), "file", holding("other")))
		}
		if _, err := io.ReadAll(o); (err != nil) != isRewritten {
			t.Errorf("rewritten %v: %v", isRewritten, err)
		}
	}
}
