SELECT coalesce(sums, '') FROM store.table_verdicts WHERE history_id = $id;
