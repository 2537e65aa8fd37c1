package dataset

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/store"
)

var (
	// hidden are such as Spark's _SUCCESS and .crc files, Excel's locks, and Windows' notes on a folder. A folder _key=value is not.
	hidden = regexp.MustCompile(`(^|/)(\.|~\$|_[^=/]*(/|$)|(?i:desktop\.ini|thumbs\.db)$)`)
	// paperwork lies beside data, as do code and the caches of Hugging Face's datasets library.
	paperwork = regexp.MustCompile(`(?i)\.(md|rst|py|ipynb|r|sh|sql|js|ts|css|go|java|scala|c|cpp|bib|tex|ya?ml|toml|cfg|ini|lock|log|html?|xml|pdf)$|` +
		`(^|[/._-])(readme|licen[cs]e|copying|notice|citation|changelog)([._-][^/]*\.txt|\.txt)?$|` +
		`(^|/)((makefile|dockerfile|authors|requirements[^/]*|classes|labels|vocab)(\.txt)?|` +
		`(dataset_infos?|dataset_dict|state|(dataset-)?metadata)\.json|cache-[0-9a-f]{16}(_\d+_of_\d+)?\.arrow)$`)
)

// findFiles lists the data files of an input, in name order. Strays are the others that someone put there.
func findFiles(ctx context.Context, input, split string) (_ store.Store, files, strays []store.Entry, _ error) {
	folder, all, named, err := store.Find(ctx, input)
	if err != nil {
		return nil, nil, nil, err
	}
	if named {
		return folder, all, nil, checkOneFile(all[0], split)
	}
	for _, f := range all {
		if strings.Contains("/"+f.Name, "/_delta_log/") {
			return nil, nil, nil, fault.Invalid("%s is a Delta table, whose folder keeps deleted rows too; export it as plain Parquet", input)
		}
		if f.Name == store.ClaimFile {
			return nil, nil, nil, fault.Invalid("%s is a run's folder; give one of its tables, each of which is a folder in it", input)
		}
	}
	files, strays, err = withoutOutputs(ctx, folder, all)
	if err != nil {
		return nil, nil, nil, err
	}
	if len(files) == 0 {
		return nil, nil, nil, fault.Invalid("there is no file at %s; give a file, a folder of files or a glob in quotes", input)
	}
	files, unlikely := likeliest(files)
	if files, err = withoutStaleShards(ctx, folder, files); err != nil {
		return nil, nil, nil, err
	}
	strays = ofSplit(append(strays, unlikely...), split)
	files, err = chooseSplit(files, split)
	if err != nil && split != "" && len(strays) > 0 {
		err = fault.Flag("split", "is %q, but %s is not named as the other files are; give it by itself", split, strays[0].Name)
	}
	return folder, files, strays, err
}

// withoutOutputs leaves out hidden files and what drivel wrote, since runs, audits and sweeps may lie beside their input.
// Any other file in a run's folder is a stray.
func withoutOutputs(ctx context.Context, folder store.Store, all []store.Entry) (files, strays []store.Entry, _ error) {
	outputs := map[string]ownership.Folder{}
	for _, f := range all {
		if !slices.Contains([]string{store.ClaimFile, store.AuditFile, store.SweepFile}, path.Base(f.Name)) {
			continue
		}
		output, err := ownership.Open(ctx, store.Join(folder.Location(), path.Dir(f.Name)))
		if err != nil {
			return nil, nil, err
		}
		outputs[path.Dir(f.Name)] = output
	}

	for _, f := range all {
		isDrivels, isInRun := false, false
		for above := f.Name; above != "."; {
			above = path.Dir(above)
			isDrivels = isDrivels || outputs[above].Owns(strings.TrimPrefix(f.Name, above+"/"))
			isInRun = isInRun || outputs[above].Owns(store.ClaimFile)
		}
		switch {
		case isDrivels, hidden.MatchString(f.Name):
		case isInRun:
			strays = append(strays, f)
		default:
			files = append(files, f)
		}
	}
	return files, strays, nil
}

// likeliest keeps the files whose names are most surely those of data.
func likeliest(files []store.Entry) (kept, others []store.Entry) {
	best := 0
	for _, f := range files {
		best = max(best, likelihood(f.Name))
	}
	for _, f := range files {
		if likelihood(f.Name) == best {
			kept = append(kept, f)
		} else {
			others = append(others, f)
		}
	}
	return kept, others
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
