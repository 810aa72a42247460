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
