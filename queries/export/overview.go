package export

import (
	"cmp"
	"time"

	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/queries"
)

// Overview lists tables for a terminal, and then says what is wrong with those that are not healthy.
func Overview(tables []queries.Table, now chrono.Instant) string {
	var rows [][]string
	var reasons string
	for _, t := range tables {
		mark := inexactMark(t.InexactReason)
		if t.WatermarkEstimated {
			mark = cmp.Or(mark, "estimated watermark")
		}
		rows = append(rows, []string{
			t.Name, t.State, Minute(t.FinalThrough, time.UTC), Seconds(t.WatermarkLagSeconds), Count(t.ArrivedRows),
			Count(t.LateRows), Share(t.LateShare), Seconds(t.P99), Ago(t.AuditedAt, now), mark,
		})
		if t.State != queries.Healthy {
			reasons += Printable(t.Name+": "+t.StateReason) + "\n"
		}
	}
	if reasons != "" {
		reasons = "\n" + reasons
	}
	return Grid([]string{"table", "state", "final through", "lag", "rows", "late", "share", "p99", "audited", ""}, rows, 3, 4, 5, 6, 7) + reasons
}
