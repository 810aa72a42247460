SELECT
    window_start, window_end, finalized_at, arrived_rows, removed_rows, late_rows, late_amount::VARCHAR, late_removed_rows, late_removed_amount::VARCHAR,
    backfill_rows, backfill_removed_rows, backfill_net_amount::VARCHAR, last_changed_at, late_records, coalesce(doubt, ''),
    coalesce(late_data.crossed_by, 0), late_data.crossed_at, late_data.last_late_at, coalesce(late_data.rows_by_then, 0)
FROM store.partition_verdicts
WHERE history_id = $id
ORDER BY window_start;
