-- The commits of each hour, summed, for pages that show many tables. They are verdicts,
-- and an hour can have several rows.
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
    doubt               VARCHAR, -- of the last commit that has one
    first_seq           INTEGER NOT NULL
);

INSERT INTO store.hours
SELECT
    history_id, time_bucket(INTERVAL 1 HOUR, c.arrived_at) AS hour, count(*), sum(arrived_rows), sum(if(backfill, arrived_rows, 0)),
    sum(if(backfill, 0, unmeasured_rows)), sum(equality_deletes), sum(late_rows), CASE WHEN count(late_amount) = count(*) THEN sum(late_amount) END,
    sum(late_removed_rows), CASE WHEN count(late_removed_amount) = count(*) THEN sum(late_removed_amount) END, sum(late_records),
    max(epoch_us(c.arrived_at) - epoch_us(watermark)) / 1e6, arg_max(nullif(concat_ws('; ', c.doubt, v.doubt), ''), seq), min(seq)
FROM store.commits AS c
JOIN store.commit_verdicts AS v USING (history_id, seq)
GROUP BY history_id, hour;

-- The end of each week whose report a server has written to its folder.
CREATE TABLE store.reported_weeks (week_end TIMESTAMPTZ NOT NULL);

-- What people declared complete. Unlike the other facts it cannot be read again, so --reread keeps it.
CREATE TABLE store.signoffs (
    history_id INTEGER NOT NULL,
    signed_at  TIMESTAMPTZ NOT NULL,
    head       BIGINT NOT NULL, -- the newest commit at that time
    through    TIMESTAMPTZ NOT NULL,
    signed_by  VARCHAR NOT NULL,
    note       VARCHAR NOT NULL,
    fallen     BOOLEAN NOT NULL -- its commit was off the branch when it was last on record
);

-- Tells this database from others, in a cursor of reruns.
CREATE TABLE store.identity AS SELECT left(uuid()::VARCHAR, 8) AS id;

-- Rows of the view store.final_changes that their commit's verdict no longer vouches for: those of
-- rollbacks, and of commits that have been judged again. The position is of the save that found them.
CREATE TABLE store.changelog (
    position     BIGINT NOT NULL,
    abandoned    BOOLEAN NOT NULL, -- its commit has been rolled back, and is news again if it returns
    history_id   INTEGER NOT NULL,
    cause        VARCHAR NOT NULL,
    event        BIGINT NOT NULL,
    happened_at  TIMESTAMPTZ NOT NULL,
    window_start TIMESTAMPTZ NOT NULL,
    window_end   TIMESTAMPTZ NOT NULL,
    arrived_rows BIGINT NOT NULL,
    removed_rows BIGINT NOT NULL,
    net_amount   DECIMAL(38, 12),
    reopened     BOOLEAN NOT NULL,
    doubt        VARCHAR
);

-- The windows, with rows or without, that were not final within the objective. They are verdicts.
CREATE TABLE store.overdue (history_id INTEGER NOT NULL, window_end TIMESTAMPTZ NOT NULL);

ALTER TABLE store.table_verdicts ADD COLUMN watermark_since TIMESTAMPTZ;

-- How far each table had been audited when alerts last looked at it.
CREATE TABLE store.alert_positions (history_id INTEGER NOT NULL, audited_at TIMESTAMPTZ NOT NULL);

-- What alerts have made of each incident that is open or has just ended.
CREATE TABLE store.alert_ledger (
    history_id INTEGER NOT NULL,
    key        VARCHAR NOT NULL,
    state      VARCHAR NOT NULL,
    since      TIMESTAMPTZ NOT NULL,
    told       JSON NOT NULL -- the incident as it was announced
);

-- An opening or an end, for one receiver.
CREATE TABLE store.alert_events (
    history_id INTEGER NOT NULL,
    receiver   VARCHAR NOT NULL,
    event      VARCHAR NOT NULL,
    noticed_at TIMESTAMPTZ NOT NULL,
    incident   JSON NOT NULL,
    message_id VARCHAR -- NULL while it waits for others to go with
);

CREATE TABLE store.alert_messages (
    message_id   VARCHAR NOT NULL,
    ordinal      BIGINT NOT NULL,
    receiver     VARCHAR NOT NULL,
    event        VARCHAR NOT NULL,
    created_at   TIMESTAMPTZ NOT NULL,
    attempts     INTEGER NOT NULL,
    next_try_at  TIMESTAMPTZ, -- NULL once it is delivered or given up
    delivered_at TIMESTAMPTZ,
    error        VARCHAR
);

CREATE TABLE store.silences (
    history_id INTEGER NOT NULL,
    kind       VARCHAR, -- NULL for all
    created_at TIMESTAMPTZ NOT NULL,
    ends_at    TIMESTAMPTZ NOT NULL,
    created_by VARCHAR NOT NULL,
    note       VARCHAR NOT NULL
);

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

-- Which engine scanned in an audit. NULL is the embedded one.
ALTER TABLE store.runs ADD COLUMN trino_query_ids VARCHAR[];

-- Trino does not tell where in its file a row lies.
ALTER TABLE store.records ALTER file_position DROP NOT NULL;
