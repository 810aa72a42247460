-- The receivers whose waiting events have had no company since $quiet_since, or have waited since $waiting_since.
SELECT receiver, event
FROM store.alert_events
WHERE message_id IS NULL
GROUP BY receiver, event
QUALIFY max(max(noticed_at)) OVER (PARTITION BY receiver) <= $quiet_since OR min(min(noticed_at)) OVER (PARTITION BY receiver) <= $waiting_since
ORDER BY receiver, min(rowid);
