SELECT count(*) FROM events WHERE referrer IN (SELECT url FROM events WHERE kind = 'click');
