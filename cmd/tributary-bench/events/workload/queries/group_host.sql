SELECT split_part(referrer, '/', 3), count(*), avg(length(referrer)) FROM events WHERE referrer IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 20;
