UPDATE store.histories SET audited_at = if($caught_up, greatest(audited_at, $as_of), audited_at), fresh_seconds = $fresh_seconds
WHERE history_id = $id;

UPDATE store.failures SET ended_at = greatest(started_at, $started_at) WHERE history_id = $id AND ended_at IS NULL;
