-- The users that move most data
--
-- top=N: how many rows (50); -1 for all.
SELECT user, count(*) AS runs,
       sum(bytes_read / 1e9) AS gb_read, sum(bytes_written / 1e9) AS gb_written,
       sum(core_hours * io_share) AS core_hours_in_io,
       100 * sum(core_hours * io_share) / sum(core_hours) AS io_percent
FROM runs WHERE bytes_read NOT NULL
GROUP BY user ORDER BY gb_read + gb_written DESC, user LIMIT coalesce(:top, 50)
