-- The late records of a table's partitions that start in [$from, $until), latest first.
SELECT record_key AS key, event_time, arrived_at, window_start, amount::VARCHAR AS amount, snapshot_id, file_path, file_position
FROM late_records
WHERE table_name = $name AND window_start >= $from AND window_start < $until
ORDER BY arrived_at DESC, event_time, file_path, file_position
LIMIT $limit OFFSET $offset;
