UPDATE store.histories SET fresh_seconds = 0 WHERE target = $target;

UPDATE store.failures SET ended_at = greatest(started_at, $now)
WHERE ended_at IS NULL AND history_id IN (SELECT history_id FROM store.histories WHERE target = $target);
