-- The share of the scheduler's jobs and core-hours that left a log
--
-- It needs --accounting.
SELECT count(*) AS jobs, count(job) AS logged_jobs,
       100.0 * count(job) / count(*) AS percent_of_jobs,
       total(core_hours) AS core_hours,
       total(core_hours * (job NOT NULL)) AS logged_core_hours,
       100 * total(core_hours * (job NOT NULL)) / sum(core_hours) AS percent_of_core_hours
FROM accounting
