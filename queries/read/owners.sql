SELECT DISTINCT store.setting(settings, 'owner') AS owner FROM store.histories WHERE owner <> '' ORDER BY owner;
