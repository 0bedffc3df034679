SELECT duration, id FROM events ORDER BY duration DESC, load_time, id OFFSET (SELECT count(*) - 10 FROM events);
