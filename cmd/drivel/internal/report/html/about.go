package html

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/inference/hub"
	"github.com/drivel-go/drivel/internal/inference/python"
	"github.com/drivel-go/drivel/internal/review"
	"github.com/drivel-go/drivel/internal/say"
	"github.com/drivel-go/drivel/models"
)

// about is where an audit or a run came from, and how to repeat it.
type about struct {
	Title   string
	Facts   facts
	Command command
	// CommandNote says what the Command lacks, if anything.
	CommandNote string
	Jobs        []jobFacts
}

type jobFacts struct {
	Command string
	Facts   facts
}

type facts [][2]string

// add leaves out a fact that is empty.
func (f *facts) add(name, value string) {
	if value != "" {
		*f = append(*f, [2]string{name, clip(value, 20_000)})
	}
}

// nameAndRevision has the owner of a model on the Hub. Any other model has no folder, which may be private, and a revision only if it states one.
func nameAndRevision(m models.Spec) (name, revision string) {
	switch {
	case hub.IsName(m.URI):
		name, revision, _ = strings.Cut(m.URI, "@")
		return name, revision
	case python.IsLive(m.URI):
		return review.ShortName(m.URI) + ", an object in a Python session", ""
	case m.URI == "", strings.Contains(m.URI, "://"):
		return m.URI, m.Revision
	}
	return review.ShortName(m.URI), m.Revision
}

func describeAll(ctx context.Context, runs []*review.Run, all subjects) (abouts []about) {
	for _, set := range review.Sets(runs) {
		main := set.Main()
		command, title := main.Command, short(main.ModelName())
		if main.Audit != nil {
			command = "audit"
		}
		if s := all.of(main); s != nil {
			title = s.title
		}
		if len(abouts) < mostDetailed || set[len(set)-1] == runs[len(runs)-1] {
			abouts = append(abouts, describe(ctx, set, "drivel "+command+": "+title))
		}
	}
	return abouts
}

func describe(ctx context.Context, set review.Set, title string) about {
	r := set.Main()
	a := about{Title: title}
	model := r.Models["model"]
	name, revision := nameAndRevision(model)
	a.Facts.add("Model", name)
	a.Facts.add("Revision", revision)
	if model.URI != "" {
		a.Facts.add("Fingerprint", r.ModelDigest())
	}
	a.Facts.add("Its options", spell(model.Options))
	a.Facts.add("Labels", listLabels(r.Labels))
	a.Facts.add("Default labels, left out", listLabels(r.Defaults.Names()))
	a.Facts.add("Data", fmt.Sprintf("%s, with %s rows", r.DataName(), humanize.Comma(r.InputRows)))
	if r.Audit != nil {
		a.Facts.add("Training set", r.Audit.Train)
		a.Facts.add("Baseline", r.Audit.Baseline)
	}
	a.Facts.add("Results", set.Location())
	a.Facts.add("Made by drivel", r.DrivelVersion)

	command, isKnown := set.Recorded(ctx)
	if isKnown && hub.IsName(model.URI) {
		command = command.With("--model", model.URI) // with its revision
	}
	a.Command = commandOf(clip(command.String(), 4000), set)
	switch {
	case python.IsLive(model.URI):
		a.CommandNote = "It was made by drivel.audit in Python. To repeat it in a shell, save the model, and put py:FILE.py:NAME for MODEL."
	case !isKnown:
		a.CommandNote = "Its own command was not recorded. Fill in the input and the model, and add any of the settings below that are not the defaults."
	}
	for _, job := range set {
		a.Jobs = append(a.Jobs, describeJob(job))
	}
	return a
}

func listLabels(labels []string) string {
	const most = 200
	var names []string
	for _, label := range labels {
		names = append(names, short(label))
	}
	return say.Series(names, most)
}

var roleTitles = map[string]string{"mlm": "Masked LM", "similarity-model": "Embedder"}

func describeJob(r *review.Run) jobFacts {
	job := jobFacts{Command: r.Command}
	job.Facts.add("Run", r.RunID)
	job.Facts.add("Rows", fmt.Sprintf("%s of %s in %s", humanize.Comma(r.SelectedRows), humanize.Comma(r.InputRows), r.DataName()))
	job.Facts.add("Among them", r.Statuses())
	for _, role := range slices.Sorted(maps.Keys(r.Models)) {
		if m := r.Models[role]; role != "scout" && role != "model" {
			name, revision := nameAndRevision(m)
			job.Facts.add(cmp.Or(roleTitles[role], role), fmt.Sprintf("%s (%s, %.19s)", strings.TrimSuffix(name+"@"+revision, "@"), m.Precision, m.Digest))
		}
	}
	settings := map[string]string{"precision": r.Models["model"].Precision}
	for name := range r.Settings {
		settings[name] = r.Setting(name)
	}
	delete(settings, catalog.RegressionSetting) // it is no flag
	if source := r.Setting("source_model"); source != "" {
		settings["source_model"], _ = nameAndRevision(models.Spec{URI: source})
	}
	job.Facts.add("Settings", spell(settings))
	return job
}

// spell leaves out what is off, and cuts a long list short.
func spell(settings map[string]string) string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		value := settings[name]
		if isOff := slices.Contains([]string{"", "false", "0", "[]", "null"}, value); !isOff || name == "seed" {
			all = append(all, name+" "+short(value))
		}
	}
	return strings.Join(all, " · ")
}
