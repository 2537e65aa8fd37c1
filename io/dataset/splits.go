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
	// gluedSplit is one anywhere in a name, and otherKey a partition such as dept=training.
	gluedSplit = regexp.MustCompile(`train|trn|test|tst|valid|val|dev|eval`)
	otherKey   = regexp.MustCompile(`([^/=]*)=[^/]*/`)
	splitKey   = regexp.MustCompile(`(?i)split|set|fold|part|stage`)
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
	common := map[string]int{}
	for _, split := range named[0] {
		common[split]++
	}
	for _, splits := range named {
		for split := range common {
			common[split] = min(common[split], len(slices.DeleteFunc(slices.Clone(splits), func(s string) bool { return s != split })))
		}
	}

	own := twinSplits(names)
	for i := range files {
		times := map[string]int{}
		for _, split := range named[i] {
			if times[split]++; times[split] > common[split] || own[i] == "" {
				own[i] = split
			}
		}
	}
	return own
}

// tellingNames are the parts of files' paths that may name a split.
func tellingNames(files []store.Entry) (names []string) {
	// A file that is one text may be named for what it says.
	areTexts := classesOf(files) != nil
	for _, f := range files {
		name := otherKey.ReplaceAllStringFunc(f.Name, func(partition string) string {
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
		for _, i := range group {
			if found := gluedSplit.FindAllString(strings.ToLower(names[i]), -1); len(found) > 0 && names[group[0]] != names[group[len(group)-1]] {
				splits[i] = cmp.Or(usual[found[len(found)-1]], found[len(found)-1])
			}
		}
	}
	return splits
}

// isAsked takes a usual split by any of its names, and any other, such as test_matched, by its own.
func isAsked(asked, own, file string) bool {
	if usual := splitName.FindStringSubmatch(strings.ToLower(asked)); usual != nil {
		return own == usual[1]
	}
	return regexp.MustCompile(`(?i)(^|\PL)` + regexp.QuoteMeta(asked) + `(\PL|$)`).MatchString(file)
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
	for i, f := range files {
		if isAsked(asked, own[i], f.Name) {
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
