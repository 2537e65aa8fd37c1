package dataset

import (
	"context"
	"slices"
	"strings"

	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/store"
)

var (
	// packedData are the extensions of what may be rows in a form that drivel does not read.
	packedData = []string{".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z", ".xls", ".ods", ".avro", ".orc"}
	// plainData are those under which people save one text a line.
	plainData = []string{"", ".txt", ".text", ".dat", ".data"}
	// documentData are paperwork, except in a class's folder.
	documentData = []string{".html", ".htm", ".xml", ".log", ".pdf"}
)

// checkStrays is an error if a file that is to be left out may hold rows, since the figures would then be of a part of the data.
func (d *Dataset) checkStrays(ctx context.Context, strays []store.Entry) error {
	var names []string
	kinds := map[string]bool{}
	for _, f := range strays {
		isOfClass := d.Options.Format == classFolders && classOf(f.Name) != "" && slices.Contains(documentData, extension(f.Name))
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

// mayHoldRows is true of a table that has texts, and of more lines of prose than a note has.
func (d *Dataset) mayHoldRows(ctx context.Context, f store.Entry) bool {
	if slices.Contains(packedData, extension(f.Name)) {
		return true
	}
	var holds bool
	unaided := Dataset{Folder: d.Folder, Options: Options{Encoding: d.Options.Encoding}}
	err := unaided.withSource(ctx, wholeOf(f), false, func(s *partitioned) error {
		if _, isPlain := s.source.(plainLines); isPlain {
			const aNote = 4
			holds = slices.Contains(plainData, extension(f.Name)) && linesOfProse(s.source) > aNote
		} else {
			holds = d.Options.namesText(s.columns()) || len(prose(s, s.columns())) > 0
		}
		return nil
	})
	return holds || fault.FlagOf(err) == "input-format"
}

// linesOfProse counts those of three words or more, among the first.
func linesOfProse(lines source) (n int) {
	read := 0
	for r, err := range lines.records([]int{0}) {
		if err != nil || read == headingRows {
			break
		}
		read++
		if len(r.cells) > 0 && len(strings.Fields(r.cells[0])) >= 3 {
			n++
		}
	}
	return n
}
