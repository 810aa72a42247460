package judge

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/internal/facts"
	"github.com/tidemark-audit/tidemark/audit/internal/watermark"
)

const (
	shortestStall = time.Hour
	stallSteps    = 3

	// The usual step is the median wait over the last usualOf steps, or over the
	// first few where there are not that many yet.
	usualOf, usualOfAtLeast = 20, 5
)

// standstill is the time for which one step's watermark held.
type standstill struct {
	Step
	index        int
	since, until chrono.Instant
	commits      []*facts.Header // that came meanwhile
	open         bool            // it holds now
}

// standstills yields them in order, but for those in which the watermark may have moved unseen.
func (t *timeline) standstills(rollbacks []facts.Rollback, now chrono.Instant) iter.Seq[standstill] {
	return func(yield func(standstill) bool) {
		for i := t.firstLive; i < len(t.Steps); i++ {
			step := t.Steps[i]
			s := standstill{Step: step, index: i, since: step.At, until: now, commits: t.lineage[step.commit+1:], open: i == len(t.Steps)-1}
			if !s.open {
				next := t.Steps[i+1]
				if s.until, s.commits = next.At, t.lineage[step.commit+1:next.commit+1]; next.Doubt == doubtProperty || slices.ContainsFunc(s.commits, afterUnread) {
					continue
				}
			}
			for _, r := range rollbacks {
				if r.At <= s.until {
					s.since = max(s.since, r.At) // until then it moved on the abandoned commits
				}
			}
			if !yield(s) {
				return
			}
		}
	}
}

// findStalls reports each time that the watermark stood still for too long.
func (t *timeline) findStalls(rollbacks []facts.Rollback, now chrono.Instant) {
	for s := range t.standstills(rollbacks, now) {
		if !s.open && t.policy.StallAfter == 0 && s.until.Sub(s.since) <= shortestStall {
			continue
		}
		if due := s.since.Add(t.stallThreshold(s.index)); s.until > due {
			t.Incidents = append(t.Incidents, t.stall(s.Step, s.since, s.until, s.commits, s.open))
		} else if s.open {
			t.Again = min(t.Again, due+1)
		}
	}
}

func afterUnread(c *facts.Header) bool { return c.AfterUnread }

func (t *timeline) stallThreshold(step int) time.Duration {
	if t.policy.StallAfter > 0 {
		return t.policy.StallAfter
	}
	var waits []time.Duration
	for i := max(0, step-usualOf); i < max(step, usualOfAtLeast) && i+1 < len(t.Steps); i++ {
		waits = append(waits, t.Steps[i+1].At.Sub(t.Steps[i].At))
	}
	if source := t.policy.Source; len(waits) == 0 && (source.Kind == watermark.Manual || source.IsOwn()) {
		waits = append(waits, min(t.policy.Grid.Window.Usual(), 365*24*time.Hour)) // these move a partition at a time
	} else if len(waits) == 0 {
		return shortestStall
	}
	slices.Sort(waits)
	return max(shortestStall, stallSteps*waits[(len(waits)-1)/2])
}

// stall describes a standstill. It counts as quiet if no row came in its second half.
func (t *timeline) stall(step Step, since, until chrono.Instant, commits []*facts.Header, open bool) Incident {
	stall := Incident{Kind: KindStall, SnapshotID: t.lineage[step.commit].SnapshotID, StartedAt: since, EndedAt: until}
	var rows int64
	lastRows := since
	for _, c := range commits {
		if c.ArrivedRows > 0 && (open || c.ArrivedAt < until) {
			rows, lastRows = rows+c.ArrivedRows, max(lastRows, c.ArrivedAt)
		}
	}
	quietFrom := lastRows + (lastRows - since)
	if stall.Quiet = quietFrom < until; stall.Quiet {
		stall.Detail = fmt.Sprintf("The watermark stood at %s while the table was quiet: no row arrived after %s.", step.Watermark, lastRows)
	} else {
		stall.Detail = fmt.Sprintf("The watermark stood at %s while rows were still arriving: %s, the last at %s.", step.Watermark, humanize.Comma(rows), lastRows)
	}
	if open {
		if stall.EndedAt = chrono.None; !stall.Quiet {
			t.Again = min(t.Again, quietFrom+1)
		}
	}
	return stall
}
