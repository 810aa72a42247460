UPDATE store.alert_messages
SET attempts = attempts + 1, next_try_at = $next_try_at, delivered_at = $delivered_at, error = nullif($error, '')
WHERE message_id = $id;
