-- The files that ingest could not take, and why
SELECT path, user, reason FROM bad_logs ORDER BY path
