package audit_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tidemark-audit/tidemark/audit"
	"github.com/tidemark-audit/tidemark/audit/chrono"
	"github.com/tidemark-audit/tidemark/audit/service"
	"github.com/tidemark-audit/tidemark/audit/sim"
)

const (
	lateChanges = `SELECT record_key ->> 'id', change, previous_amount, amount FROM late_changes
		ORDER BY arrived_at, (record_key ->> 'id')::INT, change`
	lastChange = "SELECT arrived_rows, removed_rows, updated_rows, exact FROM commits ORDER BY commit_number DESC LIMIT 1"
)

// worth returns a row with another amount.
func worth(row sim.Row, cents int64) sim.Row {
	row.Cents = cents
	return row
}

// touched returns a row that differs in neither its key, its time nor its amount.
func touched(row sim.Row) sim.Row {
	row.ChangedAt++
	return row
}

func (s *story) upsert(clock string, rows ...sim.Row) *sim.Snapshot {
	return s.commit(clock, "", sim.Commit{Add: rows, Upsert: true})
}

// dataFiles returns the paths of the data and delete files that the table has written so far, oldest first.
func (s *story) dataFiles() []string {
	paths, err := filepath.Glob(filepath.Join(s.table.Folder, "data", "*"))
	require.NoError(s.t, err)
	return paths
}

// The example of docs/counting.md.
func TestTheWorkedExampleOfChanges(t *testing.T) {
	s := newStory(t, sim.Options{})
	rows := s.events("10:10", "10:20", "10:30", "10:40", "10:50")
	for i := range rows {
		rows[i].Cents *= 10
	}
	s.commit("11:10", "11:05", sim.Commit{Add: rows[:4]})
	change := []sim.Row{worth(rows[0], 1500), touched(rows[1]), rows[2], rows[4]}
	s.commit("11:40", "", sim.Commit{Add: change, Delete: ids(1, 2, 3, 4), Equality: sim.ByID})

	s.audit("amount=amount")
	s.expect(lateChanges, "1 update 10 15", "2 update 20 20", "4 delete 40 NULL", "5 insert NULL 50")
	s.expect(`SELECT late_rows, late_removed_rows, late_inserted_rows, late_updated_rows, late_amount_updates,
		late_deleted_rows, late_net_amount, completeness FROM partitions`, "3 3 1 2 1 1 15 0.8")
	s.expect("SELECT split_part(detail, 'final: ', 2) FROM incidents",
		"1 inserted, 2 updated (1 with a new amount) and 1 deleted, a net amount of 15.00.")
	s.expect("SELECT record_key ->> 'id' FROM late_records ORDER BY 1", "1", "2", "5")

	const kinds = "late_inserted_rows late_updated_rows late_deleted_rows late_amount_updates late_net_amount"
	for _, detail := range []service.Detail{service.TablesDetail, service.PartitionsDetail} {
		require.Equal(t, []string{"1|2|1|1|15"}, s.report("2026-W50", time.UTC, detail, kinds))
	}
	require.Equal(t, []string{"update|10|15", "update|20|20", "delete|40|", "insert||50"},
		s.report("2026-W50", time.UTC, service.ChangesDetail, "change previous_amount amount"))
	found, err := s.service().Reruns(t.Context(), service.Owner, service.RerunsRequest{})
	require.NoError(t, err)
	rerun := found.Ranges[0]
	require.Equal(t, []int64{1, 2, 1}, []int64{*rerun.InsertedRows, *rerun.UpdatedRows, *rerun.DeletedRows})

	s.audit("compare=amount", "reread")
	s.expect(lateChanges, "1 update 10 15", "4 delete 40 NULL", "5 insert NULL 50")
}

func TestWithoutAKeyAChangedRowIsADeleteAndAnInsert(t *testing.T) {
	s := newStory(t, sim.Options{NoIdentifiers: true})
	rows := s.append("11:10", "11:05", "10:10", "10:20").Arrived
	s.commit("11:20", "", sim.Commit{Add: []sim.Row{worth(rows[0], 900), rows[1]}, Delete: ids(1, 2), MergeOnRead: true})
	s.audit("amount=amount")
	s.expect(lastChange, "1 1 0 true")
	s.expect(lateChanges, "NULL delete 1 NULL", "NULL insert NULL 9")
}

