\set k random(1, :rows)
\set n random(1, 1000000000)
INSERT INTO entry (k, body, note) VALUES (:k, repeat(md5(:n::text), 4), repeat(md5(:n::text), 2));
