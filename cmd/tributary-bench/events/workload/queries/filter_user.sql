SELECT id, seen, url FROM events WHERE user_id % 100003 = 7 ORDER BY id;
