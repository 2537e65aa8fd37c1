package dataset

import (
	"context"
	"io"
	"iter"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
)

// classFolders is the format in which each file is one text, and its folder's name is its label.
const classFolders = "folders"

// A document is such a file.
type document struct {
	contents io.Reader
	file     string
}

func (document) columns() []string { return []string{"text", "label"} }

func (d document) records(wanted []int) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		data, err := io.ReadAll(io.LimitReader(d.contents, maxRow+1))
		switch {
		case err != nil:
			yield(record{}, damaged(err))
		case len(data) > maxRow:
			yield(record{fault: tooLong}, nil)
		default:
			text := strings.TrimRight(lineEndings.Replace(string(data)), "\n")
			yield(pickCells([]string{text, classOf(d.file)}, wanted), nil)
		}
	}
}

var lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// classOf is empty for a file that lies in no subfolder.
func classOf(file string) string {
	if folder := path.Dir(file); folder != "." {
		return path.Base(folder)
	}
	return ""
}

// classesOf names the subfolders that hold the files, if they might be a folder for each class.
func classesOf(files []store.Entry) []string {
	classes := map[string]bool{}
	for _, f := range files {
		class := classOf(f.Name)
		if byExtension[extension(f.Name)] != "" || strings.Contains(class, "=") {
			return nil
		}
		if class != "" && splitOf(class) == "" {
			classes[class] = true
		}
	}
	if len(classes) < 2 {
		return nil
	}
	return slices.Sorted(maps.Keys(classes))
}

// fewFiles is how many to a class may still be lists of lines, one for each month or source.
const fewFiles = 10

// areDocuments tells many texts in each folder from a few long lists of lines.
func areDocuments(files []store.Entry, classes []string) bool {
	var size int64
	for _, f := range files {
		size += f.Size
	}
	longestUsualText := int64(64 << 10)
	if len(files) < fewFiles*len(classes) {
		longestUsualText = 2 << 10
	}
	return len(files) > len(classes) && size/int64(len(files)) <= longestUsualText
}

// readsAsClasses decides whether subfolders are classes. Numbered ones may as well be shards, so only names count.
func (o Options) readsAsClasses(ctx context.Context, files []store.Entry, classes []string, labels Labels) bool {
	renames := o.renames()
	var named, renamed int
	for _, class := range classes {
		_, found := labels.Find(class)
		if _, notNumber := strconv.Atoi(class); found && notNumber != nil {
			named++
		} else if renames[canonical(class)] != "" {
			renamed++
		}
	}
	documents := areDocuments(files, classes)
	if documents && named+renamed >= 2 {
		if len(files) < fewFiles*len(classes) {
			progress.Warnf(ctx, "Each of the %d files is read as one text. If each line is one, give --input-format lines; --input-format folders settles it this way.", len(files))
		}
		return true
	}
	if documents || named >= 2 {
		progress.Warnf(ctx, "The folders %s may be classes, but each line is read as a text with no label. "+
			"--input-format folders reads each file as one text, labelled by its folder, and --input-format lines settles it the other way.", quoteSome(classes))
	}
	return false
}

// withoutStrays leaves out files that lie beside the classes' folders.
func withoutStrays(ctx context.Context, files []store.Entry) []store.Entry {
	var kept []store.Entry
	var strays []string
	for _, f := range files {
		if classOf(f.Name) == "" {
			strays = append(strays, f.Name)
		} else {
			kept = append(kept, f)
		}
	}
	if len(kept) == 0 {
		return files
	}
	if len(strays) > 0 {
		progress.Warnf(ctx, "Left out, as in no class's folder: %s.", quoteSome(strays))
	}
	return kept
}
