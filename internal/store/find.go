package store

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/drivel-go/drivel/internal/fault"
)

var globCharacter = regexp.MustCompile(`[\\*?\[\]{}]`)

// Literally is the glob that matches only name.
func Literally(name string) string { return globCharacter.ReplaceAllString(name, `\$0`) }

// Find lists the files that a file name, folder or glob stands for. named says
// that it was one file's name.
func Find(ctx context.Context, input string) (s Store, files []Entry, named bool, err error) {
	if strings.Contains(input, "://") {
		return findRemote(ctx, input)
	}
	root, pattern := doublestar.SplitPattern(filepath.ToSlash(input))
	info, missing := os.Stat(input)
	switch {
	case missing != nil:
	case info.IsDir():
		root, pattern = input, "**"
	case info.Mode().IsRegular():
		root, pattern, named = filepath.Dir(input), Literally(filepath.Base(input)), true
	default:
		return nil, nil, false, fault.Invalid("%s is a pipe or device; a run that can be resumed needs a file", input)
	}
	if s, err = At(root); err != nil {
		return nil, nil, false, err
	}
	if files, err = s.Glob(ctx, pattern); err != nil {
		return nil, nil, false, fault.Invalid("%s: %w", input, err)
	}
	return s, files, named, nil
}

// findRemote tries input as an object, then as a folder, then as a glob.
func findRemote(ctx context.Context, input string) (s Store, files []Entry, named bool, err error) {
	scheme, rest, _ := strings.Cut(input, "://")
	folder, name := path.Split(rest)
	base, glob := doublestar.SplitPattern(rest)
	for i, try := range [][2]string{{folder, Literally(name)}, {rest, "**"}, {base, glob}} {
		if i != 1 && (folder == "" || name == "") || i < 2 && strings.ContainsAny(try[0], "*?") {
			continue
		}
		if s, err = newBucket(scheme, try[0]); err == nil {
			files, err = s.Glob(ctx, try[1])
		}
		if err != nil || len(files) > 0 {
			return s, files, i == 0, err
		}
	}
	return s, nil, false, nil
}
