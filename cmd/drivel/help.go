package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/drivel-go/drivel/internal/suggest"
)

// A flagGroup is the flags of one purpose, in the order in which help lists them.
type flagGroup struct{ title, flags string }

// firstFlags are the few of each command that a newcomer needs. A job that is not listed has those of rubbish.
var firstFlags = map[string]string{
	"audit":       "model output text-column label-column train target-label threshold default-label keep suite baseline dry-run",
	"predict":     "model output text-column label-column target-label threshold keep sample dry-run",
	"rubbish":     "model output text-column label-column sample dry-run",
	"inspect":     "output text-column label-column against model dry-run",
	"sensitivity": "model output text-column budget dry-run",
	"shortcuts":   "model output text-column label-column budget dry-run",
	"suite":       "model output text-column label-column test-column capability-column label-map",
	"transfer":    "model output label-map dry-run",
	"check":       "fail-on baseline min max accept",
	"augment":     "train output finding accept count",
}

const (
	dataFlags = "text-column context-column label-column no-labels label-map id-column keep input-format split encoding sheet no-header quotes"
	rowFlags  = "sample cover-labels only-label max-text-words seed"
)

// sharedGroups follow a command's first flags and its own.
var sharedGroups = []flagGroup{
	{"Reading the data", dataFlags},
	{"Choosing rows", rowFlags},
	{"Reading the model's answers", "label-names target-label threshold head"},
	{"Running the model", "precision device hub-token-from answer-tolerance"},
	{"A model in Python", "python model-file python-workers python-timeout"},
	{"A model behind a URL", "http-token-from http-token-host http-api http-model http-fields prompt http-max-words http-batch http-concurrency http-rate http-total-rate http-timeout http-attempts http-wait"},
	{"Output", "output-format tag overwrite junit markdown json quiet"},
	{"Running on a cluster", "runner endpoint parallelism environment flink-console worker-binary"},
	{"Dataflow", "dataflow-project dataflow-region dataflow-staging dataflow-machine-type dataflow-max-workers dataflow-workers dataflow-zone dataflow-disk-type " +
		"dataflow-disk-size dataflow-service-account dataflow-network dataflow-subnetwork dataflow-private-ips dataflow-kms-key dataflow-experiment dataflow-label"},
}

// ownGroups divide the flags that only some commands have. Any that they leave out come before them, as the command's further flags.
var ownGroups = map[string][]flagGroup{
	"audit": {
		{"What to test", "skip budget"},
		{"The operating point", "want-recall want-false-alarms abstain-below"},
		{"Your own cases", "suite test-column capability-column"},
		{"Edits that should not matter", "edits terms templates no-templates adaptive-rows"},
		{"Shortcuts and sensitive words", "embedder mlm mlm-precision stopwords judge judge-token-from"},
		{"Rubbish", "modify substitutes rubbish-label paths"},
	},
	"rubbish": {{"Tuning one method", "balance fitness-scale stop-confidence patience population generations temperature cooling crossover-rate early-stop trace beam-width"}},
	"sensitivity": {
		{"Tuning the bandit", "policy replacements-per-pull steps epsilon"},
		{"Checking what it found", "judge judge-token-from verify min-sensitivity"},
	},
	"check": {
		{"Comparing with a baseline", "compare tolerance label-tolerance confidence allow-mismatch label-map"},
		{"What counts as a sound run", "min-rows max-error-rate min-judged-rate default-label"},
	},
}

// groupsOf is nil for a command with so few flags that one list is clear.
func groupsOf(c *cobra.Command) []flagGroup {
	first, isListed := firstFlags[c.Name()]
	if !isListed && c.Flags().Lookup("runner") == nil {
		return nil
	}
	if !isListed {
		first = firstFlags["rubbish"]
	}
	groups := slices.Concat([]flagGroup{{"Start with", first}, {title: "More for " + c.Name()}}, ownGroups[c.Name()], sharedGroups)
	grouped := []string{"help"}
	for _, g := range groups {
		grouped = append(grouped, strings.Fields(g.flags)...)
	}
	c.Flags().VisitAll(func(f *pflag.Flag) {
		if !slices.Contains(grouped, f.Name) {
			groups[1].flags += " " + f.Name
		}
	})
	return groups
}

// flagHelp lists each flag once, under its first group. A job has so many that its --help stops after two groups.
func flagHelp(c *cobra.Command) string {
	width := 120
	if columns, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && columns > 0 {
		width = min(columns, width)
	}
	groups := groupsOf(c)
	if groups == nil {
		return "Flags:\n" + c.LocalFlags().FlagUsagesWrapped(width)
	}
	var rest string
	if c.Flags().Changed("help") && c.Flags().Lookup("runner") != nil {
		groups, rest = groups[:2], fmt.Sprintf("\nFor the rest, such as those for file formats, Python, URLs and clusters: drivel help %s\n", c.Name())
	}
	var parts []string
	listed := map[string]bool{}
	for _, g := range groups {
		some := pflag.NewFlagSet(g.title, pflag.ContinueOnError)
		some.SortFlags = false
		for name := range strings.FieldsSeq(g.flags) {
			if f := c.Flags().Lookup(name); f != nil && !listed[name] {
				listed[name] = true
				some.AddFlag(f)
			}
		}
		if some.HasAvailableFlags() {
			parts = append(parts, g.title+":\n"+strings.ReplaceAll(some.FlagUsagesWrapped(width), " (default [])", ""))
		}
	}
	return strings.Join(parts, "\n") + rest
}

func init() { cobra.AddTemplateFunc("flagHelp", flagHelp) }

// arrangeHelp groups the flags of every command, and has a slip in one answered with the right one.
func arrangeHelp(root *cobra.Command) {
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "Flags:\n{{.LocalFlags.FlagUsages |", "{{flagHelp . |", 1))
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
		if !isUnknown {
			return err
		}
		return fmt.Errorf("%w%s", err, suggestFlag(c, unknown.GetSpecifiedName()))
	})
}

func suggestFlag(c *cobra.Command, name string) string {
	var names []string
	for _, g := range groupsOf(c) { // which have the likeliest first
		names = append(names, strings.Fields(g.flags)...)
	}
	c.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	names = slices.DeleteFunc(names, func(name string) bool { return c.Flags().Lookup(name) == nil })
	if nearest := suggest.Nearest(name, names); nearest != "" {
		return "; did you mean --" + nearest + "?"
	}
	return ""
}

// addGroup lists some commands under a title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, c := range commands {
		c.GroupID = title
		root.AddCommand(c)
	}
}
