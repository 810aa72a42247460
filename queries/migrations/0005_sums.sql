-- What package sums needs to go on from one commit to the next. A table that has none is summed anew at its next audit.
ALTER TABLE store.table_verdicts ADD COLUMN sums VARCHAR;
ALTER TABLE store.partition_verdicts ADD COLUMN late_data STRUCT(crossed_by BIGINT, crossed_at TIMESTAMPTZ, last_late_at TIMESTAMPTZ, rows_by_then BIGINT);

-- Saves are numbered, and a cursor of reruns is such a position. A table has that of its last save, and a
-- commit that of the save which judged it, or 0 once its changes to final partitions are in store.changelog.
ALTER TABLE store.table_verdicts ADD COLUMN last_position BIGINT DEFAULT 1;
ALTER TABLE store.commit_verdicts ADD COLUMN position BIGINT DEFAULT 1;

-- A run of old commits is rolled up into its last. These columns keep what the sums lose, and are NULL for other commits.
ALTER TABLE store.commits ADD COLUMN rolled_up STRUCT(
    commits BIGINT, first_at TIMESTAMPTZ, first_position BIGINT, peak_rows BIGINT, peak_late_rows BIGINT, peak_lag_seconds DOUBLE,
    frozen VARCHAR -- a judge.Frozen, as JSON
);
ALTER TABLE store.changes ADD COLUMN last_by STRUCT(arrived_at TIMESTAMPTZ, snapshot_id BIGINT);
ALTER TABLE store.records ADD COLUMN came_with STRUCT(arrived_at TIMESTAMPTZ, snapshot_id BIGINT, partial BOOLEAN);
