SELECT * FROM tables WHERE $name = '' OR table_name = $name ORDER BY table_name;
