SELECT table_name AS "table", * EXCLUDE (table_name, missed_now)
FROM store.objectives($id, $from, $until)
ORDER BY table_name, list_position(['max-late-share', 'max-late-amount', 'max-lag', 'final-within'], objective);