func TestTheKeyIsThatOfEqualityDeletesEvenOnceTheyAreCompactedAway(t *testing.T) {
	s := newStory(t, sim.Options{NoIdentifiers: true})
	rows := s.append("11:10", "11:05", "10:10", "10:20").Arrived
	s.commit("11:20", "", sim.Commit{Add: []sim.Row{worth(rows[0], 900)}, Upsert: true, Equality: sim.ByIDAndRegion})
	compaction := s.commit("11:30", "", sim.Commit{Compact: true})
	s.audit()
	s.table.Expire(s.now, compaction)
	s.commit("11:40", "", sim.Commit{Add: []sim.Row{worth(rows[1], 900)}, Delete: ids(2)})
	s.audit()
	s.expect("SELECT value, origin FROM table_settings WHERE setting = 'key'", "id,region detected")
	s.expect("SELECT updated_rows FROM commits ORDER BY commit_number", "0", "1", "0", "1")
}

func TestAKeyThatEqualityDeletesLackIsReadFromTheOldRows(t *testing.T) {
	s := newStory(t, sim.Options{})
	rows := s.append("11:10", "11:05", "10:10", "10:20").Arrived
	moved := rows[1]
	moved.Region = "us"
	s.upsert("11:20", worth(rows[0], 900), moved)
	s.audit("key=id,region", "amount=amount")
	s.expect(lateChanges, "1 update 1 9", "2 delete 2 NULL", "2 insert NULL 2")
}

func TestAnUpsertReadsNoOlderFileOnceTheyAreIndexed(t *testing.T) {
	s := newStory(t, sim.Options{})
	rows := s.commit("11:10", "11:05", sim.Commit{Add: s.events("10:10", "10:20", "10:30"), Upsert: true}).Arrived
	s.audit("amount=amount")
	s.table.AddColumn(s.now)
	older := s.dataFiles()
	added := []sim.Row{worth(rows[0], 900), rows[1]}
	s.commit("11:20", "", sim.Commit{Add: added, Delete: ids(1, 2, 3), Equality: sim.ByID})
	for _, path := range older {
		require.NoError(t, os.WriteFile(path, []byte("to open this fails the audit"), 0o600))
	}
	s.audit()
	s.expect(lateChanges, "1 update 1 9", "3 delete 3 NULL")
}

func TestAnUpsertWhoseOwnFileIsCutShortFailsOnlyUntilThatIsMended(t *testing.T) {
	s := newStory(t, sim.Options{})
	rows := s.commit("11:10", "11:05", sim.Commit{Add: s.events("10:10", "10:20"), Upsert: true}).Arrived
	s.audit("amount=amount")
	older := s.dataFiles()
	s.upsert("11:20", worth(rows[0], 500))
	for _, path := range s.dataFiles()[len(older):] {
		whole, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, whole[:len(whole)/2], 0o600))
		_, err = s.try(s.table.Folder)
		require.ErrorContains(t, err, path)
		require.NoError(t, os.WriteFile(path, whole, 0o600))
	}
	s.upsert("11:30", worth(rows[0], 900))
	s.audit()
	s.expect(lateChanges, "1 update 1 5", "1 update 5 9")
}

func TestADamagedIndexIsBuiltAnew(t *testing.T) {
	s := newStory(t, sim.Options{})
	rows := s.commit("11:10", "11:05", sim.Commit{Add: s.events("10:10", "10:20"), Upsert: true}).Arrived
	s.upsert("11:20", worth(rows[0], 500))
	s.audit("amount=amount")
	runs, err := filepath.Glob(s.path + ".index/*/*/run-*")
	require.NoError(t, err)
	require.NotEmpty(t, runs)
	for _, path := range runs {
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		content[30] ^= 1
		require.NoError(t, os.WriteFile(path, content, 0o600))
	}
	s.upsert("11:30", worth(rows[0], 900), worth(rows[1], 900))
	s.audit()
	s.expect(lateChanges, "1 update 1 5", "1 update 5 9", "2 update 2 9")
}

func TestAnIndexThatIsAheadOfItsDatabaseGivesTheSameAnswers(t *testing.T) {
	s := newStory(t, sim.Options{})
	rows := s.commit("11:10", "11:05", sim.Commit{Add: s.events("10:10", "10:20"), Upsert: true}).Arrived
	s.audit("amount=amount")
	require.NoError(t, s.Close())
	backup, err := os.ReadFile(s.path)
	require.NoError(t, err)
	s.reopen()
	s.upsert("11:20", worth(rows[0], 500))
	s.upsert("11:30", worth(rows[0], 900))
	s.audit()

	require.NoError(t, s.Close())
	require.NoError(t, os.WriteFile(s.path, backup, 0o600))
	s.reopen()
	require.EqualValues(t, 2, s.audit().Commits)
	s.expect(lateChanges, "1 update 1 5", "1 update 5 9")
}

