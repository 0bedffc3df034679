SELECT sum(place) FROM (SELECT rank() OVER (PARTITION BY device ORDER BY duration DESC) AS place FROM events) ranked;
