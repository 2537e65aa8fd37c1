package dataset

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
)

var (
	// hidden are such as Spark's _SUCCESS and .crc files, and Excel's locks. A folder _key=value is not.
	hidden = regexp.MustCompile(`(^|/)(\.|~\$|_[^=/]*(/|$))`)
	// paperwork lies beside data.
	paperwork = regexp.MustCompile(`(?i)\.md$|(^|/)((readme|licen[cs]e|notice)(\.txt)?|(dataset_infos?|dataset_dict|state)\.json)$`)
)

// findFiles lists the data files of an input, in name order.
func findFiles(ctx context.Context, input string) (store.Store, []store.Entry, error) {
	folder, all, named, err := store.Find(ctx, input)
	if err != nil || named {
		return folder, all, err
	}
	var runs []string
	for _, f := range all {
		if inside, isRun := strings.CutSuffix(f.Name, "/_run.json"); isRun {
			runs = append(runs, inside+"/")
		} else if strings.Contains("/"+f.Name, "/_delta_log/") {
			return nil, nil, fault.Invalid("%s is a Delta table, whose folder keeps deleted rows too; export it as plain Parquet", input)
		} else if f.Name == "_run.json" {
			return nil, nil, fault.Invalid("%s is a run's folder; give one of its tables, such as %s", input, path.Join(input, "rubbish"))
		}
	}
	// Runs may have been written beside their input.
	files := slices.DeleteFunc(all, func(f store.Entry) bool {
		return hidden.MatchString(f.Name) ||
			slices.ContainsFunc(runs, func(run string) bool { return strings.HasPrefix(f.Name, run) })
	})
	if len(files) == 0 {
		return nil, nil, fault.Invalid("there is no file at %s; give a file, a folder of files or a glob in quotes", input)
	}
	best := 0
	for _, f := range files {
		best = max(best, likelihood(f.Name))
	}
	var skipped []string
	files = slices.DeleteFunc(files, func(f store.Entry) bool {
		skip := likelihood(f.Name) < best
		if skip {
			skipped = append(skipped, f.Name)
		}
		return skip
	})
	if len(skipped) > 0 {
		progress.Notef(ctx, "Left out, as not data: %s.", quoteSome(skipped))
	}
	return folder, files, nil
}

// likelihood ranks names by how surely they are data, so that a README or a
// dataset_info.json beside tables is not read as rows.
func likelihood(name string) int {
	switch ext := extension(name); {
	case paperwork.MatchString(name):
		return 0
	case byExtension[ext] == "":
		return 1
	}
	return 2
}

func extension(name string) string {
	name = strings.ToLower(name)
	for _, compressed := range []string{".gz", ".zst"} {
		name = strings.TrimSuffix(name, compressed)
	}
	return path.Ext(name)
}
