SELECT session_id, kind, count(*), max(seen), avg(duration) FROM events GROUP BY session_id, kind ORDER BY 3 DESC, 1, 2 LIMIT 10;
