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
