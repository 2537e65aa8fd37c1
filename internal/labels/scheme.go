package labels

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Scheme is a classifier's labels, and the classes that they stand for. It reads gold values.
type Scheme struct {
	// Names are the labels that it predicts.
	Names []string `json:"names"`
	// Classes are its outputs, in order. If there are none, Names stand for themselves.
	Classes []Class `json:"classes,omitempty"`
	// Target is the one of two Names that is set against the rest, if any is.
	Target string `json:"target,omitempty"`
	// Unnumbered says that the order of the classes means nothing, so that no index can stand for one.
	Unnumbered bool `json:"unnumbered,omitempty"`
	// Separate says that each class is judged on its own, as in a multi-label model. A gold 1 then means that the Target applies.
	Separate bool `json:"separate,omitempty"`
	// IsCut says that the labels are the two sides of a threshold on a score, so a gold fraction may be such a score.
	IsCut bool `json:"cut,omitempty"`
	// AreAsWritten says that there is no model, and so no Names: the labels are the data's own.
	AreAsWritten bool `json:"as_written,omitempty"`
}

// A Class is one output of a classifier.
type Class struct {
	// Own is the model's name for it, and Name the user's.
	Own  string `json:"own"`
	Name string `json:"name"`
	// Label is the one of the Scheme's Names that it counts as.
	Label string `json:"label"`
}

// FastTextPrefix marks a label in fastText's files.
const FastTextPrefix = "__label__"

// Rest is the label that is not the Target.
func (s Scheme) Rest() string { return s.Names[1-slices.Index(s.Names, s.Target)] }

// TargetIf is the Target or the Rest.
func (s Scheme) TargetIf(applies bool) string {
	if applies {
		return s.Target
	}
	return s.Rest()
}

func (s Scheme) classes() []Class {
	if s.Classes != nil {
		return s.Classes
	}
	all := make([]Class, len(s.Names))
	for i, name := range s.Names {
		all[i] = Class{name, name, name}
	}
	return all
}

// Size is the number of classes.
func (s Scheme) Size() int { return len(s.classes()) }

// ClassLabels gives the label that each gold number stands for, counting from 0.
func (s Scheme) ClassLabels() (labels []string) {
	if s.Separate {
		return s.Names
	}
	for _, c := range s.classes() {
		labels = append(labels, c.Label)
	}
	return labels
}

// AsFlags is the label map under which 1 means that the Target applies, and 0 that it does not.
func (s Scheme) AsFlags() map[string]string { return map[string]string{"0": s.Rest(), "1": s.Target} }

// Named finds a label by its name, or by either name of a class.
func (s Scheme) Named(value string) (label string, ok bool) {
	if i := Index(s.Names, value); i >= 0 {
		return s.Names[i], true
	}
	if i := s.classNamed(value); i >= 0 {
		return s.classes()[i].Label, true
	}
	return "", false
}

// IsName reports whether Named finds a value.
func (s Scheme) IsName(value string) bool {
	_, ok := s.Named(value)
	return ok
}

func (s Scheme) classNamed(value string) int {
	var names, own []string
	for _, c := range s.classes() {
		names = append(names, strings.TrimPrefix(c.Name, FastTextPrefix))
		own = append(own, strings.TrimPrefix(c.Own, FastTextPrefix))
	}
	value = strings.TrimPrefix(value, FastTextPrefix)
	if i := Index(names, value); i >= 0 {
		return i
	}
	return Index(own, value)
}

// Class finds a label by a name or, unless the classes are numbers themselves, by the index of a class.
func (s Scheme) Class(value string) (label string, ok bool) {
	if label, ok := s.Named(value); ok {
		return label, true
	}
	i, isNumber := Number(strings.TrimPrefix(value, FastTextPrefix))
	if !isNumber || i < 0 || i >= s.Size() || s.Unnumbered || s.hasNumbers() {
		return "", false
	}
	return s.classes()[i].Label, true
}

func (s Scheme) hasNumbers() bool {
	isNumber := func(name string) bool {
		n, err := strconv.ParseFloat(name, 64)
		return err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
	}
	return slices.ContainsFunc(s.classes(), func(c Class) bool { return isNumber(c.Own) || isNumber(c.Name) })
}

// Find gives the label that one gold value means. It may be a class, a boolean or a share.
func (s Scheme) Find(value string) (label string, ok bool) {
	share, isShare := Share(value)
	if _, isWhole := Number(value); isWhole && s.Separate {
		return s.ifShare(share, isShare)
	}
	if label, ok := s.Class(value); ok {
		return label, true
	}
	switch Canonical(value) {
	case "true", "false":
		return s.truth(share == 1)
	}
	return s.ifShare(share, IsFraction(value) && !s.IsCut)
}

func (s Scheme) ifShare(share float64, isShare bool) (label string, ok bool) {
	if !isShare || s.Target == "" {
		return "", false
	}
	return s.TargetIf(share >= half), true
}

// truth reads a boolean. It is the class 0 or 1 where the model has just those, as it is in Python.
func (s Scheme) truth(is bool) (label string, ok bool) {
	number := map[bool]int{false: 0, true: 1}[is]
	switch {
	case s.Size() == 2 && !s.Separate && s.classNamed("0") >= 0 && s.classNamed("1") >= 0:
		return s.Named(strconv.Itoa(number))
	case s.Target != "":
		return s.TargetIf(is), true
	case len(s.Names) == 2 && !s.Unnumbered:
		return s.Names[number], true
	}
	return "", false
}

// half of the raters, or more, give a text its label.
const half = 0.5

// Share is the number from 0 to 1 that a value spells. True is 1, and false is 0.
func Share(value string) (share float64, ok bool) {
	switch value = Canonical(value); value {
	case "true":
		return 1, true
	case "false":
		return 0, true
	}
	share, err := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64)
	return share, err == nil && share >= 0 && share <= 1
}

// IsFraction reports whether a value is a Share that is neither 0 nor 1.
func IsFraction(value string) bool {
	share, ok := Share(value)
	return ok && share > 0 && share < 1
}

// IsVector reports whether a list has a Share for each class.
func (s Scheme) IsVector(list []string) bool {
	return len(list) == s.Size() && !slices.ContainsFunc(list, func(value string) bool {
		_, ok := Share(value)
		return !ok
	})
}

// InVector lists the labels of the classes to which a vector gives half or more.
func (s Scheme) InVector(vector []string) (labels []string) {
	for i, value := range vector {
		if share, _ := Share(value); share >= half {
			labels = append(labels, s.classes()[i].Label)
		}
	}
	return labels
}

// GoesByNumbers reports whether a file's numbers are the model's own, whatever the file calls them.
// They are if the model knows its classes only as 0, 1, 2 and so on, unless the user has given one of the file's names to another number.
func (s Scheme) GoesByNumbers(fileNames []string) bool {
	for _, c := range s.classes() {
		number, isNumber := Number(strings.TrimPrefix(c.Own, "LABEL_"))
		if !isNumber || number < 0 || number >= len(fileNames) {
			return false
		}
		if inFile := Index(fileNames, c.Name); c.Name != c.Own && inFile >= 0 && inFile != number {
			return false
		}
	}
	return true
}

// Shares and lists have too many values to count. A prefix and the label stand for them, as a row's LabelValue.
const (
	ShareFor = "a share, for "
	ListFor  = "a list, for "
)

// IsSummary reports whether a row's LabelValue is one of those.
func IsSummary(value string) bool {
	return strings.HasPrefix(value, ShareFor) || strings.HasPrefix(value, ListFor)
}
