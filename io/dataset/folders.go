package dataset

import (
	"github.com/drivel-go/drivel/internal/labels"

	"context"
	"io"
	"iter"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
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
		if class != "" && splitsIn(class) == nil {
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

// settleFolders decides whether subfolders are classes. Numbered ones may as well be shards, so only names count.
func (d *Dataset) settleFolders(ctx context.Context, files []store.Entry, classes []string, model Labels) error {
	renames := d.Options.renames()
	var named int
	for _, class := range classes {
		_, found := model.Find(class)
		_, notNumber := strconv.Atoi(class)
		if found && notNumber != nil || renames[labels.Canonical(class)] != "" {
			named++
		}
	}
	inClasses, _ := inClassFolders(files)
	areClasses, documents := named >= 2, areDocuments(files, classes)
	areMany := len(files) >= fewFiles*len(classes)
	switch {
	case !areClasses && !documents:
		return nil
	case areClasses && (documents && areMany || !areMany && d.haveOneLineEach(ctx, inClasses)):
		d.Options.Format = classFolders
		return nil
	}
	return fault.InFlag("input-format", fault.Invalid("the folders %s may be classes; give --input-format folders if each file is one text, labelled by its folder, "+
		"or --input-format lines if each line is a text with no label", quoteSome(classes)))
}

// haveOneLineEach is true of files that hold the same texts however they are read.
func (d *Dataset) haveOneLineEach(ctx context.Context, files []store.Entry) bool {
	whole := Dataset{Folder: d.Folder, Options: Options{Format: classFolders, Encoding: d.Options.Encoding, TextColumn: "text", NoLabels: true}}
	for _, f := range files {
		for row, err := range whole.Rows(ctx, wholeOf(f)) {
			if err != nil || row.Fault == tooLong || strings.Contains(strings.TrimSpace(row.Text), "\n") {
				return false
			}
		}
	}
	return true
}

// inClassFolders parts from them the files that lie beside those.
func inClassFolders(files []store.Entry) (kept, loose []store.Entry) {
	hasFolders := map[string]bool{}
	for _, f := range files {
		hasFolders[path.Dir(path.Dir(f.Name))] = true
	}
	for _, f := range files {
		if hasFolders[path.Dir(f.Name)] {
			loose = append(loose, f)
		} else {
			kept = append(kept, f)
		}
	}
	if len(kept) == 0 {
		return files, nil
	}
	return kept, loose
}
