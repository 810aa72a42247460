-- A table's partitions that start in [$from, $until): the latest or, if
-- $most_changed, those that changed most after they were final.
SELECT
    window_start, window_end, finalized_at, arrived_rows, late_rows, late_removed_rows,
    late_net_amount::VARCHAR AS late_net_amount, late_records, backfill_rows, last_changed_at,
    completeness, coalesce(inexact_reason, '') AS inexact_reason
FROM partitions
WHERE table_name = $name AND window_start >= $from AND window_start < $until
    AND (NOT $most_changed OR late_rows + late_removed_rows > 0)
ORDER BY if($most_changed, late_rows + late_removed_rows, 0) DESC, window_start DESC
LIMIT $limit;
