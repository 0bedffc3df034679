SELECT kind, count(*) FROM (SELECT kind, row_number() OVER (PARTITION BY user_id ORDER BY seen, id) AS n FROM events) numbered
WHERE n <= 3 GROUP BY kind ORDER BY kind;
