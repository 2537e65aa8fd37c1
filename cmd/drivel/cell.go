package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/drivel-go/drivel/cmd/drivel/internal/sweep"
	"github.com/drivel-go/drivel/internal/catalog"
	"github.com/drivel-go/drivel/internal/fault"
	"github.com/drivel-go/drivel/internal/outline"
	"github.com/drivel-go/drivel/internal/ownership"
	"github.com/drivel-go/drivel/internal/progress"
	"github.com/drivel-go/drivel/internal/secret"
	"github.com/drivel-go/drivel/io/dataset"
	"github.com/drivel-go/drivel/io/table"
	"github.com/drivel-go/drivel/models"
	"github.com/drivel-go/drivel/pipelines"
)

// A cell is a sweep's cell, made into a job.
type cell struct {
	sweep.Cell
	name, command string
	job           pipelines.Job
	// flags are its settings, as a command would have them.
	flags []string
	// sameLabels is the label map of its transfer.
	sameLabels map[string]string
	run        func(context.Context, pipelines.Job) (*pipelines.Result, error)
	// source is the cell whose rubbish a transfer takes.
	source *cell
	failed bool
}

var (
	// sweepsOwn are flags of the whole sweep.
	sweepsOwn = []string{"output", "overwrite", "dry-run", "json", "quiet", "help"}
	// pathFlags may name a file or folder beside the sweep file.
	pathFlags = []string{
		"model", "mlm", "judge", "embedder", "similarity-model", "substitutes", "words", "stopwords", "terms", "templates", "verify", "prompt", "python", "model-file", "train", "baseline", "against",
		"hub-token-from", "http-token-from", "judge-token-from",
	}
)

// readCells checks a sweep file, and the columns of its datasets.
func readCells(ctx context.Context, data []byte, folder string) (cells []*cell, _ error) {
	grid, err := sweep.Cells(data)
	if err != nil {
		return nil, err
	}
	if grid, err = forEveryLabel(ctx, grid, folder); err != nil {
		return nil, err
	}
	// A setting is a mistake only if no cell uses it.
	used := map[string]bool{}
	unused := map[string]error{}
	checked := map[string]bool{}
	var specs, judges []models.Spec
	for _, raw := range grid {
		c, err := newCell(raw, folder, unused)
		if err != nil {
			return nil, err
		}
		specs = append(specs, c.job.Model)
		judges = append(judges, c.judge())
		for _, s := range c.Settings {
			used[s.String()] = true
		}
		if key := fmt.Sprint(c.job.Input, c.job.Data); !checked[key] {
			if err := c.checkColumns(progress.Watch(ctx, nil)); err != nil {
				return nil, c.blame(err, "input")
			}
			checked[key] = true
		}
		// A list for a flag of one method does not multiply the others.
		if !slices.ContainsFunc(cells, func(old *cell) bool { return old.name == c.name }) {
			cells = append(cells, c)
		}
	}
	for _, setting := range slices.Sorted(maps.Keys(unused)) {
		if !used[setting] {
			return nil, unused[setting]
		}
	}
	if models.CheckTokens(judges) != nil {
		return nil, fault.Invalid("one token would go to judges on several hosts; give each host a sweep of its own")
	}
	return cells, models.CheckTokens(specs)
}

// judge has no URI unless the cell has one.
func (c *cell) judge() models.Spec {
	return models.Spec{URI: c.Find("judge").Values[0], HTTP: models.HTTPLimits{TokenVariable: secret.JudgeVariable, TokenFrom: c.Find("judge-token-from").Values[0]}}
}

// checkColumns opens the input as far as it can without the model.
func (c *cell) checkColumns(ctx context.Context) error {
	errNeedsModel := errors.New("the rest needs the model")
	_, _, err := dataset.OpenFor(ctx, c.job.Input, c.job.Data, func() (dataset.Labels, error) { return dataset.Labels{}, errNeedsModel })
	if errors.Is(err, errNeedsModel) {
		return nil
	}
	return err
}

