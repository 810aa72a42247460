package scan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/facts"
)

// tally is the running count of one file, or of one commit.
type tally struct {
	read                        bool // some rows were read
	arrived, removed            int64
	nulls, future, unmeasured   int64
	nullsUnknown, futureUnknown bool
	newest                      chrono.Instant
	newestExact                 bool

	lateness *facts.Counts
	cells    map[chrono.Span]*cell
	splits   []*splitter
	records  []facts.Record
	inexact  []string
	doubts   []facts.Doubt
}

// cell is the count of one partition.
type cell struct {
	window           chrono.Span
	arrived, removed side
}

type side struct {
	rows   int64
	amount sum
}

func (s *side) merge(o side) {
	s.rows += o.rows
	s.amount.merge(o.amount)
}

func (c *cell) addUnmeasured(removal bool, rows int64) {
	s := &c.arrived
	if removal {
		s = &c.removed
	}
	s.merge(side{rows: rows, amount: sum{unmeasured: rows > 0}})
}

func (s *Scanner) newTally() *tally {
	y := &tally{newest: chrono.None, newestExact: true, cells: map[chrono.Span]*cell{}}
	for _, column := range s.Plan.By {
		y.splits = append(y.splits, newSplitter(column))
	}
	return y
}

func (y *tally) cell(window chrono.Span) *cell {
	c := y.cells[window]
	if c == nil {
		c = &cell{window: window}
		y.cells[window] = c
	}
	return c
}

// doubt marks the commit, and the partitions in the spans, as not exact.
func (y *tally) doubt(reason string, spans ...chrono.Span) {
	if !slices.Contains(y.inexact, reason) {
		y.inexact = append(y.inexact, reason)
	}
	y.doubtPartitions(reason, spans...)
}

func (y *tally) doubtPartitions(reason string, spans ...chrono.Span) {
	for _, s := range spans {
		y.doubts = append(y.doubts, facts.Doubt{Span: s, Reason: reason})
	}
}

func (y *tally) merge(o *tally) {
	y.read = y.read || o.read
	y.arrived, y.removed = y.arrived+o.arrived, y.removed+o.removed
	y.nulls, y.future, y.unmeasured = y.nulls+o.nulls, y.future+o.future, y.unmeasured+o.unmeasured
	y.nullsUnknown, y.futureUnknown = y.nullsUnknown || o.nullsUnknown, y.futureUnknown || o.futureUnknown
	y.newest, y.newestExact = max(y.newest, o.newest), y.newestExact && o.newestExact
	if y.lateness == nil {
		y.lateness = o.lateness
	} else if o.lateness != nil {
		for bucket, rows := range o.lateness {
			y.lateness[bucket] += rows
		}
	}
	for window, c := range o.cells {
		mine := y.cell(window)
		mine.arrived.merge(c.arrived)
		mine.removed.merge(c.removed)
	}
	for i, s := range o.splits {
		y.splits[i].merge(s)
	}
	for _, reason := range o.inexact {
		y.doubt(reason)
	}
	y.records, y.doubts = append(y.records, o.records...), append(y.doubts, o.doubts...)
}

// into writes a commit's finished tally into its facts.
func (y *tally) into(c *facts.Commit, plan *Plan) {
	c.ArrivedRows, c.RemovedRows, c.UnmeasuredRows = y.arrived, y.removed, y.unmeasured
	c.Newest, c.NewestExact = y.newest, y.newestExact || plan.EventTime == nil
	if c.NullTimeRows = y.nulls; y.nullsUnknown || plan.EventTime == nil {
		c.NullTimeRows = facts.Unknown
	}
	if c.FutureRows = y.future; y.futureUnknown || plan.EventTime == nil {
		c.FutureRows = facts.Unknown
	}
	if y.lateness != nil {
		c.Lateness = y.lateness.Histogram()
	}
	byTime := func(a, b chrono.Span) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) }
	for _, window := range slices.SortedFunc(maps.Keys(y.cells), byTime) {
		cell := y.cells[window]
		c.Changes = append(c.Changes, facts.Change{
			Window: window, Spread: window == chrono.Always || plan.Grid.At(window.Start) != window,
			ArrivedRows: cell.arrived.rows, ArrivedAmount: y.amount(cell.arrived, window, plan),
			RemovedRows: cell.removed.rows, RemovedAmount: y.amount(cell.removed, window, plan),
		})
	}
	for _, s := range y.splits {
		c.Splits = append(c.Splits, s.facts()...)
	}
	c.Records, c.Doubt = oldestRecords(y.records, plan.MaxRecords), strings.Join(y.inexact, "; ")
	if plan.EventTime != nil {
		c.Doubts = mergeDoubts(y.doubts, plan.Grid)
	}
}

func (y *tally) amount(s side, window chrono.Span, plan *Plan) facts.Amount {
	amount, doubt := s.amount.amount(plan.Amount)
	if doubt != "" {
		y.doubt(doubt, window)
	}
	return amount
}

// mergeDoubts widens doubts to whole windows, and joins those that touch and share a reason.
func mergeDoubts(doubts []facts.Doubt, grid chrono.Grid) (merged []facts.Doubt) {
	spans := map[facts.Doubt][]chrono.Span{}
	var kinds []facts.Doubt
	for _, d := range doubts {
		kind := facts.Doubt{Reason: d.Reason, IfFinal: d.IfFinal}
		if spans[kind] == nil {
			kinds = append(kinds, kind)
		}
		spans[kind] = append(spans[kind], grid.Cover(d.Span))
	}
	for _, d := range kinds {
		for _, d.Span = range chrono.Union(spans[d]) {
			merged = append(merged, d)
		}
	}
	return merged
}
