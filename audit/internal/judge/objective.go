package judge

import (
	"fmt"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/facts"
)

// miss records that an objective is missed from due to the end of a standstill, and returns the incident. That
// goes on from the last one of its kind if the step between them was not enough. It is nil if due has not come.
func (t *timeline) miss(kind string, s standstill, due chrono.Instant) *Incident {
	if s.until <= due {
		if s.open {
			t.Again = min(t.Again, due+1)
		}
		return nil
	}
	if n := len(t.Incidents) - 1; n < 0 || t.Incidents[n].Kind != kind || t.Incidents[n].EndedAt < max(due, s.since) {
		t.Incidents = append(t.Incidents, Incident{Kind: kind, SnapshotID: t.lineage[s.commit].SnapshotID, StartedAt: max(due, s.since)})
	}
	i := &t.Incidents[len(t.Incidents)-1]
	if i.EndedAt = max(s.until, i.StartedAt); s.open {
		i.EndedAt = chrono.None
	}
	return i
}

// findLags reports each stretch of time in which the clock was further ahead of the watermark than allowed.
func (t *timeline) findLags(rollbacks []facts.Rollback, now chrono.Instant) {
	if t.policy.MaxLag == 0 {
		return
	}
	allowed, worst := chrono.Human(t.policy.MaxLag.Seconds()), map[chrono.Instant]float64{}
	for s := range t.standstills(rollbacks, now) {
		switch i := t.miss(KindLag, s, s.Watermark.Add(t.policy.MaxLag)); {
		case i == nil:
		case s.open:
			i.Detail = fmt.Sprintf("The watermark is at %s, which is more than the %s that it may lag.", s.Watermark, allowed)
		default:
			worst[i.StartedAt] = max(worst[i.StartedAt], s.until.SecondsSince(s.Watermark))
			i.Detail = fmt.Sprintf("The watermark lagged by up to %s, where %s is allowed.", chrono.Human(worst[i.StartedAt]), allowed)
		}
	}
}

// findOverdue reports each stretch of time in which a partition should have been final, and was not.
func (t *timeline) findOverdue(rollbacks []facts.Rollback, now chrono.Instant) {
	grid, within := t.policy.Grid, t.policy.FinalWithin
	if within == 0 {
		return
	}
	counted, first, missed := chrono.None, map[chrono.Instant]chrono.Instant{}, map[chrono.Instant]int{}
	for s := range t.standstills(rollbacks, now) {
		oldest := grid.At(s.FinalThrough)
		i := t.miss(KindOverdue, s, oldest.End.Add(within))
		if i == nil {
			continue
		}
		if _, known := first[i.StartedAt]; !known {
			first[i.StartedAt] = oldest.Start
		}
		w := grid.At(max(oldest.Start, counted, s.since.Add(-within)-1)) // of a deadline before the standstill nothing is known
		for ; w.End.Add(within) < s.until; w = grid.At(w.End) {
			t.Overdue, counted = append(t.Overdue, w.End), w.End
			missed[i.StartedAt]++
		}
		i.Detail = fmt.Sprintf("The partition of %s was not final within %s of its end.", first[i.StartedAt].Time().Format("2006-01-02 15:04 MST"), chrono.Human(within.Seconds()))
		if n := missed[i.StartedAt]; n > 1 {
			i.Detail += fmt.Sprintf(" In all, %d partitions in a row missed that.", n)
		}
		if s.open {
			t.Again = min(t.Again, w.End.Add(within)+1)
		}
	}
}
