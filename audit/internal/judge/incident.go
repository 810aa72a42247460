package judge

import (
	"fmt"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/facts"
	"github.com/tidemark-audit/tidemark/audit/internal/watermark"
)

// The kinds of incident. Package sums finds late_data; audit_failure needs no history, and is the store's.
const (
	KindLateData   = "late_data"
	KindRegression = "watermark_regression"
	KindStall      = "watermark_stall"
	KindInvalid    = "watermark_invalid"
	KindGap        = "history_gap"
	KindLag        = "watermark_lag"
	KindOverdue    = "partition_overdue"
	KindRollback   = "rollback"
)

// Incident is a stretch of time in which something was wrong.
type Incident struct {
	Kind       string
	SnapshotID int64
	StartedAt  chrono.Instant
	EndedAt    chrono.Instant // None while it is open
	Detail     string
	Quiet      bool // a stall in which rows had stopped too
}

// open starts an incident at the current commit, unless one is open in slot.
func (t *timeline) open(slot *int, kind string, at chrono.Instant, detail string) {
	if *slot < 0 {
		*slot = len(t.Incidents)
		t.Incidents = append(t.Incidents, Incident{Kind: kind, SnapshotID: t.lineage[t.index].SnapshotID, StartedAt: at, EndedAt: chrono.None, Detail: detail})
	}
}

func (t *timeline) close(slot *int, at chrono.Instant) {
	if *slot >= 0 {
		t.Incidents[*slot].EndedAt = max(at, t.Incidents[*slot].StartedAt)
		*slot = -1
	}
}

func (t *timeline) findGaps() {
	for i, c := range t.lineage {
		if i == 0 || i < t.RolledUp || !c.AfterUnread {
			continue
		}
		since := t.lineage[i-1].ArrivedAt
		t.Incidents = append(t.Incidents, Incident{
			Kind: KindGap, SnapshotID: c.SnapshotID, StartedAt: since, EndedAt: max(since, c.ArrivedAt),
			Detail: fmt.Sprintf("Snapshots from between %s and %s expired before they were audited, so their rows have no arrival time. "+
				"Audit more often, or keep snapshots longer.", since, c.ArrivedAt),
		})
	}
}

// Reversal is what a rollback undid.
type Reversal struct {
	Incident          // its Detail does not name partitions yet
	Abandoned []int32 // the Seq of each commit that left the branch

	// How far the table was final just before the rollback, and just after it.
	FinalBefore, FinalAfter chrono.Instant
}

// reversal judges a rollback. It is over once the branch has moved on and the
// watermark is back where it was.
func (t *timeline) reversal(record *Record, r facts.Rollback) Reversal {
	before, after := replay(record, r.From, t.policy), replay(record, r.To, t.policy)
	if t.policy.Source.Kind == watermark.Clock {
		before.Watermark, after.Watermark = r.At, r.At
	}
	rev := Reversal{
		Incident:    Incident{Kind: KindRollback, SnapshotID: r.To, StartedAt: r.At, EndedAt: chrono.None},
		FinalBefore: before.finalThrough(before.Watermark), FinalAfter: after.finalThrough(after.Watermark),
	}
	var commits, rows int64
	for i, c := range before.lineage {
		if i >= len(after.lineage) || after.lineage[i] != c {
			rev.Abandoned, commits, rows = append(rev.Abandoned, c.Seq), commits+record.Count(c), rows+c.ArrivedRows
		}
	}
	if len(before.lineage) == 0 {
		rev.Detail = "The branch was moved back. The abandoned commits were never audited, so what was lost is unknown."
	} else {
		rev.Detail = fmt.Sprintf("The branch was moved back. Commits abandoned: %d, with %d rows.", commits, rows)
	}
	for _, v := range t.Verdicts {
		if v.Commit.ArrivedAt >= r.At && v.Watermark >= before.Watermark {
			rev.EndedAt = v.Commit.ArrivedAt
			break
		}
	}
	return rev
}
