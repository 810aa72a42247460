package sums

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/facts"
	"github.com/tidemark-audit/tidemark/audit/internal/judge"
)

// Table is the sums that belong to no partition. It is stored as JSON; a later
// release that changes its fields must clear that, so that it is made anew.
type Table struct {
	// How many verdicts it has added up, and a hash of them.
	Verdicts int
	Seal     string

	Totals
	Hour                                    Hour // the last
	FirstCommitAt, LastCommitAt, LastRowsAt chrono.Instant
	NullTimeRows, FutureRows                int64 // or Unknown
	UnauditedRows                           int64

	// The first commit with rows may be an initial load, so its lateness is kept apart.
	FirstSnapshot        int64
	FirstLateness, Later facts.Counts

	DoubtedCommits int64
	LastDoubtAt    chrono.Instant
	Doubts         map[string]chrono.Spans // of partitions, by reason

	// The last commit whose equality deletes may have changed a final partition.
	UntracedAt chrono.Instant
	Untraced   string
}

func (t *Table) add(v *judge.Verdict, c *facts.Commit, totals Totals) {
	if t.LastCommitAt = c.ArrivedAt; t.Commits == 0 {
		t.FirstCommitAt = c.ArrivedAt
	}
	lateness := &t.Later
	if c.ArrivedRows > 0 {
		if t.LastRowsAt = c.ArrivedAt; t.ArrivedRows == 0 {
			t.FirstSnapshot, lateness = c.SnapshotID, &t.FirstLateness
		}
	}
	if !v.Backfill {
		lateness.Add(c.Lateness)
	}
	if totals.Doubt != "" {
		t.DoubtedCommits, t.LastDoubtAt = t.DoubtedCommits+totals.Commits, max(t.LastDoubtAt, c.ArrivedAt)
	}
	t.NullTimeRows, t.FutureRows, t.UnauditedRows = known(t.NullTimeRows, c.NullTimeRows), known(t.FutureRows, c.FutureRows), t.UnauditedRows+c.UnauditedRows
	t.Totals.add(totals)
}

func known(a, b int64) int64 {
	if a == facts.Unknown || b == facts.Unknown {
		return facts.Unknown
	}
	return a + b
}

// Findings is what the sums say of the table as a whole.
type Findings struct {
	LatePartitions     int64
	P50, P95, P99      float64 // in seconds; NaN if no lateness was measured
	Doubt, RecentDoubt string  // the second from the last hour of its commits
	Hints              []string
}

// Findings needs the partitions settled.
func (s *Sums) Findings() Findings {
	all := s.Later
	all.Add(s.FirstLateness.Histogram())
	f := Findings{P50: all.Percentile(50), P95: all.Percentile(95), P99: all.Percentile(99), Hints: []string{}}
	for _, p := range s.Partitions {
		if p.Late.Rows+p.Late.RemovedRows > 0 {
			f.LatePartitions++
		}
	}
	if s.DoubtedCommits > 0 {
		f.Doubt = fmt.Sprintf("in %s of %s commits, %s", humanize.Comma(s.DoubtedCommits), humanize.Comma(s.Commits), s.Doubt)
	}
	if s.UnmeasuredRows > 0 && !math.IsNaN(f.P50) {
		f.Doubt = joined(f.Doubt, fmt.Sprintf("the percentiles leave out %s rows that were not read", humanize.Comma(s.UnmeasuredRows)))
	}
	if slices.ContainsFunc(s.Partitions, func(p *Partition) bool { return strings.Contains(p.Doubt, "amount unknown") }) {
		f.Doubt = joined(f.Doubt, "equality deletes are not traced to rows")
	}
	if recent := s.LastCommitAt.Add(-time.Hour); s.LastDoubtAt > recent {
		f.RecentDoubt = s.Doubt
	} else if s.UntracedAt > recent {
		f.RecentDoubt = s.Untraced
	}

	if f.P99 > 86400 && f.P99 > 10*s.Later.Percentile(99) {
		f.Hints = append(f.Hints, fmt.Sprintf(
			"The first commit looks like an initial load, and it sets the percentiles. To leave it out of them, use --backfill %d.", s.FirstSnapshot))
	}
	p02 := all.Percentile(2)
	if hours := math.Round(p02 / 3600); hours >= 1 && hours <= 14 && p02 > hours*3600*0.98 && f.P50 < hours*3600+1200 {
		f.Hints = append(f.Hints, fmt.Sprintf("Nearly all rows are just over %.0f h late. If the event times are local times without a zone, set --timezone.", hours))
	}
	if s.FutureRows*2 > s.ArrivedRows {
		f.Hints = append(f.Hints, "Most event times lie in the future. If they are local times without a zone, set --timezone.")
	}
	return f
}
