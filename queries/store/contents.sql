-- Tells an audit database from an empty file and from somebody else's database.
SELECT count(*) AS tables, count(*) FILTER (schema_name = 'store' AND table_name = 'format') > 0 AS ours
FROM duckdb_tables()
WHERE database_name = current_database();
