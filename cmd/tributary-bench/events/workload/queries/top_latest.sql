SELECT * FROM events WHERE kind = 'search' ORDER BY at DESC, id LIMIT 20;
