package dataset

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/store"
)

// stateFile lists the shards of a dataset that Hugging Face's save_to_disk wrote.
const stateFile = "state.json"

// withoutStaleShards leaves out the Arrow files that lie beside a saved dataset's own: caches, and shards of an earlier save.
func withoutStaleShards(ctx context.Context, folder store.Store, files []store.Entry) ([]store.Entry, error) {
	shards := map[string][]string{}
	for _, f := range files {
		if path.Ext(f.Name) == ".arrow" {
			shards[path.Dir(f.Name)] = append(shards[path.Dir(f.Name)], f.Name)
		}
	}
	stale := map[string]bool{}
	for _, inside := range slices.Sorted(maps.Keys(shards)) {
		listed, err := listedShards(ctx, folder, inside)
		if err != nil {
			return nil, err
		}
		// A glob may ask for just the others.
		if !slices.ContainsFunc(shards[inside], func(name string) bool { return listed[name] }) {
			continue
		}
		for _, name := range shards[inside] {
			stale[name] = !listed[name]
		}
	}
	return slices.DeleteFunc(files, func(f store.Entry) bool { return stale[f.Name] }), nil
}

func listedShards(ctx context.Context, folder store.Store, inside string) (map[string]bool, error) {
	state, err := store.ReadAll(ctx, folder, path.Join(inside, stateFile))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case tooDeep(string(state)):
		return nil, nil
	}
	listed := map[string]bool{}
	for _, shard := range gjson.GetBytes(state, "_data_files.#.filename").Array() {
		name := path.Join(inside, path.Base(shard.Str))
		if _, err := store.Stat(ctx, folder, name); errors.Is(err, fs.ErrNotExist) {
			return nil, fault.Invalid("%s lists the shard %s, which is missing; save the dataset again, or name one file", path.Join(inside, stateFile), name)
		}
		listed[name] = true
	}
	return listed, nil
}
