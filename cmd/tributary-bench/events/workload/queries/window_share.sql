SELECT count(*) FROM (SELECT duration, avg(duration) OVER (PARTITION BY session_id) AS mean FROM events) shares WHERE duration > 2 * mean;
