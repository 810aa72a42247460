package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"slices"

	"github.com/tidemark-audit/tidemark/audit/internal/facts"
	"github.com/tidemark-audit/tidemark/audit/internal/judge"
	"github.com/tidemark-audit/tidemark/queries"
)

// rollUp rolls up the commits that are past the retention. It ends a Save that has caught up.
func (m *summing) rollUp(ctx context.Context) error {
	if m.Policy.KeepCommits == 0 || m.History.PendingCommits > 0 {
		return nil
	}
	plan := judge.PlanRollUp(m.Working.Record, m.rules.Policy, m.Judgement, m.Now, m.Policy.KeepCommits, func() (crossed []int64) {
		for _, p := range m.sums.Partitions {
			crossed = append(crossed, p.CrossedBy)
		}
		return crossed
	})
	if plan == nil {
		return nil
	}
	if err := queries.Exec(ctx, m.writer, "store/runs_staging"); err != nil {
		return err
	}
	gone := map[int64]bool{}
	err := m.load(func(l *loader) {
		for _, run := range plan.Runs {
			for _, c := range run.Commits {
				var frozen, peakLag driver.Value
				if gone[c.SnapshotID] = true; c == run.Last() {
					text, _ := json.Marshal(run.Frozen)
					frozen, peakLag = string(text), orNull(run.Frozen.PeakLag)
				}
				l.stage("staged_runs", c.Seq, run.Last().Seq, peakLag, frozen)
			}
		}
	})
	if err == nil {
		err = queries.Exec(ctx, m.writer, "store/roll_up", m.id)
	}
	if err != nil {
		return err
	}
	*m.Working.Record, m.Judgement = *plan.Record, plan.Judgement
	m.readings = slices.DeleteFunc(slices.Clone(m.readings), func(r facts.Reading) bool { return gone[r.Head] })
	m.sums.Cover(m.Judgement.Verdicts, m.rules)
	return queries.Exec(ctx, m.writer, "judge/set_sums", m.id, sql.Named("sums", m.storedSums()))
}
