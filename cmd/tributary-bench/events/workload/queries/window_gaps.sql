SELECT count(*) FROM (SELECT seen, lag(seen) OVER (PARTITION BY user_id ORDER BY seen, id) AS previous FROM events) visits
WHERE seen > previous + interval '30 minutes';
