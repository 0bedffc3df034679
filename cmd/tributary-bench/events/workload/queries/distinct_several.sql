SELECT count(DISTINCT user_id), count(DISTINCT session_id), count(DISTINCT url), count(DISTINCT phrase) FROM events;
