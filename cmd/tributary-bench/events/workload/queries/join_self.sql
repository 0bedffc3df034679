SELECT a.device, count(*) FROM events a JOIN events b ON b.id = a.id + 1 AND b.kind = a.kind GROUP BY 1 ORDER BY 1;
