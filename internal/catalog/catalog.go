// Package catalog says what each job is: its tables, the metrics and evidence that their rows add up to, and the findings that those make.
// Whatever writes, opens, prints, reports or gates a run goes by these declarations.
package catalog

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/drivel-go/drivel/internal/findings"
	"github.com/drivel-go/drivel/internal/method/metrics"
	"github.com/drivel-go/drivel/internal/words"
	"github.com/drivel-go/drivel/schemas"
)

// A Kind is a job's declaration. Only Name, Title, Tables and Metrics are needed.
type Kind struct {
	// Name is the job's command.
	Name string
	// Title heads its section of the report, and Lead tells a stranger what that is about.
	Title, Lead string
	// Place orders the kinds wherever several are listed. Those with none come last.
	Place int
	// Tables are its own, beside the evidence and the summary. The first is its main one, whose rows have a Subject.
	Tables []*Table
	// Metrics are the rows of its summary, in order.
	Metrics []Metric

	// Derive gives what follows from all the rows together: the metrics that are Derived, and the rows of some small tables.
	Derive func(Counts) (metrics.Summary, map[*Table]any)

	// Find enters on a sheet all that a run tested. Cure gives the counter-examples to one of those findings, or nil. Its facts may be empty.
	Find func(*findings.Sheet, *Facts)
	Cure func(f schemas.Finding, r *Facts, language words.Census) *Cure
	// Show gives its section of the report. List gives more of that, which the terminal prints too.
	Show func(*Facts) ([]Listing, error)
	List func(*Facts) []Listing
	// InAudit says that an audit runs it. Where several of an audit's runs have a figure, it is taken from the one of the highest Authority.
	InAudit bool
	// NeedsNoModel says that a run may have none, and so no labels.
	NeedsNoModel bool
	Authority    int
	// IsSeldomAFault says that an audit is not too small for this job's having few rows.
	IsSeldomAFault bool

	// Work is what the gate's --min-rows counts. The default is the ok rows.
	Work Work
	// Usual names the metrics that the gate holds against a baseline unasked. The default is all that can be Better.
	Usual []string
	// ReportColumns and SweepColumns choose the metrics of those tables. The default is all that the terminal prints.
	ReportColumns, SweepColumns []Column
	// Harmless names its own settings that move no metric, so that runs which differ in them can be compared.
	Harmless []string
	// ModelsSetting names the setting that lists several models, if each gets every metric.
	ModelsSetting string
	// HasDefaults says that its metrics leave out the labels to which nonsense may rightly fall.
	HasDefaults bool
	// DrawsOwnRows says that it asks the model about rows of its own choosing, so two runs need not share any. An audit gives it the training set.
	DrawsOwnRows bool
}

// Work is how much a run did.
type Work struct {
	Title string
	// Metric is a count of it, such as rows_ok. Or it is a rate that has one observation for each piece of work, and its n is taken.
	Metric string
	// Skipped, if set, counts the Units that the run set out to do and could not, for the reason Why.
	Skipped, Units, Why string
}

var kinds []*Kind

// declare enters a kind in the catalog, with its defaults filled in.
func declare(k Kind) *Kind {
	k.Tables = append(k.Tables, Evidence, Summary)
	k.Work = cmp.Or(k.Work, Work{Title: "rows done", Metric: "rows_ok"})
	if k.Usual == nil {
		for _, m := range k.Metrics {
			if m.Better != 0 {
				k.Usual = append(k.Usual, m.Name)
			}
		}
	}
	k.ReportColumns = k.complete(k.ReportColumns)
	k.SweepColumns = k.complete(k.SweepColumns)
	kinds = append(kinds, &k)
	slices.SortStableFunc(kinds, func(a, b *Kind) int { return cmp.Compare(cmp.Or(a.Place, math.MaxInt), cmp.Or(b.Place, math.MaxInt)) })
	return &k
}

func (k *Kind) complete(columns []Column) []Column {
	if columns == nil {
		return k.TerminalColumns()
	}
	for i, c := range columns {
		columns[i].Title = cmp.Or(c.Title, k.Metric(c.Metric).Title)
	}
	return columns
}

// TerminalColumns are the metrics that have a Title, less the counts of statuses.
func (k *Kind) TerminalColumns() (columns []Column) {
	for _, m := range k.Metrics {
		if m.Title != "" && !m.Status {
			columns = append(columns, Column{Metric: m.Name, Title: m.Title})
		}
	}
	return columns
}

