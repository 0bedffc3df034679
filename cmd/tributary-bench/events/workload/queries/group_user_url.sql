SELECT user_id, url, count(*) FROM events GROUP BY user_id, url ORDER BY 3 DESC, 1, 2 LIMIT 10;
