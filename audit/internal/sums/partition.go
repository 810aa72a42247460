package sums

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/facts"
	"github.com/tidemark-audit/tidemark/audit/internal/judge"
)

// settlesAfter is how long a partition must be left alone for its late_data incident to be over.
const settlesAfter = time.Hour

// Partition is the sum of what commits did to one window.
type Partition struct {
	chrono.Span
	ArrivedRows, RemovedRows          int64
	Late                              Late
	BackfillRows, BackfillRemovedRows int64
	BackfillNetAmount                 facts.Amount
	LastChangedAt                     chrono.Instant // after it was final

	// The commit that took it past an objective, and its last late change, with its rows by then.
	CrossedBy             int64
	CrossedAt, LastLateAt chrono.Instant
	RowsByLastLate        int64

	// Settle works these out.
	FinalizedAt chrono.Instant
	Doubt       string

	Changed bool // since it was stored
}

// from returns the place of the first partition that starts at or after a time.
func (s *Sums) from(start chrono.Instant) int {
	return sort.Search(len(s.Partitions), func(i int) bool { return s.Partitions[i].Start >= start })
}

func (s *Sums) partition(window chrono.Span, r Rules) *Partition {
	i := s.from(window.Start)
	if i == len(s.Partitions) || s.Partitions[i].Start != window.Start {
		s.Partitions = slices.Insert(s.Partitions, i, &Partition{
			Span: window, Late: r.noLate(), BackfillNetAmount: r.zero(), LastChangedAt: chrono.None, CrossedAt: chrono.None, LastLateAt: chrono.None,
		})
	}
	return s.Partitions[i]
}

func (p *Partition) add(v *judge.Verdict, c *facts.Change, ifLate Late, r Rules) {
	p.ArrivedRows, p.RemovedRows, p.Changed = p.ArrivedRows+c.ArrivedRows, p.RemovedRows+c.RemovedRows, true
	if p.End > v.FinalThrough || c.ArrivedRows+c.RemovedRows == 0 {
		return
	}
	at := cmp.Or(c.LastAt, v.Commit.ArrivedAt)
	if p.LastChangedAt = max(p.LastChangedAt, at); !v.Late(p.Span) {
		p.BackfillRows, p.BackfillRemovedRows = p.BackfillRows+c.ArrivedRows, p.BackfillRemovedRows+c.RemovedRows
		p.BackfillNetAmount = plus(p.BackfillNetAmount, minus(c.ArrivedAmount, c.RemovedAmount))
		return
	}
	p.Late.add(ifLate)
	p.LastLateAt, p.RowsByLastLate = max(p.LastLateAt, at), p.ArrivedRows
	if !p.CrossedAt.Known() && p.pastObjective(r) {
		p.CrossedBy, p.CrossedAt = v.Commit.SnapshotID, v.Commit.ArrivedAt
	}
}

func (p *Partition) pastObjective(r Rules) bool {
	if float64(p.Late.Rows+p.Late.RemovedRows) > r.MaxLateShare*float64(p.ArrivedRows) {
		return true
	}
	net := minus(p.Late.Amount, p.Late.RemovedAmount)
	return net.Valid && r.MaxLateAmount != "" && net.Decimal.Abs().GreaterThan(decimal.RequireFromString(r.MaxLateAmount))
}

func (s *Sums) addDoubts(v *judge.Verdict, doubts []facts.Doubt, r Rules) {
	for _, d := range doubts {
		if d.IfFinal {
			if !v.FinalThrough.Known() {
				continue
			}
			d.Span.End = min(d.Span.End, r.Grid.At(v.FinalThrough).Start)
			if i := s.from(d.Span.Start); i < len(s.Partitions) && s.Partitions[i].End <= d.Span.End {
				s.UntracedAt, s.Untraced = max(s.UntracedAt, v.Commit.ArrivedAt), d.Reason
			}
		}
		s.Doubts[d.Reason] = chrono.Union(append(s.Doubts[d.Reason], d.Span))
	}
}

// Settle says of each partition when it became final, and why it is not exact.
func (s *Sums) Settle(j *judge.Judgement, now chrono.Instant) {
	reasons := slices.Sorted(maps.Keys(s.Doubts))
	var doubts []string
	for _, p := range s.Partitions {
		doubts = doubts[:0]
		for _, reason := range reasons {
			if s.Doubts[reason].Overlaps(p.Span) {
				doubts = append(doubts, reason)
			}
		}
		finalAt, doubt := j.FinalAt(p.End)
		if doubt != "" {
			doubts = append(doubts, "it may have been final earlier, as "+doubt)
		} else if !finalAt.Known() && p.End <= now && j.Doubt != "" {
			doubts = append(doubts, "it may be final, as "+j.Doubt)
		}
		if doubt = joined(doubts...); finalAt != p.FinalizedAt || doubt != p.Doubt {
			p.FinalizedAt, p.Doubt, p.Changed = finalAt, doubt, true
		}
	}
}

// Incident is one of the judge's or, with the start of its partition, a late_data.
type Incident struct {
	judge.Incident
	WindowStart chrono.Instant
}

// LateData returns an incident for each partition that is past an objective, and when the next open one will be over.
func (s *Sums) LateData(now chrono.Instant) (incidents []Incident, again chrono.Instant) {
	again = chrono.Latest
	for _, p := range s.Partitions {
		if !p.CrossedAt.Known() {
			continue
		}
		i := judge.Incident{Kind: judge.KindLateData, SnapshotID: p.CrossedBy, StartedAt: p.CrossedAt, EndedAt: p.LastLateAt.Add(settlesAfter), Detail: p.describe()}
		if i.EndedAt > now {
			again, i.EndedAt = min(again, i.EndedAt), chrono.None
		}
		incidents = append(incidents, Incident{i, p.Start})
	}
	return incidents, again
}

func (p *Partition) describe() string {
	what := humanize.Comma(p.Late.RemovedRows) + " of its rows went"
	if p.Late.Rows > 0 {
		if what = fmt.Sprintf("%s of its %s rows came late", humanize.Comma(p.Late.Rows), humanize.Comma(p.RowsByLastLate)); p.Late.RemovedRows > 0 {
			what += ", and " + humanize.Comma(p.Late.RemovedRows) + " went"
		}
	}
	if net := minus(p.Late.Amount, p.Late.RemovedAmount); net.Valid {
		what += ", a net amount of " + net.Decimal.String()
	}
	return fmt.Sprintf("The partition of %s changed after it was final: %s.", p.Start.Time().Format("2006-01-02 15:04 MST"), what)
}
