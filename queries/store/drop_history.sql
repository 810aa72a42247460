-- For a history that has no facts.
DELETE FROM store.histories WHERE history_id = $id;
DELETE FROM store.runs WHERE history_id = $id;
DELETE FROM store.failures WHERE history_id = $id;
