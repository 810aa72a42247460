-- The tables behind the views. They have no keys or indexes: one process writes
-- them, and an index would cost more room than the rows.
CREATE SCHEMA store;

CREATE TABLE store.format (
    version INTEGER NOT NULL,
    -- A hash of the definitions of the views, which are made anew when it differs.
    views   VARCHAR NOT NULL
);
INSERT INTO store.format VALUES (0, '');

-- One branch of one table, from its first audit on.
CREATE TABLE store.histories (
    history_id      INTEGER NOT NULL,
    identity        VARCHAR NOT NULL, -- the table-uuid, or the location
    branch          VARCHAR NOT NULL,
    table_name      VARCHAR NOT NULL,
    retired         BOOLEAN NOT NULL, -- another table has taken its name
    target          VARCHAR NOT NULL, -- where it was last found
    flags           JSON NOT NULL,    -- of the last audit, for `serve` to repeat
    settings        JSON NOT NULL,    -- in force: key, value, origin, field ids
    notices         VARCHAR[] NOT NULL,
    position        JSON NOT NULL,    -- the metadata file and snapshot that were reached
    pending_commits INTEGER NOT NULL, -- seen, but not read yet
    audited_at      TIMESTAMPTZ,      -- when an audit last caught up
    fresh_seconds   BIGINT            -- how long that holds; 0 once a server stops watching it
);

-- Facts. They do not depend on the watermark or the grace, and are only appended to.

CREATE TABLE store.commits (
    history_id       INTEGER NOT NULL,
    seq              INTEGER NOT NULL, -- parents come before their children
    snapshot_id      BIGINT NOT NULL,
    follows          BIGINT NOT NULL,  -- the snapshot before it on record, or -1
    sequence_number  BIGINT NOT NULL,
    arrived_at       TIMESTAMPTZ NOT NULL,
    operation        VARCHAR,
    summary          JSON NOT NULL,    -- less Iceberg's own counts
    after_unread     BOOLEAN NOT NULL,
    file_rows        BIGINT,
    arrived_rows     BIGINT NOT NULL,
    newest_time      TIMESTAMPTZ,
    newest_exact     BOOLEAN NOT NULL,
    counted_by       VARCHAR NOT NULL,
    doubt            VARCHAR,
    removed_rows     BIGINT NOT NULL,
    equality_deletes BIGINT NOT NULL,
    unaudited_rows   BIGINT NOT NULL,
    null_time_rows   BIGINT,
    future_rows      BIGINT,
    unmeasured_rows  BIGINT NOT NULL,
    buckets          USMALLINT[] NOT NULL, -- its lateness histogram
    bucket_rows      BIGINT[] NOT NULL
);

-- What a commit did to a partition. An amount is NULL where it was not measured.
CREATE TABLE store.changes (
    history_id     INTEGER NOT NULL,
    seq            INTEGER NOT NULL,
    window_start   TIMESTAMPTZ NOT NULL,
    window_end     TIMESTAMPTZ NOT NULL,
    spread         BOOLEAN NOT NULL, -- the window covers several partitions
    arrived_rows   BIGINT NOT NULL,
    arrived_amount DECIMAL(38, 12),
    removed_rows   BIGINT NOT NULL,
    removed_amount DECIMAL(38, 12)
);

-- Why the partitions in a span are not exact.
CREATE TABLE store.doubts (
    history_id INTEGER NOT NULL,
    seq        INTEGER NOT NULL,
    span_start TIMESTAMPTZ NOT NULL,
    span_end   TIMESTAMPTZ NOT NULL,
    reason     VARCHAR NOT NULL,
    if_final   BOOLEAN NOT NULL -- only those that were final before the commit
);

-- A commit's rows by the values of a --by column.
CREATE TABLE store.splits (
    history_id   INTEGER NOT NULL,
    seq          INTEGER NOT NULL,
    column_name  VARCHAR NOT NULL,
    value        VARCHAR,
    pooled       BOOLEAN NOT NULL,
    partial      BOOLEAN NOT NULL,
    arrived_rows BIGINT NOT NULL,
    window_ends  BIGINT[] NOT NULL, -- microseconds since the epoch
    window_rows  BIGINT[] NOT NULL,
    buckets      USMALLINT[] NOT NULL,
    bucket_rows  BIGINT[] NOT NULL
);

-- Rows that were late under the policy of their audit.
CREATE TABLE store.records (
    history_id    INTEGER NOT NULL,
    seq           INTEGER NOT NULL,
    window_start  TIMESTAMPTZ NOT NULL,
    window_end    TIMESTAMPTZ NOT NULL,
    event_time    TIMESTAMPTZ NOT NULL,
    record_key    VARCHAR NOT NULL,
    amount        DECIMAL(38, 12),
    file_path     VARCHAR NOT NULL,
    file_position BIGINT NOT NULL
);

-- Changes of a table property that holds a watermark.
CREATE TABLE store.readings (
    history_id  INTEGER NOT NULL,
    ordinal     INTEGER NOT NULL,
    key         VARCHAR NOT NULL,
    read_at     TIMESTAMPTZ NOT NULL,
    head        BIGINT NOT NULL,
    with_head   BOOLEAN NOT NULL,
    value       VARCHAR NOT NULL,
    blind_since TIMESTAMPTZ
);

CREATE TABLE store.rollbacks (
    history_id     INTEGER NOT NULL,
    rolled_back_at TIMESTAMPTZ NOT NULL,
    from_snapshot  BIGINT NOT NULL,
    to_snapshot    BIGINT NOT NULL
);

