SELECT * FROM events ORDER BY duration DESC, id LIMIT 20;
