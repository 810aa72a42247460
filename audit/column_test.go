package audit_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tidemark-audit/tidemark/audit/sim"
)

// flink commits a row for each pair of an event time and the watermark that is written beside it, in changed_at.
func (s *story) flink(clock string, pairs ...string) *sim.Snapshot {
	c := sim.Commit{Summary: map[string]string{"flink.job-id": "a1"}}
	for pair := range slices.Chunk(pairs, 2) {
		c.Add = append(c.Add, s.events(pair[0])...)
		c.Add[len(c.Add)-1].ChangedAt = at(pair[1])
	}
	return s.commit(clock, "", c)
}

const marks = "SELECT published_watermark, watermark, late_rows, exact FROM commits ORDER BY commit_number"

func TestAColumnGivesItsLowestValueInAStreamingCommit(t *testing.T) {
	s := newStory(t, sim.Options{Partition: "hour"})
	s.flink("11:05", "10:50", "10:58", "11:02", "11:01") // in two files
	s.flink("11:10", "10:55", "11:00", "11:08", "11:07")
	s.flink("11:15")
	batch := s.events("11:30")
	batch[0].ChangedAt = at("13:00")
	s.commit("11:40", "", sim.Commit{Add: batch})
	s.commit("11:45", "", sim.Commit{Compact: true, Summary: map[string]string{"flink.job-id": "a1"}})
	s.flink("12:10", "10:59", "12:05", "11:59", "12:06")
	want := []string{"10:58 10:58 0 true", "11:00 11:00 0 true", "NULL 11:00 0 true", "NULL 11:00 0 true", "NULL 11:00 0 true", "12:05 12:05 1 true"}

	s.audit("watermark=column:changed_at")
	s.expect(marks, want...)
	s.expect("SELECT record_key FROM late_records", `{"id":6}`)

	other := newDB(t)
	other.now = s.now
	_, err := other.try(s.table.Folder, "watermark=clock", "depth=counts")
	require.NoError(t, err)
	again, err := other.try(s.table.Folder, "watermark=column:changed_at")
	require.NoError(t, err)
	require.Zero(t, again.Files, "history is judged again from manifests alone")
	other.expect(marks, want...)

	_, err = s.try(s.table.Folder, "watermark=column:region")
	require.ErrorContains(t, err, "--watermark: the column region is a string, and must be a timestamp or an integer epoch")
}

func TestANullOrAMissingBoundGivesNoValue(t *testing.T) {
	s := newStory(t, sim.Options{})
	s.flink("11:05", "11:00", "10:30", "null", "10:31") // here the nullable event_time is the watermark
	s.flink("11:10", "11:05", "10:32")
	s.table.NoStats = true
	s.flink("12:10", "12:05", "10:33")
	s.audit("watermark=column:event_time", "event-time=changed_at")
	s.expect(marks, "NULL NULL 0 true", "11:05 11:05 0 true", "NULL 11:05 1 true")
}

func TestAColumnThatWasNotReadBeforeItsCommitExpiredLeavesDoubt(t *testing.T) {
	s := newStory(t, sim.Options{})
	s.flink("11:05", "10:50", "11:00")
	kept := s.flink("11:10", "10:55", "11:05")
	s.flink("11:15", "10:56", "11:10")
	s.audit("watermark=derived")
	s.table.Expire(s.now, kept)
	s.audit("watermark=column:changed_at")
	s.expect(marks, "NULL NULL 0 true", "11:05 11:05 0 false", "11:10 11:10 1 true")
}

func TestAnotherJobIsToldOfUnlessItIsABackfill(t *testing.T) {
	s := newStory(t, sim.Options{})
	s.flink("11:05", "10:50", "11:00")
	other := s.events("09:00")
	other[0].ChangedAt = at("11:09")
	s.commit("11:10", "", sim.Commit{Add: other, Summary: map[string]string{"flink.job-id": "b2", "job": "reload"}})
	s.flink("11:15", "11:01", "11:02")
	s.audit("watermark=column:changed_at")
	s.expect("SELECT watermark, notices[1][:18] FROM tables", "11:09 Several Flink jobs")
	s.audit("watermark=column:changed_at", "backfill=job=reload")
	s.expect("SELECT watermark, notices FROM tables", "11:02 []")
}
