UPDATE store.format SET version = $version, views = $views;
