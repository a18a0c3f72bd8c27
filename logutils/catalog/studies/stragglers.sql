-- Nodes that hold up their runs again and again
--
-- A node that does so for several users and applications is at fault, rather than the program.
-- least=N: how often it must have straggled (2).
WITH slow AS (
    SELECT subject AS host, count(*) AS straggled, count(DISTINCT user) AS users,
           count(DISTINCT application) AS applications, sum(share * core_hours) AS core_hours_lost,
           max(day) AS last_day
    FROM findings CROSS JOIN main.runs ON id = run WHERE rule = 'slow-node'
    GROUP BY subject HAVING count(*) >= coalesce(:least, 2)
),
used AS (
    SELECT host, count(*) AS runs FROM hosts
    WHERE +host IN (SELECT host FROM slow) AND (SELECT hosts FROM main.runs WHERE id = run) > 1
    GROUP BY host
)
SELECT host, straggled, runs AS multi_node_runs, 100.0 * straggled / runs AS percent,
       users, applications, core_hours_lost, last_day
FROM slow LEFT JOIN used USING (host) ORDER BY straggled DESC, host
