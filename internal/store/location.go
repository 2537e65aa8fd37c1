package store

import (
	"path"
	"path/filepath"
	"strings"
)

// Join names something inside a folder, which may be in a bucket.
func Join(folder, name string) string {
	if strings.Contains(folder, "://") {
		return strings.TrimSuffix(folder, "/") + "/" + name
	}
	return filepath.Join(folder, name)
}

// Canonical gives one spelling to a location, which need not exist: absolute, with forward slashes, and with links followed.
func Canonical(location string) string {
	if scheme, rest, remote := strings.Cut(location, "://"); remote {
		return scheme + "://" + path.Clean(rest)
	}
	existing, err := filepath.Abs(location)
	if err != nil {
		return location
	}
	var missing string
	for {
		resolved, err := filepath.EvalSymlinks(existing)
		if err == nil {
			return filepath.ToSlash(filepath.Join(resolved, missing))
		}
		if filepath.Dir(existing) == existing {
			return filepath.ToSlash(filepath.Join(existing, missing))
		}
		missing = filepath.Join(filepath.Base(existing), missing)
		existing = filepath.Dir(existing)
	}
}

// InBucket reports whether a location is in an object store.
func InBucket(location string) bool {
	return strings.HasPrefix(location, "gs://") || strings.HasPrefix(location, "s3://")
}
