SELECT phrase, min(url), count(*) FROM events WHERE phrase IS NOT NULL GROUP BY phrase ORDER BY 3 DESC, 1 LIMIT 10;
