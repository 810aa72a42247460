// Package judge replays a table's commits under a policy, and so decides how far
// the table was final before each of them. It reads no file and keeps no state.
//
// Whether a row is late follows from that one number: see Verdict.
package judge

import (
	"slices"
	"sort"
	"time"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/facts"
	"github.com/tidemark-audit/tidemark/audit/internal/watermark"
)

// Policy is the settings that turn facts into verdicts.
type Policy struct {
	Source     watermark.Source
	Parser     watermark.Parser
	Grace      time.Duration
	Grid       chrono.Grid
	StallAfter time.Duration // 0 to go by the watermark's usual step
	Backfills  Backfills

	// The objectives. Only the share must be set.
	MaxLateShare        float64
	MaxLateAmount       string
	MaxLag, FinalWithin time.Duration
}

// FinalThrough returns the time by which a partition must end to be final under a watermark.
func (p *Policy) FinalThrough(mark chrono.Instant) chrono.Instant {
	if p.Source.Inclusive {
		mark = mark.Add(time.Millisecond)
	}
	return mark.Add(-p.Grace)
}

// SummaryKeys lists the keys of snapshot summaries that the policy looks at.
func (p *Policy) SummaryKeys() []string {
	keys := p.Backfills.keys()
	switch p.Source.Kind {
	case watermark.Summary:
		keys = append(keys, p.Source.Key)
	case watermark.Property:
		keys = append(keys, watermark.OwnKey)
	case watermark.Column:
		keys = append(keys, watermark.StreamKey)
	}
	return keys
}

// Record is the facts that verdicts are drawn from.
type Record struct {
	Commits   map[int64]*facts.Header // by snapshot id, abandoned ones too
	Head      int64
	Readings  []facts.Reading
	Rollbacks []facts.Rollback
	Frozen    map[int32]*Frozen // by the Seq of each commit that stands for a rolled-up run
}

// Count is how many commits one on record stands for.
func (r *Record) Count(c *facts.Header) int64 { return (&Verdict{Frozen: r.Frozen[c.Seq]}).Commits() }

// RolledUpUntil is when the last rolled-up commit of the branch arrived, or None.
func (r *Record) RolledUpUntil() chrono.Instant {
	for _, c := range slices.Backward(r.Lineage(r.Head)) {
		if r.Frozen[c.Seq] != nil {
			return c.ArrivedAt
		}
	}
	return chrono.None
}

// Lineage returns the commits that lead to a snapshot, oldest first.
func (r *Record) Lineage(head int64) (commits []*facts.Header) {
	for c := r.Commits[head]; c != nil && len(commits) < len(r.Commits); c = r.Commits[c.Follows] {
		commits = append(commits, c)
	}
	slices.Reverse(commits)
	return commits
}

// Verdict is the judgement of one commit.
type Verdict struct {
	Commit *facts.Header

	// FinalThrough is how far the table was final before the commit. What the
	// commit does to a partition that ends by then is late, unless the commit is
	// a Backfill. The macro store.is_late is the same test in SQL.
	FinalThrough chrono.Instant
	Backfill     bool

	Published chrono.Instant
	Watermark chrono.Instant // after the commit
	Doubt     string         // why FinalThrough may be too early

	Frozen *Frozen // nil unless it stands for a rolled-up run
	after  state
}

// Commits is how many commits it stands for.
func (v *Verdict) Commits() int64 {
	if v.Frozen != nil {
		return v.Frozen.Commits
	}
	return 1
}

// PeakLag is the higher of its own watermark lag and another, in seconds. Nil is none.
func (v *Verdict) PeakLag(other *float64) *float64 {
	var own *float64
	if v.Frozen != nil {
		own = v.Frozen.PeakLag
	} else if v.Watermark.Known() {
		own = new(v.Commit.ArrivedAt.SecondsSince(v.Watermark))
	}
	if own == nil || (other != nil && *other > *own) {
		return other
	}
	return own
}

// Late reports whether the commit's rows in a partition are late.
func (v *Verdict) Late(partition chrono.Span) bool {
	return partition.End <= v.FinalThrough && !v.Backfill
}

// Step is a rise of the watermark.
type Step struct {
	At, Watermark, FinalThrough chrono.Instant
	Doubt                       string `json:",omitempty"` // why it may have happened earlier than At

	// The clock rises all the time, so one step stands for it: each partition was final a Grace after its end.
	ByClock bool          `json:",omitempty"`
	Grace   time.Duration `json:",omitempty"`

	commit int // in the lineage: the one that made it, or the last before it
}

// Judgement is all that follows from a Record and a Policy, short of summing rows.
type Judgement struct {
	Verdicts  []Verdict
	Steps     []Step
	Incidents []Incident
	Reversals []Reversal
	Overdue   []chrono.Instant // the ends of the windows that were not final within the objective

	Watermark, FinalThrough chrono.Instant
	Doubt                   string // why they may be later than they seem

	RolledUp int            // how many of the Verdicts are frozen; they come first
	Floor    chrono.Instant // how far those left the table final, if under another policy

	// Again is when the judgement will change even if the table does not.
	Again chrono.Instant
}

// FinalAt is when the partition with an end became final, or None, and why that may have been earlier.
func (j *Judgement) FinalAt(end chrono.Instant) (_ chrono.Instant, doubt string) {
	switch i := sort.Search(len(j.Steps), func(i int) bool { return j.Steps[i].FinalThrough >= end }); {
	case i == len(j.Steps):
		return chrono.None, ""
	case j.Steps[i].ByClock:
		return end.Add(j.Steps[i].Grace), ""
	default:
		return j.Steps[i].At, j.Steps[i].Doubt
	}
}

// Judge replays the record as of now.
func Judge(record *Record, policy *Policy, now chrono.Instant) *Judgement {
	t := replay(record, record.Head, policy)
	j := &t.Judgement
	j.Again = chrono.Latest
	if policy.Source.Kind == watermark.Clock {
		j.Watermark = max(j.Watermark, now)
		j.Steps = append(j.Steps, Step{At: now, Watermark: j.Watermark, FinalThrough: t.finalThrough(j.Watermark), ByClock: true, Grace: policy.Grace, commit: len(j.Verdicts)})
	} else {
		t.findStalls(record.Rollbacks, now)
		t.findLags(record.Rollbacks, now)
		t.findOverdue(record.Rollbacks, now)
	}
	j.FinalThrough = t.finalThrough(j.Watermark)
	t.findGaps()
	for _, v := range j.Verdicts[:j.RolledUp] {
		j.Incidents, j.Overdue = append(j.Incidents, v.Frozen.Incidents...), append(j.Overdue, v.Frozen.Overdue...)
	}
	for _, r := range record.Rollbacks {
		j.Reversals = append(j.Reversals, t.reversal(record, r))
	}
	return j
}
