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
	splitName = regexp.MustCompile(`^(train|test|val|dev|eval|holdout|heldout|unsupervised)(?:ing|id|idation|uation|elopment)?(?:set|data|split)?$`)
	// gluedSplit finds a split's name with no word break around it.
	gluedSplit = regexp.MustCompile(`train|trn|test|tst|valid|val|dev|eval`)
	// partitionFolder is such as dept=training/. Its value names a split only if its key matches splitKey.
	partitionFolder = regexp.MustCompile(`([^/=]*)=[^/]*/`)
	splitKey        = regexp.MustCompile(`(?i)split|set|fold|part|stage`)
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

// splitsOfFiles gives each file the last split that it names more often than they all do, or else the first that it names, or none.
func splitsOfFiles(files []store.Entry) []string {
	names := tellingNames(files)
	named := make([][]string, len(files))
	for i, name := range names {
		named[i] = splitsIn(name)
	}
	common := timesNamedByAll(named)

	own := twinSplits(names)
	for i := range files {
		times := map[string]int{}
		for _, split := range named[i] {
			times[split]++
			if times[split] > common[split] || own[i] == "" {
				own[i] = split
			}
		}
	}
	return own
}

// timesNamedByAll counts what every path says, as under a folder train_test_split. That tells no file from another.
func timesNamedByAll(named [][]string) map[string]int {
	count := func(splits []string) map[string]int {
		times := map[string]int{}
		for _, split := range splits {
			times[split]++
		}
		return times
	}
	common := count(named[0])
	for _, splits := range named[1:] {
		times := count(splits)
		for split := range common {
			common[split] = min(common[split], times[split])
		}
	}
	return common
}

// tellingNames are the parts of files' paths that may name a split.
func tellingNames(files []store.Entry) (names []string) {
	// A file that is one text may be named for what it says.
	areTexts := classesOf(files) != nil
	for _, f := range files {
		name := partitionFolder.ReplaceAllStringFunc(f.Name, func(partition string) string {
			if key, _, _ := strings.Cut(partition, "="); splitKey.MatchString(key) {
				return partition
			}
			return ""
		})
		if areTexts {
			name = path.Dir(name)
		}
		names = append(names, name)
	}
	return names
}

// twinSplits finds those that no word break shows, in names that differ by nothing else, as mrtrain and mrtest do.
func twinSplits(names []string) []string {
	usual := map[string]string{"trn": "train", "tst": "test", "valid": "val"}
	splits := make([]string, len(names))
	twins := map[string][]int{}
	for i, name := range names {
		rest := gluedSplit.ReplaceAllString(strings.ToLower(name), "*")
		twins[rest] = append(twins[rest], i)
	}
	for _, group := range twins {
		if names[group[0]] == names[group[len(group)-1]] {
			continue
		}
		for _, i := range group {
			if found := gluedSplit.FindAllString(strings.ToLower(names[i]), -1); len(found) > 0 {
				last := found[len(found)-1]
				splits[i] = cmp.Or(usual[last], last)
			}
		}
	}
	return splits
}

// matcherOf recognises a usual split by any of its names, and any other, such as test_matched, by that name in a file's path.
func matcherOf(asked string) func(split, file string) bool {
	if usual := splitName.FindStringSubmatch(strings.ToLower(asked)); usual != nil {
		return func(split, _ string) bool { return split == usual[1] }
	}
	asWord := regexp.MustCompile(`(?i)(^|\PL)` + regexp.QuoteMeta(asked) + `(\PL|$)`)
	return func(_, file string) bool { return asWord.MatchString(file) }
}

// chooseSplit keeps the files of one. Unasked, it refuses to pool them, since a model would be scored on the rows that it was trained on.
func chooseSplit(files []store.Entry, asked string) ([]store.Entry, error) {
	if asked == allSplits || len(files) == 0 {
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
	isAsked := matcherOf(asked)
	for i, f := range files {
		if isAsked(own[i], f.Name) {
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
	return fault.InFlag("split", fault.Invalid("the files seem to be of several splits, such as %s, so the figures could include rows that the model was trained on; "+
		"choose one, as in --split test, or give its file or a glob, or pool them with --split all", quoteSome(examples)))
}

// ofSplit keeps the strays that may belong to a split that was asked for.
func ofSplit(strays []store.Entry, asked string) []store.Entry {
	if asked == "" {
		return strays
	}
	chosen, _ := chooseSplit(strays, asked) // none may
	return chosen
}

// checkOneFile refuses a file that is named for another split than the one asked for.
func checkOneFile(file store.Entry, asked string) error {
	if len(splitsIn(file.Name)) == 0 {
		return nil
	}
	_, err := chooseSplit([]store.Entry{file}, asked)
	return err
}
