SELECT count(*) FROM (SELECT at, lag(at) OVER (PARTITION BY user_id ORDER BY at, id) AS before FROM events) visits
WHERE at > before + interval '30 minutes';
