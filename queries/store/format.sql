SELECT version, views FROM store.format;
