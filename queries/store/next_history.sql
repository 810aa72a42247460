SELECT coalesce(max(history_id), 0) + 1 FROM store.histories;
