COPY (FROM query_table($view::VARCHAR)) TO $path (FORMAT parquet, COMPRESSION zstd);
