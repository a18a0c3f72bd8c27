-- A feature vector for each job, for clustering applications
--
-- Shares are from 0 to 1, and rates are for one process. They are means over the job's runs,
-- weighted by core-hours, and are missing unless every run has them.
WITH weighted AS (
    SELECT job, ranks, max(core_hours, 1e-12) AS w, compute_share, mpi_share, io_share,
           collective_share, load_balance, mpi_calls / process_seconds AS calls,
           mpi_bytes_sent / process_seconds AS sent, bytes_read / process_seconds AS read,
           bytes_written / process_seconds AS written, instructions_per_cycle AS ipc, max_rss AS rss
    FROM runs LEFT JOIN main.hardware ON hardware.run = id LEFT JOIN main.process ON process.run = id
)
SELECT jobs.id AS job, job_id, jobs.user, jobs.application, jobs.core_hours, max(ranks) AS ranks,
       CASE count(compute_share) WHEN count(*) THEN sum(w * compute_share) / sum(w) END
           AS compute_share,
       CASE count(mpi_share) WHEN count(*) THEN sum(w * mpi_share) / sum(w) END AS mpi_share,
       CASE count(io_share) WHEN count(*) THEN sum(w * io_share) / sum(w) END AS io_share,
       CASE count(collective_share) WHEN count(*) THEN sum(w * collective_share) / sum(w) END
           AS collective_share,
       CASE count(load_balance) WHEN count(*) THEN sum(w * load_balance) / sum(w) END
           AS load_balance,
       CASE count(calls) WHEN count(*) THEN sum(w * calls) / sum(w) END AS mpi_call_rate,
       CASE count(sent) WHEN count(*) THEN sum(w * sent) / sum(w) END AS mpi_byte_rate,
       CASE count(read) WHEN count(*) THEN sum(w * read) / sum(w) END AS read_rate,
       CASE count(written) WHEN count(*) THEN sum(w * written) / sum(w) END AS write_rate,
       CASE count(ipc) WHEN count(*) THEN sum(w * ipc) / sum(w) END AS instructions_per_cycle,
       max(rss) AS max_rss
FROM main.jobs CROSS JOIN weighted ON job = jobs.id
GROUP BY jobs.id ORDER BY jobs.id
