SELECT history_id, key, state, since, told::VARCHAR AS told FROM store.alert_ledger;
