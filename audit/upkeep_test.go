package audit_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/sim"
	"github.com/tidemark-audit/tidemark/queries/export"
)

func (d *db) exec(statements string) {
	_, err := d.DB().ExecContext(d.t.Context(), statements)
	require.NoError(d.t, err)
}

func TestTidyingGathersScatteredCommitsAndChangesNoView(t *testing.T) {
	s := newStory(t, sim.Options{})
	for minute := range 150 {
		now := fmt.Sprintf("10:%d", minute)
		s.append(now, now, "09:30", "09:59")
	}
	s.audit("amount=amount", "by=region")
	// As if two hundred other tables had committed between each two of its commits.
	s.exec(`CREATE OR REPLACE TABLE store.commits AS
		SELECT c.* REPLACE (history_id + other::INTEGER AS history_id) FROM store.commits AS c, range(201) AS others (other) ORDER BY seq, other`)
	views := func() (all [][]string) {
		for _, view := range []string{"commits", "partition_changes", "late_records", "lateness_by", "lateness_histogram"} {
			all = append(all, s.rows("FROM "+view+" ORDER BY ALL"))
			require.NotEmpty(t, all[len(all)-1], view)
		}
		return all
	}
	const sideBySide = "SELECT max(rowid) - min(rowid) + 1 = count(*), count(*) FROM store.commits WHERE history_id = 1"
	before := views()
	s.expect(sideBySide, "false 150")
	require.NoError(t, s.Tidy(t.Context()))
	s.expect(sideBySide, "true 150")
	require.Equal(t, before, views())
}

func TestADatabaseOfFormat1GetsWhatLaterOnesAdd(t *testing.T) {
	s := newStory(t, sim.Options{})
	s.append("10:10", "10:05", "09:10")
	s.append("11:20", "11:15", "09:20", "11:00")
	s.audit()
	for _, later := range strings.Fields("hours reported_weeks signoffs identity changelog overdue alert_positions alert_ledger alert_events alert_messages silences") {
		s.exec("DROP TABLE store." + later)
	}
	for table, later := range map[string]string{
		"table_verdicts": "watermark_since sums last_position", "partition_verdicts": "late_data", "commit_verdicts": "position", "commits": "rolled_up", "changes": "last_by", "records": "came_with",
	} {
		for _, column := range strings.Fields(later) {
			s.exec("ALTER TABLE store." + table + " DROP COLUMN " + column)
		}
	}
	s.exec("UPDATE store.format SET version = 1")
	require.NoError(t, s.Close())
	var err error
	s.Auditor, err = audit.OpenReadOnly(t.Context(), s.path)
	require.NoError(t, err)
	require.Equal(t, []string{"3|1"}, s.report("2026-W50", time.UTC, export.Tables, "arrived_rows late_rows"))
	s.expect("SELECT position, window_start, arrived_rows FROM store.final_changes", "1 09:00 1")

	require.NoError(t, s.Close())
	s.reopen()
	s.append("11:40", "11:35", "09:30")
	s.audit()
	require.Equal(t, []string{"4|2"}, s.report("2026-W50", time.UTC, export.Tables, "arrived_rows late_rows"))
	s.expect("SELECT window_start, arrived_rows, late_rows FROM partitions ORDER BY 1", "09:00 3 2", "11:00 1 0")
}
