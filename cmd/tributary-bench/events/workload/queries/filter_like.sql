SELECT count(*) FROM events WHERE url LIKE '%dunba%' AND title NOT LIKE '%kel %';
