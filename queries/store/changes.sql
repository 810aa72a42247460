SELECT seq, window_start AS start, window_end AS "end", arrived_rows, removed_rows, arrived_amount::VARCHAR AS arrived_amount
FROM store.changes
WHERE history_id = $id AND NOT spread;
