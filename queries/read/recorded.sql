-- From the oldest commit on record to the newest.
SELECT min(first_commit_at) AS start, max(last_commit_at) AS "end" FROM store.table_verdicts;
