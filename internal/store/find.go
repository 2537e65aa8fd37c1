package store

import (
	"context"
	"os"
	"path/filepath"
	"regexp"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/drivel-go/drivel/internal/fault"
)

var globCharacter = regexp.MustCompile(`[\\*?\[\]{}]`)

// Find lists the files that a file name, folder or glob stands for. named says
// that it was one file's name.
func Find(ctx context.Context, input string) (s Store, files []Entry, named bool, err error) {
	root, pattern := doublestar.SplitPattern(filepath.ToSlash(input))
	info, missing := os.Stat(input)
	switch {
	case missing != nil:
	case info.IsDir():
		root, pattern = input, "**"
	case info.Mode().IsRegular():
		root, pattern, named = filepath.Dir(input), globCharacter.ReplaceAllString(filepath.Base(input), `\$0`), true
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
