SELECT user_id, count(*), sum(duration) FROM events GROUP BY user_id ORDER BY 2 DESC, 1 LIMIT 10;
