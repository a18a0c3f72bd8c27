-- Who loaded a file system between --since and --until
--
-- A log has the times of a run's first and last transfer on each file system. Its bytes are taken
-- to be spread evenly between them, so where that reaches beyond the period they are `estimated`.
-- mount=PATH: the file system's mount point (all). top=N: how many rows (50); -1 for all.
WITH spans AS (
    SELECT run, mount, bytes_read, bytes_written, calls,
           coalesce(first_time, (SELECT start_time FROM main.runs WHERE id = run)) AS first,
           coalesce(last_time, (SELECT end_time FROM main.runs WHERE id = run)) AS last
    FROM file_systems WHERE lowest AND (:mount IS NULL OR rtrim(mount, '/') = rtrim(:mount, '/'))
),
parts AS (
    SELECT *, CASE WHEN coalesce(:since, :until) IS NULL THEN 1 ELSE
              coalesce((min(last, coalesce(:until, last)) - max(first, coalesce(:since, first)))
                       / (last - first), 1) END AS part
    FROM spans WHERE (:since IS NULL OR last >= :since) AND (:until IS NULL OR first < :until)
),
loads AS (
    SELECT run, mount, total(part * bytes_read) / 1e9 AS gb_read,
           total(part * bytes_written) / 1e9 AS gb_written, total(part * calls) AS calls,
           min(part) < 1 AS estimated
    FROM parts GROUP BY run, mount
    ORDER BY gb_read + gb_written DESC, run LIMIT coalesce(:top, 50)
)
SELECT mount, user, application, job_id, gb_read, gb_written, calls, loads.estimated, log
FROM loads CROSS JOIN main.runs ON id = run ORDER BY gb_read + gb_written DESC, run