// newCell leaves out the flags that are for another command or method, and says why in unused.
func newCell(raw sweep.Cell, folder string, unused map[string]error) (*cell, error) {
	c := &cell{Cell: raw, command: cmp.Or(raw.Find("command").Values[0], "rubbish")}
	newCommand := jobCommands[catalog.Named(c.command)]
	if c.command == "audit" {
		newCommand = auditCommand
	}
	if newCommand == nil {
		return nil, outline.At(raw.Find("command").Line, "command is %q; it must be %s", c.command, english.WordSeries(append(jobNames(), "audit"), "or"))
	}
	command := newCommand()
	method := cmp.Or(raw.Find("method").Values[0], "fast")
	command.Flags().Var(labelMap{&c.sameLabels}, transferLabelMap, "")
	c.Settings = nil
	for _, s := range raw.Settings {
		switch flag := command.Flags().Lookup(s.Flag); {
		case s.Flag == "command", s.Flag == "input":
		case slices.Contains(sweepsOwn, s.Flag):
			return nil, outline.At(s.Line, "--%s is for the whole sweep; give it on the command line", s.Flag)
		case flag == nil:
			unused[s.String()] = outline.At(s.Line, "drivel %s has no flag --%s", c.command, s.Flag)
			continue
		case useOf(flag) != "" && useOf(flag) != method:
			unused[s.String()] = outline.At(s.Line, "--%s is for --method %s, which no cell has", s.Flag, useOf(flag))
			continue
		default:
			if err := c.set(command, s, folder); err != nil {
				return nil, err
			}
		}
		c.Settings = append(c.Settings, s)
	}
	input := raw.Find("input").Values[0]
	if isRelative := !strings.Contains(input, "://") && !filepath.IsAbs(input); isRelative {
		input = filepath.Join(folder, input)
	}
	c.name = c.Name()
	command.job.Input = input
	command.job.Output = c.name
	if err := errors.Join(command.check(), command.job.Validate()); err != nil {
		return nil, c.blame(err, "model")
	}
	c.job = command.job
	c.run = command.run
	c.job.Tags = c.Tags()
	maps.Copy(c.job.Tags, command.job.Tags)
	if c.command == catalog.Rubbish.Name {
		c.job.Tags["method"] = method
	}
	return c, nil
}

func (c *cell) set(command *jobCommand, s sweep.Setting, folder string) error {
	for _, value := range s.Values {
		if slices.Contains(pathFlags, s.Flag) {
			value = besideSweep(folder, value)
		}
		if err := command.Flags().Set(s.Flag, value); err != nil {
			return outline.At(s.Line, "%w", err)
		}
		if s.Flag != transferLabelMap {
			c.flags = append(c.flags, "--"+s.Flag+"="+value)
		}
	}
	return nil
}

// transferLabelMap is a setting of a sweep that no command has.
const transferLabelMap = "transfer-label-map"

// arguments are those of a command that makes the cell's run by itself.
func (c *cell) arguments() []string {
	args := slices.Concat([]string{c.command, c.job.Input}, c.flags)
	for _, key := range slices.Sorted(maps.Keys(c.job.Tags)) {
		args = append(args, "--tag="+key+"="+c.job.Tags[key])
	}
	if !c.Has("output-format") && c.job.OutputFormat != table.Parquet {
		args = append(args, "--output-format="+string(c.job.OutputFormat))
	}
	return append(args, "--output", c.job.Output)
}

// besideSweep is the path of what name means from the sweep file's folder. If nothing is there, it is name.
func besideSweep(folder, name string) string {
	if file := (models.Spec{URI: name}).PythonFile(); file != "" {
		return strings.Replace(name, "py:"+file, "py:"+besideSweep(folder, file), 1)
	}
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	path := filepath.Join(folder, name)
	if _, err := os.Stat(path); err != nil {
		return name
	}
	return path
}

// blame gives an error the line of the flag that it lies in, or else that of fallback.
func (c *cell) blame(err error, fallback string) error {
	line := cmp.Or(c.Find(fault.FlagOf(err)).Line, c.Find(fallback).Line)
	return outline.At(line, "%w", err)
}

// transferCells put each cell that asks for it to every model of its dataset.
func transferCells(cells []*cell) (transfers []*cell) {
	for _, from := range cells {
		if !from.Transfer || from.command != "rubbish" {
			continue
		}
		p := pipelines.TransferParams{LabelMap: from.sameLabels}
		for _, to := range cells {
			listed := slices.ContainsFunc(p.Targets, func(t pipelines.Target) bool { return t.Name == to.Model })
			if to.Dataset == from.Dataset && !listed && !forOtherLabels(from, to) {
				target := pipelines.Target{Name: to.Model, Model: to.job.Model}
				target.Model.Precision = ""
				p.Targets = append(p.Targets, target)
			}
		}
		c := &cell{Cell: from.Cell, name: from.name + ".transfer", command: "transfer", source: from}
		c.job = pipelines.Job{
			Input: from.job.Output, Output: from.job.Output + ".transfer", OutputFormat: from.job.OutputFormat,
			Tags: from.job.Tags, AnswerTolerance: from.job.AnswerTolerance, Runner: from.job.Runner, CommandLine: withoutSecrets(os.Args[1:]),
		}
		c.run = func(ctx context.Context, job pipelines.Job) (*pipelines.Result, error) {
			result, err := pipelines.Transfer(ctx, job, p)
			if fault.FlagOf(err) == "label-map" {
				err = fmt.Errorf("%w, which in a sweep is transfer-label-map", err)
			}
			return result, err
		}
		transfers = append(transfers, c)
	}
	return transfers
}

// forOtherLabels reports whether two cells are for different ones of a list of target labels.
func forOtherLabels(a, b *cell) bool {
	first, second := a.Tags()["target-label"], b.Tags()["target-label"]
	return first != "" && second != "" && first != second
}

// sourcesOf lists the datasets and models that the cells read.
func sourcesOf(cells []*cell) (sources []ownership.Source) {
	for _, c := range cells {
		if c.source == nil {
			sources = append(sources, ownership.Source{What: "the input", Location: c.job.Input}, ownership.Source{What: "a model", Location: c.job.Model.URI})
		}
	}
	return sources
}
