SELECT url, id FROM events ORDER BY url, id OFFSET (SELECT count(*) - 10 FROM events);
