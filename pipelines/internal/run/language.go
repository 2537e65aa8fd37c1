package run

import "github.com/drivel-go/drivel/internal/words"

// censusWords of each chunk are enough to tell the rows' language.
const censusWords = 200

// Language is that of the selected rows.
func (s Saved) Language() words.Census { return s.selected.Language }
