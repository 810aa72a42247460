-- The late records of a partition, latest first.
SELECT record_key AS key, event_time, arrived_at, amount::VARCHAR AS amount, snapshot_id, file_path, file_position
FROM late_records
WHERE table_name = $name AND window_start = $start
ORDER BY arrived_at DESC, event_time, file_path, file_position, record_key
LIMIT $limit OFFSET $offset;
