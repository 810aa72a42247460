-- Which tables need attention?
SELECT table_name, owner, state, state_reason
FROM tables
WHERE state NOT IN ('healthy', 'quiet')
ORDER BY state, table_name
