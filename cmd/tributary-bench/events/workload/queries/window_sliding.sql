SELECT max(mean), min(worst) FROM (
    SELECT avg(load_time) OVER recent AS mean, max(duration) OVER recent AS worst FROM events WINDOW recent AS (ORDER BY id ROWS 99 PRECEDING)) sliding;
