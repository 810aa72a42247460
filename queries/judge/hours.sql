CREATE OR REPLACE TEMP TABLE fresh AS FROM store.summed_hours WHERE history_id = $id;

DELETE FROM store.hours
WHERE history_id = $id AND arrived_at IN (SELECT arrived_at FROM (FROM store.hours WHERE history_id = $id EXCEPT FROM fresh));

INSERT INTO store.hours
FROM fresh ANTI JOIN (SELECT arrived_at FROM store.hours WHERE history_id = $id) AS kept USING (arrived_at)
ORDER BY arrived_at;
