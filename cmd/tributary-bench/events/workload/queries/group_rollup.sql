SELECT country, device, kind, count(*), sum(duration) FROM events GROUP BY ROLLUP (country, device, kind) ORDER BY 4 DESC, 1, 2, 3 LIMIT 50;
