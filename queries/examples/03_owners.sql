-- Whose tables have the most late rows?
SELECT owner, count(*) AS tables, sum(late_rows) AS late_rows, bool_and(exact) AS exact
FROM tables
GROUP BY owner
ORDER BY late_rows DESC
