package dataset

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/store"
)

// allSplits, as Options.Split, pools them.
const allSplits = "all"

var (
	letters   = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+`)
	splitName = regexp.MustCompile(`^(train|test|val|dev|eval|holdout|heldout|unsupervised)(?:ing|id|idation|uation|elopment)?(?:set|data)?$`)
)

// splitsIn lists the splits, such as train or test, that a path names.
func splitsIn(name string) (splits []string) {
	for _, word := range letters.FindAllString(name, -1) {
		if match := splitName.FindStringSubmatch(strings.ToLower(word)); match != nil {
			splits = append(splits, match[1])
		}
	}
	return splits
}

// splitsOfFiles gives each file the last split that it names and that they do not all name, or none.
func splitsOfFiles(files []store.Entry) []string {
	// A file that is one text may be named for what it says.
	areTexts := classesOf(files) != nil
	named := make([][]string, len(files))
	counts := map[string]int{}
	for i, f := range files {
		name := f.Name
		if areTexts {
			name = path.Dir(name)
		}
		named[i] = splitsIn(name)
		for _, split := range slices.Compact(slices.Sorted(slices.Values(named[i]))) {
			counts[split]++
		}
	}
	own := make([]string, len(files))
	for i := range files {
		for _, split := range named[i] {
			if counts[split] < len(files) || own[i] == "" {
				own[i] = split
			}
		}
	}
	return own
}

// chooseSplit keeps the files of one. Unasked, it refuses to pool them, since a model would be scored on the rows that it was trained on.
func chooseSplit(files []store.Entry, asked string) ([]store.Entry, error) {
	if asked == allSplits {
		return files, nil
	}
	own := splitsOfFiles(files)
	all := slices.Compact(slices.Sorted(slices.Values(own)))
	named := slices.DeleteFunc(slices.Clone(all), func(split string) bool { return split == "" })
	isMixed := len(named) > 1 || len(all) > 1 && named[0] == "train"
	if asked == "" && !isMixed {
		return files, nil
	}
	if asked == "" {
		return nil, errMixed(files, own, all)
	}

	var chosen []store.Entry
	for i, f := range files {
		if slices.Contains(splitsIn(asked), own[i]) {
			chosen = append(chosen, f)
		}
	}
	if len(chosen) == 0 {
		return nil, fault.Flag("split", "is %q, but the names of the files show %s", asked, cmp.Or(quoteSome(named), "no split"))
	}
	return chosen, nil
}

func errMixed(files []store.Entry, own, all []string) error {
	var examples []string
	for _, split := range all {
		examples = append(examples, files[slices.Index(own, split)].Name)
	}
	return fault.InFlag("split", fault.Invalid("the files are of several splits, such as %s, so the figures would include rows that the model was trained on; "+
		"choose one, as in --split test, or give its file or a glob, or pool them with --split all", quoteSome(examples)))
}

// withoutOtherSplits leaves out the files that name only splits which were not asked for.
func withoutOtherSplits(files []store.Entry, asked string) []store.Entry {
	wanted := splitsIn(asked)
	return slices.DeleteFunc(files, func(f store.Entry) bool {
		named := splitsIn(f.Name)
		return len(wanted) > 0 && len(named) > 0 && !slices.ContainsFunc(named, func(split string) bool { return slices.Contains(wanted, split) })
	})
}