func TestTheIndexOfATableThatIsNoLongerAuditedGoesAfterAMonth(t *testing.T) {
	s := newStory(t, sim.Options{})
	s.commit("11:10", "11:05", sim.Commit{Add: s.events("10:10"), Upsert: true})
	s.audit()
	s.append("11:20", "11:15", "11:10")
	s.audit()
	indexesAfter := func(days time.Duration) int {
		s.now = at("11:20").Add(days * 24 * time.Hour)
		require.NoError(t, s.Tidy(t.Context()))
		folders, err := os.ReadDir(s.path + ".index")
		require.NoError(t, err)
		return len(folders)
	}
	require.Equal(t, 1, indexesAfter(30))
	require.Equal(t, 0, indexesAfter(31))
}

func TestPastItsBudgetACommitIsMarkedWithTheFinalPartitionsThatItMayTouch(t *testing.T) {
	s := newStory(t, sim.Options{Partition: "hour"})
	rows := s.append("11:10", "11:05", "09:10", "10:10", "11:01").Arrived
	s.upsert("11:20", worth(rows[1], 900), worth(rows[2], 900))
	s.audit("trace-rows=2")
	s.expect(lastChange, "2 2 2 true")

	s.audit("trace-rows=1", "reread")
	s.expect(lastChange, "2 0 NULL false")
	s.expect("SELECT contains(inexact_reason, 'trace-rows') FROM commits WHERE NOT exact", "true")
	s.expect("SELECT late_rows, late_updated_rows, inexact_reason[:23] FROM partitions ORDER BY window_start",
		"0 0 NULL", "1 NULL changed, amount unknown", "0 0 NULL")
	s.expect(lateChanges, "2 NULL NULL NULL")
}

func TestEqualityDeletesWhoseFilesCannotBeReadAreMarked(t *testing.T) {
	for _, format := range []string{"ORC", "PARQUET"} {
		t.Run(format, func(t *testing.T) {
			s := newStory(t, sim.Options{Partition: "hour", Format: format})
			rows := s.append("11:10", "11:05", "09:10", "10:10", "11:01").Arrived
			s.audit()
			for _, path := range s.dataFiles() {
				require.NoError(t, os.Remove(path))
			}
			s.upsert("11:20", worth(rows[1], 900), worth(rows[2], 900))
			s.audit()
			s.expect(lastChange, "2 0 NULL false")
			s.expect("SELECT late_rows, inexact_reason[:23] FROM partitions ORDER BY window_start",
				"0 NULL", "1 changed, amount unknown", "0 NULL")
		})
	}
}

func TestRemovingADeleteFileGivesItsRowsBack(t *testing.T) {
	s := newStory(t, sim.Options{})
	s.append("11:10", "11:05", "10:10", "10:20", "10:30")
	s.commit("11:20", "", sim.Commit{Delete: ids(1), MergeOnRead: true})
	s.commit("11:30", "", sim.Commit{Delete: ids(2), Equality: sim.ByID})
	s.now = at("11:40")
	s.table.DropDeleteFiles(s.now)
	s.audit("amount=amount")
	s.expect(lateChanges, "1 delete 1 NULL", "2 delete 2 NULL", "1 insert NULL 1", "2 insert NULL 2")
}

func TestAnUpsertThatIsCommittedTwiceReplacesItsOwnRows(t *testing.T) {
	s := newStory(t, sim.Options{})
	rows := s.append("11:10", "11:05", "10:10").Arrived
	upsert := s.upsert("11:20", worth(rows[0], 900))
	s.audit("amount=amount")
	s.now = at("11:30")
	s.table.CherryPick(s.now, upsert)
	s.audit()
	s.expect(lastChange, "0 0 0 true")
	s.upsert("11:40", worth(rows[0], 500))
	s.audit()
	s.expect(lateChanges, "1 update 1 9", "1 update 9 5")
}

