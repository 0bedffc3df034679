CREATE TABLE entry (id serial PRIMARY KEY, k int NOT NULL, body text NOT NULL, note text NOT NULL);
INSERT INTO entry (k, body, note)
    SELECT 1 + ('x' || left(md5(i::text), 7))::bit(28)::int % :rows,
        md5(i || 'a') || md5(i || 'b') || md5(i || 'c') || md5(i || 'd'), md5(i || 'e') || md5(i || 'f')
    FROM generate_series(1, :rows) i;
CREATE INDEX ON entry (k);
