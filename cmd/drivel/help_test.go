package main

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/drivel-go/drivel/internal/fixture"
)

var (
	invocation = regexp.MustCompile(`(?m)(?:^ *|/|: )drivel(?:-onnx)? ([a-z]+) (.*)$`)
	longFlag   = regexp.MustCompile(` --([a-z0-9-]+)`)
	link       = regexp.MustCompile(`\]\(([^):# ]*)(?:#([^)]*))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug  = regexp.MustCompile(`[^\pL\pN _-]`)
)

// anchorsOf are those that GitHub gives a page's headings.
func anchorsOf(page []byte) (anchors []string) {
	for _, found := range heading.FindAllSubmatch(page, -1) {
		slug := notInSlug.ReplaceAllString(strings.ToLower(string(found[1])), "")
		anchors = append(anchors, strings.ReplaceAll(slug, " ", "-"))
	}
	return anchors
}

func checkLink(t *testing.T, file, target, anchor string) {
	t.Helper()
	path := file
	if target != "" {
		path = filepath.Join(filepath.Dir(file), target)
	}
	if _, err := os.Stat(path); err != nil {
		t.Errorf("%s links to %s", file, target)
	} else if page, _ := os.ReadFile(path); anchor != "" && !slices.Contains(anchorsOf(page), anchor) {
		t.Errorf("%s links to %s#%s", file, target, anchor)
	}
}

func TestExamplesUseRealCommandsAndFlags(t *testing.T) {
	root, texts := rootCommand(), map[string]string{}
	for _, c := range shown(root) {
		if texts[c.Name()] = c.Example; !strings.Contains(c.Example, "drivel "+c.Name()) {
			t.Errorf("%s has no example", c.Name())
		}
	}
	for _, pattern := range []string{"README.md", "docs/*.md", "docs/*/*.md", "examples/*/README.md", "CHANGELOG.md", "examples/*.yml", "examples/results/*.sh"} {
		files, _ := filepath.Glob(fixture.Path(pattern))
		for _, file := range files {
			data, err := os.ReadFile(file)
			fixture.Must(t, err)
			texts[file] = string(data)
			for _, target := range link.FindAllStringSubmatch(texts[file], -1) {
				checkLink(t, file, target[1], target[2])
			}
		}
	}
	checked := 0
	for place, text := range texts {
		for _, call := range invocation.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", ""), -1) {
			c, _, err := root.Find(call[1:2])
			for _, flag := range longFlag.FindAllStringSubmatch(" "+call[2], -1) {
				if checked++; err != nil || c.Flags().Lookup(flag[1]) == nil {
					t.Errorf("%s has drivel %s --%s", place, call[1], flag[1])
				}
			}
		}
	}
	if checked < 60 {
		t.Errorf("only %d flags were found", checked)
	}
}

func TestTheLibrarysFirstListingsAreThoseOfItsExample(t *testing.T) {
	example, err := os.ReadFile(fixture.Path("examples/pipeline/main.go"))
	fixture.Must(t, err)
	opening, _, _ := strings.Cut(manualPage(t, "library.md"), "```console")
	listings := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(opening, -1)
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	if len(listings) == 0 || slices.ContainsFunc(listings, func(l []string) bool { return !strings.Contains(squeeze(string(example)), squeeze(l[1])) }) {
		t.Errorf("the example lacks one of %q", listings)
	}
}

func TestHelpHasEachFlagOnceAndAFewFirst(t *testing.T) {
	listed := regexp.MustCompile(`(?m)^ {2,6}(?:-., )?--([a-z0-9-]+)`)
	known := map[string]bool{}
	for _, c := range shown(rootCommand()) {
		times := map[string]int{}
		for _, found := range listed.FindAllStringSubmatch(c.UsageString(), -1) {
			times[found[1]]++
		}
		c.Flags().VisitAll(func(f *pflag.Flag) {
			if known[f.Name] = true; !f.Hidden && times[f.Name] != 1 {
				t.Errorf("drivel %s lists --%s %d times", c.Name(), f.Name, times[f.Name])
			}
		})
		for i, group := range strings.Split(flagHelp(c), "\n\n") {
			if n := len(listed.FindAllString(group, -1)); n > 16 || i == 0 && n > 12 {
				t.Errorf("drivel %s has %d flags in one heap:\n%s", c.Name(), n, group)
			}
		}
	}
	for _, g := range slices.Concat(sharedGroups, slices.Concat(slices.Collect(maps.Values(ownGroups))...)) {
		for name := range strings.FieldsSeq(g.flags) {
			if !known[name] {
				t.Errorf("no command has --%s", name)
			}
		}
	}
}

func TestAuditsHelpIsShortAndSaysWhereTheRestIs(t *testing.T) {
	t.Parallel()
	s := newShell(t, nil)
	if short := s.exits(0, "audit --help", "drivel help audit").stdout; strings.Count(short, "\n      --") != 12 {
		t.Errorf("got:\n%s", short)
	}
	s.exits(0, "help audit", "--dataflow-zone")
}

func shown(root *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(root.Commands()), func(c *cobra.Command) bool { return c.Hidden })
}
