INSERT INTO store.changelog
SELECT (SELECT coalesce(max(position), 0) + 1 FROM store.changelog), false, found.*
FROM (FROM store.final_changes WHERE history_id = $id) AS found
ANTI JOIN (FROM store.changelog WHERE history_id = $id AND NOT abandoned) AS logged USING (cause, event, window_start, window_end);