// All lists the kinds.
func All() []*Kind { return slices.Clone(kinds) }

// Names gives those of some kinds.
func Names(some []*Kind) (names []string) {
	for _, k := range some {
		names = append(names, k.Name)
	}
	return names
}

// Named is nil if there is no such kind.
func Named(name string) *Kind {
	for _, k := range kinds {
		if k.Name == name {
			return k
		}
	}
	return nil
}

// Main is the table whose rows are about input rows.
func (k *Kind) Main() *Table { return k.Tables[0] }

// HasCases reports whether its rows are the user's own cases, each with a Verdict. Those are no sample, and no part of an audit's input.
func (k *Kind) HasCases() bool { return k.Main().hasVerdicts }

// TableNames lists all that a run may write.
func (k *Kind) TableNames() (names []string) {
	for _, t := range k.Tables {
		names = append(names, t.Name)
	}
	return names
}

// TableOf finds the table, of any kind, that has this type of row. It also gives that kind. Both are nil if there is none.
func TableOf(row reflect.Type) (*Table, *Kind) {
	return findTable(func(t *Table) bool { return t.Row == row })
}

// TableNamed is TableOf by name.
func TableNamed(name string) (*Table, *Kind) {
	return findTable(func(t *Table) bool { return t.Name == name })
}

func findTable(wanted func(*Table) bool) (*Table, *Kind) {
	for _, k := range kinds {
		if i := slices.IndexFunc(k.Tables, wanted); i >= 0 {
			return k.Tables[i], k
		}
	}
	return nil, nil
}

// Models names those that each get every metric. It is just one, with no name, for most kinds.
func (k *Kind) Models(settings map[string]any) (names []string) {
	if k.ModelsSetting == "" {
		return []string{""}
	}
	listed, _ := settings[k.ModelsSetting].([]any)
	for _, name := range listed {
		names = append(names, fmt.Sprint(name))
	}
	return names
}

// ModelRole is the role in a manifest of the ith of Models.
func (k *Kind) ModelRole(i int) string {
	if k.ModelsSetting == "" {
		return "model"
	}
	return fmt.Sprint("model ", i+1)
}

// Summarise gives the rows of a run's summary that are tallied.
func (k *Kind) Summarise(tally metrics.Tally, settings map[string]any) (rows []schemas.Metric) {
	for _, model := range k.Models(settings) {
		for _, m := range k.Metrics {
			switch {
			case m.RestsOn != "" && tally.Total(m.RestsOn) == 0:
				rows = append(rows, schemas.Metric{Metric: m.Name})
			case settings[m.Needs] != nil, m.Needs == "" && !m.IsDerived:
				rows = append(rows, tally.Estimate(m.Name, model, m.Estimator)...)
			}
		}
	}
	return rows
}

// Conclude gives the whole summary of a run with these settings, and any other table that follows from its counts.
func (k *Kind) Conclude(c Counts, settings map[string]any) (summary []schemas.Metric, small map[*Table]any) {
	summary = k.Summarise(c.Metrics, settings)
	if k.Derive == nil || settings[MultiLabelSetting] != nil {
		return summary, nil
	}
	derived, small := k.Derive(c)
	for _, m := range k.Metrics {
		for _, row := range derived {
			if m.IsDerived && row.Metric == m.Name {
				summary = append(summary, row)
			}
		}
	}
	return summary, small
}

// SummariseAlone is for tables that belong to no run. It leaves out the totals that nothing was counted for.
func (k *Kind) SummariseAlone(c Counts) []schemas.Metric {
	var models []any
	for _, name := range c.Metrics.Models(k.Metrics[0].Name) {
		models = append(models, name)
	}
	summary, _ := k.Conclude(c, map[string]any{cmp.Or(k.ModelsSetting, "models"): models})
	return slices.DeleteFunc(summary, func(m schemas.Metric) bool { return m.N == 0 && k.Metric(m.Metric).Estimator == metrics.Total })
}

// Findings is the table that an audit has beside its runs.
var Findings = declareTable(rows[schemas.Finding]{Name: "findings"})

// AuditParts lists the kinds that an audit runs.
func AuditParts() []*Kind { return slices.DeleteFunc(All(), func(k *Kind) bool { return !k.InAudit }) }

// The tables that every kind has. A run of an earlier release lacks the evidence.
var (
	Summary  = declareTable(rows[schemas.Metric]{Name: "summary"})
	Evidence = declareTable(rows[schemas.Evidence]{Name: "evidence", Optional: true})
)
