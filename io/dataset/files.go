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
	// hidden are such as Spark's _SUCCESS and .crc files, Excel's locks, and Windows' notes on a folder. A folder _key=value is not.
	hidden = regexp.MustCompile(`(^|/)(\.|~\$|_[^=/]*(/|$)|(?i:desktop\.ini|thumbs\.db)$)`)
	// paperwork lies beside data, as do the caches of Hugging Face's datasets library.
	paperwork = regexp.MustCompile(`(?i)\.md$|(^|/)((readme|licen[cs]e|notice)(\.txt)?|(dataset_infos?|dataset_dict|state|sweep)\.json|cache-[0-9a-f]{16}(_\d+_of_\d+)?\.arrow)$`)
)

// findFiles lists the data files of an input, in name order.
func findFiles(ctx context.Context, input string) (store.Store, []store.Entry, error) {
	folder, all, named, err := store.Find(ctx, input)
	if err != nil || named {
		return folder, all, err
	}
	for _, f := range all {
		if strings.Contains("/"+f.Name, "/_delta_log/") {
			return nil, nil, fault.Invalid("%s is a Delta table, whose folder keeps deleted rows too; export it as plain Parquet", input)
		}
		if f.Name == store.ClaimFile {
			return nil, nil, fault.Invalid("%s is a run's folder; give one of its tables, such as %s", input, path.Join(input, "rubbish"))
		}
	}
	outputs := outputsAmong(all)
	files := slices.DeleteFunc(all, func(f store.Entry) bool {
		return hidden.MatchString(f.Name) || slices.ContainsFunc(outputs, func(start string) bool { return strings.HasPrefix(f.Name, start) })
	})
	if len(files) == 0 {
		return nil, nil, fault.Invalid("there is no file at %s; give a file, a folder of files or a glob in quotes", input)
	}
	if files, err = withoutStaleShards(ctx, folder, likeliest(ctx, files)); err != nil {
		return nil, nil, err
	}
	warnOfPooledSplits(ctx, files)
	return folder, files, nil
}

var (
	auditClaim = regexp.MustCompile(`^(.*/)?(rubbish|sensitivity|shortcuts|invariance|predict)/` + regexp.QuoteMeta(store.ClaimFile) + `$`)
	cellClaim  = regexp.MustCompile(`^(.*/)?runs/[^/]+/` + regexp.QuoteMeta(store.ClaimFile) + `$`)
)

// outputsAmong gives the starts of the names that drivel wrote, since runs, audits and sweeps may lie beside their input.
func outputsAmong(files []store.Entry) (starts []string) {
	for _, f := range files {
		run, isRun := strings.CutSuffix(f.Name, "/"+store.ClaimFile)
		if !isRun {
			continue
		}
		starts = append(starts, run+"/")
		if audit := auditClaim.FindStringSubmatch(f.Name); audit != nil {
			starts = append(starts, audit[1]+"report.html", audit[1]+store.AuditFile, audit[1]+"findings/part-")
		}
		if sweep := cellClaim.FindStringSubmatch(f.Name); sweep != nil {
			starts = append(starts, sweep[1]+"summary/part-", sweep[1]+"summary.csv")
		}
	}
	return starts
}

// likeliest keeps the files whose names are most surely those of data.
func likeliest(ctx context.Context, files []store.Entry) (kept []store.Entry) {
	best := 0
	for _, f := range files {
		best = max(best, likelihood(f.Name))
	}
	var doubtful []string
	for _, f := range files {
		if likelihood(f.Name) == best {
			kept = append(kept, f)
		} else if !paperwork.MatchString(f.Name) {
			doubtful = append(doubtful, f.Name)
		}
	}
	if len(doubtful) > 0 {
		progress.Warnf(ctx, "Left out, as not data: %s.", quoteSome(doubtful))
	}
	return kept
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