func TestEachDeleteFileIsReadOnceHoweverManyCommitsFollow(t *testing.T) {
	const commits = 30
	s := newStory(t, sim.Options{PartitionScopedDeletes: true})
	s.append("10:10", "", slices.Repeat([]string{"10:00"}, commits+2)...)
	s.append("10:11", "", slices.Repeat([]string{"10:01"}, commits+2)...)
	deleteFromBoth := func(n int64) {
		clock := "11:" + strconv.FormatInt(n, 10)
		s.commit(clock, "", sim.Commit{Delete: ids(n, n+commits+2), MergeOnRead: true})
	}
	for n := range int64(commits) {
		deleteFromBoth(n + 1)
	}
	require.LessOrEqual(t, s.audit("watermark=manual", "depth=counts").Files, int64(commits))
	deleteFromBoth(commits + 1)
	require.EqualValues(t, 1, s.audit("watermark=manual").Files, "the earlier ones are in the cache")
	s.expect("SELECT sum(removed_rows) FROM commits", strconv.Itoa(2*(commits+1)))
}

func TestDeletesGetTheRoomThatLateRowsLeaveUnderTheCap(t *testing.T) {
	s := newStory(t, sim.Options{})
	rows := make([]sim.Row, 3*audit.RecordsPerCommit)
	for i := range rows {
		rows[i] = sim.Row{ID: int64(i), EventTime: at("10:00") + chrono.FromMillis(int64(i))}
	}
	s.commit("11:10", "11:05", sim.Commit{Add: rows})
	updated := []sim.Row{worth(rows[len(rows)-1], 100)}
	s.commit("11:20", "", sim.Commit{Add: updated, Delete: func(sim.Row) bool { return true }, Equality: sim.ByID})
	s.audit("amount=amount")
	s.expect("SELECT late_updated_rows, late_deleted_rows, late_records FROM tables", "1 29999 1")
	s.expect(`SELECT change, count(*), max((record_key ->> 'id')::INT), bool_and(partial)
		FROM late_changes GROUP BY 1 ORDER BY 1`, "delete 9999 9998 true", "update 1 29999 true")
}

func TestARollbackSaysWhatItsUpdatesWereWorth(t *testing.T) {
	s := newStory(t, sim.Options{})
	first := s.append("11:10", "11:05", "10:10")
	next := s.follower()
	s.upsert("11:20", worth(first.Arrived[0], 900))
	next("10:00-11:00 +1 -1 8")
	s.now = at("11:30")
	s.table.Move(s.now, first)
	next("10:00-11:00 +1 -1 -8")
}

func TestARestatedDayOfTotalsIsAChangeUnderEachWatermark(t *testing.T) {
	for _, timeType := range []string{"date", "timestamptz"} {
		for _, restated := range []int64{1, 2, 3} { // the last is the newest day
			t.Run(timeType+strconv.FormatInt(restated, 10), func(t *testing.T) {
				s := newStory(t, sim.Options{TimeType: timeType})
				s.append("26:00", "24:00", "00:00")
				s.append("50:00", "48:00", "24:00")
				s.append("74:00", "72:00", "48:00")
				total := worth(s.table.Live()[3-restated], 900)
				s.commit("80:00", "", sim.Commit{Add: []sim.Row{total}, Delete: ids(total.ID)})
				for _, source := range []string{"derived", "auto", "clock"} {
					flags := []string{"watermark=" + source, "window=1d", "amount=amount", "reread"}
					if source == "clock" {
						flags = append(flags, "grace=3h")
					}
					s.audit(flags...)
					s.expect("SELECT state, late_inserted_rows, late_updated_rows FROM tables", "late data 0 1")
					s.expect("SELECT change, amount FROM late_changes", "update 9")
				}
			})
		}
	}
}

func TestADayOfTotalsMayBeOverwrittenUntilItHasBeenWrittenAfterItsEnd(t *testing.T) {
	s := newStory(t, sim.Options{TimeType: "date"})
	total := s.append("12:00", "", "00:00").Arrived[0]
	for i, clock := range []string{"23:59", "24:00", "25:00"} {
		s.commit(clock, "", sim.Commit{Add: []sim.Row{worth(total, int64(i))}, Delete: ids(total.ID)})
	}
	s.audit()
	s.expect("SELECT late_rows FROM commits ORDER BY commit_number", "0", "0", "0", "1")
	s.expect("SELECT finalized_at FROM partitions", "2026-12-08T00:00")
}
