SELECT view_name FROM duckdb_views() WHERE database_name = 'tidemark' AND schema_name = 'main' AND NOT internal ORDER BY 1;
