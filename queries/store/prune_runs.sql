-- Audits that found nothing new would soon outnumber all other rows.
DELETE FROM store.runs WHERE commits_read = 0 AND started_at < $before;
