DELETE FROM store.histories WHERE history_id = $id;

INSERT INTO store.histories
VALUES ($id, $identity, $branch, $name, false, $target, $flags, $choices, from_json($notices, '["VARCHAR"]'), $position, $pending, $audited_at, $fresh_seconds);
