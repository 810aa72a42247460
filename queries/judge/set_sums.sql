UPDATE store.table_verdicts SET sums = $sums WHERE history_id = $id;