CREATE TABLE store.runs (
    history_id       INTEGER NOT NULL,
    started_at       TIMESTAMPTZ NOT NULL,
    duration_seconds DOUBLE NOT NULL,
    commits_read     BIGINT NOT NULL,
    files_read       BIGINT NOT NULL,
    requests         BIGINT NOT NULL,
    bytes_read       BIGINT NOT NULL,
    error            VARCHAR
);

-- Runs of failed audits.
CREATE TABLE store.failures (
    history_id INTEGER NOT NULL,
    started_at TIMESTAMPTZ NOT NULL,
    ended_at   TIMESTAMPTZ,
    error      VARCHAR NOT NULL -- the latest
);

-- Verdicts. They follow from the facts and the policy, and are rewritten when
-- either changes. A commit that was rolled back has none.

CREATE TABLE store.commit_verdicts (
    history_id          INTEGER NOT NULL,
    seq                 INTEGER NOT NULL,
    final_through       TIMESTAMPTZ, -- before the commit
    backfill            BOOLEAN NOT NULL,
    published_watermark TIMESTAMPTZ,
    watermark           TIMESTAMPTZ,
    doubt               VARCHAR,
    late_rows           BIGINT,
    late_amount         DECIMAL(38, 12),
    late_removed_rows   BIGINT,
    late_removed_amount DECIMAL(38, 12),
    late_records        BIGINT NOT NULL
);

CREATE TABLE store.partition_verdicts (
    history_id            INTEGER NOT NULL,
    window_start          TIMESTAMPTZ NOT NULL,
    window_end            TIMESTAMPTZ NOT NULL,
    finalized_at          TIMESTAMPTZ,
    arrived_rows          BIGINT NOT NULL,
    removed_rows          BIGINT NOT NULL,
    late_rows             BIGINT NOT NULL,
    late_amount           DECIMAL(38, 12),
    late_removed_rows     BIGINT NOT NULL,
    late_removed_amount   DECIMAL(38, 12),
    backfill_rows         BIGINT NOT NULL,
    backfill_removed_rows BIGINT NOT NULL,
    backfill_net_amount   DECIMAL(38, 12),
    last_changed_at       TIMESTAMPTZ, -- after it was final
    late_records          BIGINT NOT NULL,
    doubt                 VARCHAR
);

-- The final partitions that a rollback took rows from or made open again.
CREATE TABLE store.rollback_verdicts (
    history_id     INTEGER NOT NULL,
    rolled_back_at TIMESTAMPTZ NOT NULL,
    window_start   TIMESTAMPTZ NOT NULL,
    window_end     TIMESTAMPTZ NOT NULL,
    reopened       BOOLEAN NOT NULL,
    lost_rows      BIGINT NOT NULL,
    lost_amount    DECIMAL(38, 12),
    restored_rows  BIGINT NOT NULL
);

CREATE TABLE store.incidents (
    history_id   INTEGER NOT NULL,
    kind         VARCHAR NOT NULL,
    snapshot_id  BIGINT,
    window_start TIMESTAMPTZ,
    started_at   TIMESTAMPTZ NOT NULL,
    ended_at     TIMESTAMPTZ,
    detail       VARCHAR NOT NULL,
    quiet        BOOLEAN NOT NULL
);

CREATE TABLE store.table_verdicts (
    history_id          INTEGER NOT NULL,
    watermark           TIMESTAMPTZ,
    final_through       TIMESTAMPTZ,
    judge_again_at      TIMESTAMPTZ NOT NULL, -- when time alone will change a verdict
    commits             BIGINT NOT NULL,
    first_commit_at     TIMESTAMPTZ,
    last_commit_at      TIMESTAMPTZ,
    last_rows_at        TIMESTAMPTZ,
    arrived_rows        BIGINT NOT NULL,
    backfill_rows       BIGINT NOT NULL,
    late_rows           BIGINT,
    late_amount         DECIMAL(38, 12),
    late_removed_rows   BIGINT,
    late_removed_amount DECIMAL(38, 12),
    late_partitions     BIGINT,
    late_records        BIGINT NOT NULL,
    null_time_rows      BIGINT,
    future_rows         BIGINT,
    unaudited_rows      BIGINT NOT NULL,
    unmeasured_rows     BIGINT NOT NULL,
    p50_seconds         DOUBLE,
    p95_seconds         DOUBLE,
    p99_seconds         DOUBLE,
    doubt               VARCHAR,
    recent_doubt        VARCHAR, -- from the last hour of its commits
    hints               VARCHAR[] NOT NULL
);

-- The buckets of lateness; facts.Bucket numbers them the same way.
CREATE TABLE store.buckets AS
WITH runs (first, until, width) AS (
    VALUES (0, 60, 1), (60, 120, 2), (120, 300, 4), (300, 600, 10), (600, 900, 20), (900, 1800, 30),
        (1800, 3600, 60), (3600, 7200, 120), (7200, 10800, 240), (10800, 21600, 360),
        (21600, 43200, 720), (43200, 86400, 1440)
    UNION ALL
    SELECT 86400::BIGINT << n, 86400::BIGINT << (n + 1), 2880::BIGINT << n FROM range(23) AS doublings (n)
),
edges AS (SELECT unnest(range(first, until, width)) AS lower_seconds, width FROM runs)
SELECT
    (row_number() OVER (ORDER BY lower_seconds) - 1)::USMALLINT AS bucket,
    lower_seconds,
    lower_seconds + width AS upper_seconds
FROM edges
ORDER BY bucket;
