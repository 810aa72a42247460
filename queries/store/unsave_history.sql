DELETE FROM store.histories WHERE history_id = $id;
