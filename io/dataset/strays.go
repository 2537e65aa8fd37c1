package dataset

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
)

var (
	// packedData are the extensions of what may be rows in a form that drivel does not read.
	packedData = []string{".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z", ".xls", ".ods", ".avro", ".orc"}
	// documentData are paperwork, except in a class's folder.
	documentData = []string{".md", ".rst", ".html", ".htm", ".xml", ".log", ".pdf"}
)

// checkStrays is an error if a file that is to be left out may hold rows, since the figures would then be of a part of the data.
func (d *Dataset) checkStrays(ctx context.Context, strays []store.Entry) error {
	var names []string
	kinds := map[string]bool{}
	for _, f := range strays {
		isOfClass := d.Options.Format == classFolders && isDocumentOfAClass(f.Name)
		if !isOfClass && paperwork.MatchString(f.Name) {
			continue
		}
		// Past so many, only one of each kind is opened.
		isNew := len(names) < mostOpened || !kinds[extension(f.Name)]
		kinds[extension(f.Name)] = true
		if isOfClass || isNew && d.mayHoldRows(ctx, f) {
			return fault.Invalid("%s may hold rows too, but is not named or placed as the other files are; "+
				"make it like them, or leave it out by giving only those, as a glob in quotes such as 'FOLDER/*.csv'", f.Name)
		}
		names = append(names, f.Name)
	}
	if len(names) > 0 {
		progress.Notef(ctx, "Left out, as holding no rows: %s.", quoteSome(names))
	}
	return nil
}

func isDocumentOfAClass(file string) bool {
	isReadme := strings.Contains(strings.ToLower(file), "readme")
	return classOf(file) != "" && slices.Contains(documentData, extension(file)) && !isReadme
}

// mayHoldRows is true of a table that has texts, and of more lines of words than a note or a list of labels has.
func (d *Dataset) mayHoldRows(ctx context.Context, f store.Entry) bool {
	if slices.Contains(packedData, extension(f.Name)) {
		return true
	}
	var holds bool
	unaided := Dataset{Folder: d.Folder, Options: Options{Encoding: d.Options.Encoding}}
	err := unaided.withSource(ctx, wholeOf(f), false, func(s *partitioned) error {
		if _, isPlain := s.source.(plainLines); isPlain {
			const aNote, aList = 4, 100
			sentences, phrases := linesOfWords(s.source)
			holds = sentences > aNote || phrases > aList && extension(f.Name) == ".txt"
		} else {
			holds = d.Options.namesText(s.columns()) || len(prose(s, s.columns())) > 0
		}
		return nil
	})
	return holds || fault.FlagOf(err) == "input-format"
}

var plainWord = regexp.MustCompile(`^\pP*[\pL\pM]+\pP*$`)

// linesOfWords counts, among the first, those that have three words or more, and those that have any.
func linesOfWords(lines source) (sentences, phrases int) {
	read := 0
	for r, err := range lines.records([]int{0}) {
		if err != nil || read == headingRows {
			break
		}
		read++
		words := len(slices.DeleteFunc(strings.Fields(strings.Join(r.cells, " ")), func(field string) bool { return !plainWord.MatchString(field) }))
		if words >= 3 {
			sentences++
		}
		if words > 0 {
			phrases++
		}
	}
	return sentences, phrases
}
