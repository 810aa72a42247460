-- The commits of each hour, summed, for pages that show many tables. They are
-- verdicts: the view store.summed_hours defines them.
CREATE TABLE store.hours (
    history_id          INTEGER NOT NULL,
    arrived_at          TIMESTAMPTZ NOT NULL, -- the start of the hour, in UTC
    commits             BIGINT NOT NULL,
    arrived_rows        BIGINT NOT NULL,
    backfill_rows       BIGINT NOT NULL,
    unmeasured_rows     BIGINT NOT NULL,
    equality_deletes    BIGINT NOT NULL,
    late_rows           BIGINT,
    late_amount         DECIMAL(38, 12),
    late_removed_rows   BIGINT,
    late_removed_amount DECIMAL(38, 12),
    late_records        BIGINT NOT NULL,
    peak_lag_seconds    DOUBLE,
    doubt               VARCHAR -- of the last commit that has one
);

-- The end of each week whose report a server has written to its folder.
CREATE TABLE store.reported_weeks (week_end TIMESTAMPTZ NOT NULL);
