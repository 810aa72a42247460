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
