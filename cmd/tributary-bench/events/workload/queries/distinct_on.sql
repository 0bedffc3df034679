SELECT count(*), sum(duration) FROM (SELECT DISTINCT ON (user_id) duration FROM events ORDER BY user_id, seen DESC, id) latest;
