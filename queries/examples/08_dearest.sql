-- Which late records were worth the most?
SELECT table_name, record_key, amount, event_time, arrived_at
FROM late_records
WHERE amount IS NOT NULL
ORDER BY abs(amount) DESC
LIMIT 50
