SELECT url, count(*) FROM events GROUP BY url ORDER BY 2 DESC, 1 LIMIT 10;
