package review

import (
	"fmt"
	"slices"
)

// Warnings are those of all the runs, each once. Where only some runs have one, it starts with the first of those.
func Warnings(runs []*Run) []string {
	var lines []string
	raisedBy := map[string][]string{}
	for _, r := range runs {
		for _, line := range r.Warnings {
			if raisedBy[line] == nil {
				lines = append(lines, line)
			}
			if !slices.Contains(raisedBy[line], r.Location) {
				raisedBy[line] = append(raisedBy[line], r.Location)
			}
		}
	}
	told := []string{}
	for _, line := range lines {
		switch places := raisedBy[line]; len(places) {
		case len(runs):
			told = append(told, line)
		case 1:
			told = append(told, fmt.Sprintf("%s: %s", places[0], line))
		default:
			told = append(told, fmt.Sprintf("%s and %d more: %s", places[0], len(places)-1, line))
		}
	}
	return told
}
