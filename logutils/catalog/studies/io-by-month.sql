-- I/O by the month in which a run started
SELECT substr(day, 1, 7) AS month, count(*) AS runs,
       sum(bytes_read / 1e9) AS gb_read, sum(bytes_written / 1e9) AS gb_written,
       sum(core_hours * io_share) AS core_hours_in_io,
       100 * sum(core_hours * io_share) / sum(core_hours) AS io_percent
FROM runs WHERE bytes_read NOT NULL
GROUP BY month ORDER BY month
