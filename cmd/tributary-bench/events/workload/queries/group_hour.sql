SELECT date_trunc('hour', seen) AS hour, count(*), count(*) FILTER (WHERE kind = 'error') FROM events GROUP BY 1 ORDER BY 1;
