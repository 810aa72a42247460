// Package sums adds up a table's facts under the judge's verdicts, by commit, hour,
// partition and table. It takes one commit at a time and can go on from what it stored,
// so a new commit costs the same however long the history is. A change of policy
// or a rollback starts again from the first commit, along the same path.
package sums

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/facts"
	"github.com/tidemark-audit/tidemark/audit/internal/judge"
)

// Rules is what sums depend on, besides facts and verdicts.
type Rules struct {
	*judge.Policy
	HasEventTime, HasAmount bool
}

// Late is what came or went after its partition was final.
type Late struct {
	Rows, RemovedRows, Records int64
	Amount, RemovedAmount      facts.Amount
}

func (r Rules) zero() facts.Amount { return facts.Amount{Valid: r.HasAmount} }

func (r Rules) noLate() Late { return Late{Amount: r.zero(), RemovedAmount: r.zero()} }

func (l *Late) add(o Late) {
	l.Rows, l.RemovedRows, l.Records = l.Rows+o.Rows, l.RemovedRows+o.RemovedRows, l.Records+o.Records
	l.Amount, l.RemovedAmount = plus(l.Amount, o.Amount), plus(l.RemovedAmount, o.RemovedAmount)
}

// plus is not measured unless both amounts are.
func plus(a, b facts.Amount) facts.Amount {
	if !a.Valid || !b.Valid {
		return facts.Amount{}
	}
	return decimal.NewNullDecimal(a.Decimal.Add(b.Decimal))
}

func minus(a, b facts.Amount) facts.Amount {
	if !b.Valid {
		return b
	}
	return plus(a, decimal.NewNullDecimal(b.Decimal.Neg()))
}

// Totals is the sum of some commits.
type Totals struct {
	Commits, ArrivedRows, BackfillRows, UnmeasuredRows, EqualityDeletes int64
	Late                                                                Late
	Doubt                                                               string // of the last that has one
}

func (t *Totals) add(o Totals) {
	t.Commits, t.ArrivedRows, t.BackfillRows = t.Commits+o.Commits, t.ArrivedRows+o.ArrivedRows, t.BackfillRows+o.BackfillRows
	t.UnmeasuredRows, t.EqualityDeletes = t.UnmeasuredRows+o.UnmeasuredRows, t.EqualityDeletes+o.EqualityDeletes
	if t.Late.add(o.Late); o.Doubt != "" {
		t.Doubt = o.Doubt
	}
}

// Hour is commits in a row that arrived within one hour of UTC. Where a writer's clock steps back, an hour has several.
type Hour struct {
	Start    chrono.Instant
	FirstSeq int32
	Totals
	PeakLag *float64 // in seconds
}

// Sums is all that has been added up of a table.
type Sums struct {
	Table
	Partitions []*Partition // oldest first
	Hours      []Hour       // those that Add has changed
}

// New returns the sums of no commit.
func New(r Rules) *Sums {
	return &Sums{Table: Table{
		Totals: Totals{Late: r.noLate()}, FirstCommitAt: chrono.None, LastCommitAt: chrono.None, LastRowsAt: chrono.None, LastDoubtAt: chrono.None, UntracedAt: chrono.None,
		Doubts: map[string]chrono.Spans{}, Seal: seal(nil, r),
	}}
}

// Rest returns the verdicts that the sums lack, or false if they were made under others.
func (s *Sums) Rest(verdicts []judge.Verdict, r Rules) ([]judge.Verdict, bool) {
	if s.Verdicts > len(verdicts) || s.Seal != seal(verdicts[:s.Verdicts], r) {
		return nil, false
	}
	return verdicts[s.Verdicts:], true
}

// Cover notes that the sums are those of the verdicts.
func (s *Sums) Cover(verdicts []judge.Verdict, r Rules) {
	s.Verdicts, s.Seal = len(verdicts), seal(verdicts, r)
}

func seal(verdicts []judge.Verdict, r Rules) string {
	hash, line := sha256.New(), fmt.Append(nil, r.HasEventTime, r.HasAmount, r.MaxLateShare, " ", r.MaxLateAmount)
	hash.Write(line)
	for _, v := range verdicts {
		line = line[:0]
		for _, n := range []chrono.Instant{chrono.Instant(v.Commit.Seq), v.FinalThrough, v.Published, v.Watermark} {
			line = binary.LittleEndian.AppendUint64(line, uint64(n))
		}
		if v.Backfill {
			line = append(line, 1)
		}
		line = append(append(line, v.Doubt...), 0)
		hash.Write(line)
	}
	return fmt.Sprintf("%.16x", hash.Sum(nil))
}

// Add takes in the next commit, with the number of its records in each partition, and returns what was late in it.
func (s *Sums) Add(v *judge.Verdict, c *facts.Commit, records map[chrono.Span]int64, r Rules) Late {
	t := Totals{
		Commits: v.Commits(), ArrivedRows: c.ArrivedRows, UnmeasuredRows: c.UnmeasuredRows, EqualityDeletes: c.EqualityDeletes,
		Late: r.noLate(), Doubt: joined(c.Doubt, v.Doubt),
	}
	if v.Backfill {
		t.BackfillRows, t.UnmeasuredRows = c.ArrivedRows, 0
	}
	for i := range c.Changes {
		change := &c.Changes[i]
		late := Late{change.ArrivedRows, change.RemovedRows, records[change.Window], change.ArrivedAmount, change.RemovedAmount}
		if v.Late(change.Window) {
			t.Late.add(late)
		}
		if !change.Spread {
			s.partition(change.Window, r).add(v, change, late, r)
		}
	}
	s.addDoubts(v, c.Doubts, r)
	s.addToHour(v, t)
	s.add(v, c, t)
	return t.Late
}

func (s *Sums) addToHour(v *judge.Verdict, t Totals) {
	if start := v.Commit.ArrivedAt.Floor(time.Hour); s.Commits == 0 || s.Hour.Start != start {
		s.Hour = Hour{Start: start, FirstSeq: v.Commit.Seq, Totals: t}
	} else {
		s.Hour.add(t)
	}
	s.Hour.PeakLag = v.PeakLag(s.Hour.PeakLag)
	if n := len(s.Hours) - 1; n >= 0 && s.Hours[n].FirstSeq == s.Hour.FirstSeq {
		s.Hours = s.Hours[:n]
	}
	s.Hours = append(s.Hours, s.Hour)
}

// joined lists the reasons that are not empty.
func joined(reasons ...string) string {
	return strings.Join(slices.DeleteFunc(reasons, func(r string) bool { return r == "" }), "; ")
}
