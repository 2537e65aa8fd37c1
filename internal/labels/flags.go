package labels

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"
)

// ParseList reads the value of --label-names: names with commas between, or a JSON array of any names at all.
func ParseList(value string) (names []string) {
	if list := gjson.Parse(value); value == "" || list.IsArray() && gjson.Valid(value) {
		for _, name := range list.Array() {
			names = append(names, name.String())
		}
		return names
	}
	for name := range strings.SplitSeq(value, ",") {
		names = append(names, strings.TrimSpace(name))
	}
	return names
}

// SpellList is the plainest value from which ParseList gives the names.
func SpellList(names []string) string {
	if plain := strings.Join(names, ","); slices.Equal(ParseList(plain), names) {
		return plain
	}
	return inJSON(names)
}

// ParseMap reads the value of --label-map: FROM=TO pairs as a line of CSV, or a JSON object of any names at all.
func ParseMap(value string) (map[string]string, error) {
	var all map[string]string
	if json.Unmarshal([]byte(value), &all) == nil {
		return all, nil
	}
	pairs := []string{strings.Trim(value, `"`)}
	if strings.Count(value, "=") > 1 {
		var err error
		if pairs, err = csv.NewReader(strings.NewReader(value)).Read(); err != nil {
			return nil, err
		}
	}
	all = map[string]string{}
	for _, pair := range pairs {
		from, to, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, errors.New("it must be FROM=TO, with commas between several")
		}
		all[from] = to
	}
	return all, nil
}

// SpellMap is the plainest value from which ParseMap gives the pairs.
func SpellMap(all map[string]string) string {
	var pairs []string
	for _, from := range slices.Sorted(maps.Keys(all)) {
		pairs = append(pairs, from+"="+all[from])
	}
	plain := strings.Join(pairs, ",")
	if read, err := ParseMap(plain); err == nil && maps.Equal(read, all) {
		return plain
	}
	return inJSON(all)
}

// MapFlag is the whole flag, quoted for a shell.
func MapFlag(all map[string]string) string { return "--label-map=" + shellquote.Join(SpellMap(all)) }

func inJSON(names any) string {
	data, _ := json.Marshal(names) // strings cannot fail
	return string(data)
}
