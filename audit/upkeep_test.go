package audit_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tidemark-audit/tidemark/audit/sim"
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
