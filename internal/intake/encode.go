package intake

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/drivel-go/drivel/schemas"
)

// appendRow gives the very bytes that a json.Encoder would, several times as fast. Stored runs are compared by their digest.
func appendRow(b []byte, row schemas.Row) []byte {
	b = strconv.AppendInt(append(b, `{"RowIndex":`...), row.RowIndex, 10)
	b = append(b, `,"ID":`...)
	if row.ID == nil {
		b = append(b, "null"...)
	} else {
		b = appendText(b, *row.ID)
	}
	b = appendKept(append(b, `,"Kept":`...), row.Kept)
	b = appendText(append(b, `,"Text":`...), row.Text)
	b = appendUnlessEmpty(b, `,"Context":`, row.Context)
	b = appendUnlessEmpty(b, `,"Label":`, row.Label)
	b = appendUnlessEmpty(b, `,"Fault":`, row.Fault)
	return append(b, "}\n"...)
}

func appendUnlessEmpty(b []byte, key, text string) []byte {
	if text == "" {
		return b
	}
	return appendText(append(b, key...), text)
}

func appendKept(b []byte, kept map[string]string) []byte {
	if kept == nil {
		return append(b, "null"...)
	}
	b = append(b, '{')
	for i, name := range slices.Sorted(maps.Keys(kept)) {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(appendText(b, name), ':')
		b = appendText(b, kept[name])
	}
	return append(b, '}')
}

// escapes has what package json writes for each ASCII character that it does not write as it is.
var escapes = func() (all [256]string) {
	for c := range utf8.RuneSelf {
		if quoted, _ := json.Marshal(string(rune(c))); len(quoted) > len(`"c"`) {
			all[c] = string(quoted[1 : len(quoted)-1])
		}
	}
	return all
}()

func appendText(b []byte, text string) []byte {
	// These are all that it escapes beyond ASCII, and they are rare.
	if !utf8.ValidString(text) || strings.Contains(text, "\u2028") || strings.Contains(text, "\u2029") {
		quoted, _ := json.Marshal(text) // a string cannot fail
		return append(b, quoted...)
	}
	b = append(b, '"')
	written := 0
	for i := range len(text) {
		if escape := escapes[text[i]]; escape != "" {
			b = append(append(b, text[written:i]...), escape...)
			written = i + 1
		}
	}
	return append(append(b, text[written:]...), '"')
}
