SELECT setting, coalesce(value, '') AS value, origin FROM table_settings WHERE table_name = $name;
