SELECT country, count(*), count(DISTINCT user_id), count(DISTINCT session_id) FROM events GROUP BY country ORDER BY 3 DESC, 1 LIMIT 10;
