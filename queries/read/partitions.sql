-- Of each table's partitions that overlap [$from, $until), the latest or, if
-- $most_changed, those that changed most after they were final.
SELECT
    table_name AS "table", window_start, window_end, finalized_at, arrived_rows, removed_rows, late_rows, late_removed_rows,
    late_amount::VARCHAR AS late_amount, late_removed_amount::VARCHAR AS late_removed_amount, late_net_amount::VARCHAR AS late_net_amount,
    late_records, backfill_rows, backfill_removed_rows, last_changed_at, completeness, coalesce(inexact_reason, '') AS inexact_reason
FROM partitions
WHERE list_contains($names::VARCHAR[], table_name) AND window_end > $from AND window_start < $until
    AND (NOT $most_changed OR late_rows + late_removed_rows > 0)
QUALIFY row_number() OVER (PARTITION BY table_name ORDER BY if($most_changed, late_rows + late_removed_rows, 0) DESC, window_start DESC) <= $limit
ORDER BY if($most_changed, late_rows + late_removed_rows, 0) DESC, window_start DESC;
