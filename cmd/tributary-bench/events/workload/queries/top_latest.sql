SELECT * FROM events WHERE kind = 'search' ORDER BY seen DESC, id LIMIT 20;
