SELECT kind, coalesce(snapshot_id, -1) AS snapshot_id, window_start, started_at, ended_at, detail, quiet FROM store.incidents WHERE history_id = $id;
