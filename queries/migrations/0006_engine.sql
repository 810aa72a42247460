-- Which engine scanned in an audit. NULL is the embedded one.
ALTER TABLE store.runs ADD COLUMN trino_query_ids VARCHAR[];

-- Trino does not tell where in its file a row lies.
ALTER TABLE store.records ALTER file_position DROP NOT NULL;
