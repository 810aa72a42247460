-- The three lists have an item for each audit. One that has not caught up has a negative $as_of.
UPDATE store.histories AS h
SET audited_at = greatest(h.audited_at, r.as_of), fresh_seconds = r.fresh_seconds
FROM (
    SELECT id, make_timestamptz(max(as_of) FILTER (as_of >= 0)) AS as_of, arg_max(fresh_seconds, as_of) AS fresh_seconds
    FROM (SELECT unnest($ids::INTEGER[]) AS id, unnest($as_of::BIGINT[]) AS as_of, unnest($fresh_seconds::BIGINT[]) AS fresh_seconds)
    GROUP BY id
) AS r
WHERE h.history_id = r.id;
