-- A table that was dropped keeps its history, under a name that is out of the way.
UPDATE store.histories SET retired = true, table_name = $name WHERE history_id = $id;

UPDATE store.failures SET ended_at = $now WHERE history_id = $id AND ended_at IS NULL;

UPDATE store.incidents SET ended_at = greatest(started_at, $now) WHERE history_id = $id AND ended_at IS NULL;
