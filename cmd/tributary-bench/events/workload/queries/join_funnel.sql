SELECT count(DISTINCT a.session_id) FROM events a JOIN events b ON b.session_id = a.session_id AND b.seen > a.seen
WHERE a.kind = 'cart' AND b.kind = 'purchase';
