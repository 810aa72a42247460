-- What each rollback did to final partitions, for its incident.
SELECT
    rolled_back_at AS "at",
    concat_ws(
        ' ',
        'Final partitions that reopened: ' || store.first_few(list(store.utc(window_start) ORDER BY window_start) FILTER (reopened)) || '.',
        'Final partitions that changed: ' || store.first_few(
            list(format('{} ({:+} rows)', store.utc(window_start), restored_rows - lost_rows) ORDER BY window_start) FILTER (lost_rows + restored_rows > 0)
        ) || '.'
    ) AS detail
FROM store.rollback_verdicts
WHERE history_id = $id
GROUP BY rolled_back_at;
