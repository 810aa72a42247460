INSERT INTO store.alert_messages
SELECT $id, coalesce(max(ordinal), 0) + 1, $receiver, $event, $now, 0, $now, NULL, NULL FROM store.alert_messages;

UPDATE store.alert_events SET message_id = $id WHERE message_id IS NULL AND receiver = $receiver AND event = $event;
