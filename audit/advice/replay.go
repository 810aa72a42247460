package advice

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/shopspring/decimal"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/judge"
	"github.com/tidemark-audit/tidemark/audit/internal/watermark"
)

// Past is a table's record.
type Past struct {
	Table                             string
	Now                               chrono.Instant // of the last audit
	CaughtUp, HasEventTime, HasAmount bool
	Grid                              chrono.Grid

	// Today's policy.
	Source string
	Grace  time.Duration

	Sources []Source // the clock last
	Changes []Change
	Doubts  []Doubt
}

// Source is the record as judged by one watermark, with no grace. A grace only moves every FinalThrough back by itself.
type Source struct {
	watermark.Source
	*judge.Judgement
}

// Change is what a commit did to a partition.
type Change struct {
	Seq int32
	chrono.Span
	ArrivedRows, RemovedRows int64
	ArrivedAmount            decimal.NullDecimal

	commit int // its place in the lineage
}

// Doubt is a span of partitions that a commit left not exact.
type Doubt struct {
	Seq int32
	chrono.Span
	IfFinal bool
}

// partition is a window with the changes of the commits on the branch, backfills aside.
type partition struct {
	chrono.Span
	rows    int64
	changes []Change
	inexact bool
}

func (past *Past) clock() Source { return past.Sources[len(past.Sources)-1] }

// partitions returns them oldest first.
func (past *Past) partitions() (all []*partition) {
	verdicts := past.clock().Verdicts
	places := make(map[int32]int, len(verdicts))
	for i, v := range verdicts {
		places[v.Commit.Seq] = i
	}
	byStart := map[chrono.Instant]*partition{}
	for _, c := range past.Changes {
		var onBranch bool
		if c.commit, onBranch = places[c.Seq]; !onBranch || verdicts[c.commit].Backfill {
			continue
		}
		p := byStart[c.Start]
		if p == nil {
			p = &partition{Span: c.Span}
			byStart[c.Start], all = p, append(all, p)
		}
		p.rows, p.changes = p.rows+c.ArrivedRows, append(p.changes, c)
	}
	slices.SortFunc(all, func(a, b *partition) int { return cmp.Compare(a.Start, b.Start) })
	for _, d := range past.Doubts {
		place, onBranch := places[d.Seq]
		if onBranch && d.IfFinal { // under some policy, any partition that had ended may have been final
			through := chrono.None
			for _, source := range past.Sources {
				through = max(through, source.Verdicts[place].FinalThrough)
			}
			d.End = min(d.End, through)
		}
		for i := sort.Search(len(all), func(i int) bool { return all[i].Start >= d.Start }); onBranch && i < len(all) && all[i].End <= d.End; i++ {
			all[i].inexact = true
		}
	}
	return all
}

type policy struct {
	Source
	grace time.Duration
	today bool
}

// fate is what a policy would have made of a partition.
type fate struct {
	finalAt          chrono.Instant // None if it would still be open
	doubted, changed bool
	missed           int64
	amount           decimal.NullDecimal
}

func (p policy) replay(part *partition, now chrono.Instant) fate {
	f, needed := fate{finalAt: chrono.None, amount: decimal.NullDecimal{Valid: true}}, part.End.Add(p.grace)
	if at, doubt := p.FinalAt(needed); at <= now || p.Kind != watermark.Clock {
		f.finalAt, f.doubted = at, doubt != ""
	}
	for _, c := range part.changes {
		v := p.Verdicts[c.commit]
		if v.FinalThrough = v.FinalThrough.Add(-p.grace); !v.Late(part.Span) {
			f.doubted = f.doubted || (v.Doubt != "" && v.Commit.ArrivedAt > needed)
			continue
		}
		f.missed, f.changed = f.missed+c.ArrivedRows, f.changed || c.ArrivedRows+c.RemovedRows > 0
		f.amount = decimal.NullDecimal{Decimal: f.amount.Decimal.Add(c.ArrivedAmount.Decimal), Valid: f.amount.Valid && c.ArrivedAmount.Valid}
	}
	return f
}
