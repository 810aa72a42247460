UPDATE store.failures SET error = $error WHERE history_id = $id AND ended_at IS NULL AND error <> $error;

INSERT INTO store.failures
SELECT $id, $started_at, NULL, $error
WHERE NOT EXISTS (FROM store.failures WHERE history_id = $id AND ended_at IS NULL);
