SELECT max(total), count(*) FROM (SELECT sum(duration) OVER (PARTITION BY country ORDER BY id) AS total FROM events) running;
