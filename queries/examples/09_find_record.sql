-- Did the record with this key come late?
SELECT table_name, record_key, event_time, arrived_at, snapshot_id, file_path
FROM late_records
WHERE (record_key ->> 'id') LIKE '12%'
ORDER BY arrived_at DESC
LIMIT 50
