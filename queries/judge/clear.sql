-- Before a table is summed anew: logs what its verdicts vouched for, and drops them.
INSERT INTO store.changelog
SELECT position, false, * EXCLUDE (position, first_at, first_position) FROM store.final_changes WHERE history_id = $id AND position > 0 AND first_at IS NULL;

DELETE FROM store.commit_verdicts WHERE history_id = $id;
DELETE FROM store.partition_verdicts WHERE history_id = $id;
DELETE FROM store.hours WHERE history_id = $id;
