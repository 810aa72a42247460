-- Runs only for a table that has the objective final-within. Rows from when it last had are not read.
DELETE FROM store.overdue WHERE history_id = $id AND window_end NOT IN (FROM staged_overdue);

INSERT INTO store.overdue SELECT $id, window_end FROM staged_overdue WHERE window_end NOT IN (SELECT window_end FROM store.overdue WHERE history_id = $id);

DELETE FROM staged_overdue;
