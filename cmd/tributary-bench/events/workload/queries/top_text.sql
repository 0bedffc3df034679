SELECT title, url FROM events ORDER BY title, id LIMIT 20 OFFSET 1000;
