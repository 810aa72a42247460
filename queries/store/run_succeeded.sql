UPDATE store.histories SET audited_at = greatest(audited_at, $as_of) WHERE history_id = $id AND $caught_up;

UPDATE store.failures SET ended_at = greatest(started_at, $started_at) WHERE history_id = $id AND ended_at IS NULL;
