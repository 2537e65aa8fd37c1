package workdir

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/drivel-go/drivel/internal/store"
)

// work holds the chunks, each as JSON in a checksummed Zstandard frame.
const work = "_work"

// Neither can fail with these options.
var (
	packer, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest))
	unpacker, _ = zstd.NewReader(nil)
)

func (d Dir) chunk(key string) string { return work + "/run-" + d.Run + "/" + key }

// Commit stores v under key in one atomic write. Doing it twice is harmless.
func (d Dir) Commit(ctx context.Context, key string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return d.create(ctx, d.chunk(key), func(w io.Writer) error {
		_, err := w.Write(packer.EncodeAll(data, nil))
		return err
	})
}

// Load reads what was committed under key.
func (d Dir) Load(ctx context.Context, key string, into any) error {
	data, err := store.Read(ctx, d.Location, d.chunk(key))
	if err != nil {
		return err
	}
	if data, err = unpacker.DecodeAll(data, nil); err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("%s/%s is damaged (%w); delete it, and it will be made again", d, d.chunk(key), err)
	}
	return nil
}

// Committed lists, in order, the keys that match a glob.
func (d Dir) Committed(ctx context.Context, pattern string) ([]string, error) {
	s, err := store.At(d.Location)
	if err != nil {
		return nil, err
	}
	files, err := s.Glob(ctx, d.chunk(pattern))
	keys := make([]string, len(files))
	for i, f := range files {
		keys[i] = strings.TrimPrefix(f.Name, d.chunk(""))
	}
	return keys, err
}
