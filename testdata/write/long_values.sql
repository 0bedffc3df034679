-- Values that are stored out of line must follow their rows through every kind of write.
CREATE TABLE documents (id int PRIMARY KEY, hits int DEFAULT 0, body text, meta jsonb);
----
CREATE TABLE

INSERT INTO documents SELECT n, 0, CASE WHEN n % 5 > 0 THEN repeat(md5(n::text), n * n) END, jsonb_build_object('pad', repeat('p', n * 400), 'n', n)
FROM generate_series(1, 60) n;
----
INSERT 0 60

CREATE VIEW digest AS SELECT count(*), count(body) AS bodies, sum(hits) AS hits, sum(length(body)) AS length,
	md5(string_agg(md5(concat(id, body, meta)), '' ORDER BY id)) FROM documents;
----
CREATE VIEW

TABLE digest;
----
count:int8|bodies:int8|hits:int8|length:int8|md5:text
60|48|0|1841920|c948310ee86ad27e57004de4f7aa0ede

-- The long values stay as they are.
UPDATE documents SET hits = hits + id;
----
UPDATE 60

UPDATE documents SET hits = hits + 1 WHERE id = 59 RETURNING length(body), meta->'n';
----
length:int4|?column?:jsonb
111392|59

TABLE digest;
----
count:int8|bodies:int8|hits:int8|length:int8|md5:text
60|48|1831|1841920|c948310ee86ad27e57004de4f7aa0ede

VACUUM documents;
----
VACUUM

TABLE digest;
----
count:int8|bodies:int8|hits:int8|length:int8|md5:text
60|48|1831|1841920|c948310ee86ad27e57004de4f7aa0ede

-- They grow, shrink, trade places with NULL, and change without changing length.
UPDATE documents SET body = CASE id % 4 WHEN 0 THEN repeat('y', 20000) WHEN 1 THEN left(body, 4) WHEN 2 THEN NULL ELSE reverse(body) END WHERE id > 20;
----
UPDATE 40

UPDATE documents SET hits = 0 WHERE id % 3 = 0;
----
UPDATE 20

TABLE digest;
----
count:int8|bodies:int8|hits:int8|length:int8|md5:text
60|42|1201|712032|61efbbce615d5358cc64639d1720316d

VACUUM documents;
----
VACUUM

TABLE digest;
----
count:int8|bodies:int8|hits:int8|length:int8|md5:text
60|42|1201|712032|61efbbce615d5358cc64639d1720316d

BEGIN;
----
BEGIN

UPDATE documents SET hits = -1;
----
UPDATE 60

SAVEPOINT before;
----
SAVEPOINT

UPDATE documents SET body = body || 'z';
----
UPDATE 60

ROLLBACK TO before;
----
ROLLBACK

DELETE FROM documents WHERE id % 7 = 0;
----
DELETE 8

INSERT INTO documents VALUES (59, 5, repeat('n', 50000)) ON CONFLICT (id) DO UPDATE SET hits = excluded.hits;
----
INSERT 0 1

COMMIT;
----
COMMIT

TABLE digest;
----
count:int8|bodies:int8|hits:int8|length:int8|md5:text
52|36|-46|664184|0a15409529f899fb3042350f5a3fa0ef

-- An index reads them, whether or not an update has left them out of its record.
CREATE INDEX ON documents (md5(body));
----
CREATE INDEX

UPDATE documents SET hits = 2 WHERE id < 40;
----
UPDATE 34

SELECT id, hits FROM documents WHERE md5(body) = md5(repeat('y', 20000)) ORDER BY id;
----
id:int4|hits:int4
24|2
32|2
36|2
40|-1
44|-1
48|-1
52|-1
60|-1

-- A column that was added later is in neither the record nor the page.
ALTER TABLE documents ADD note text DEFAULT repeat('d', 9000);
----
ALTER TABLE

SELECT count(*) FROM documents WHERE note = repeat('d', 9000);
----
count:int8
52

UPDATE documents SET hits = 3 WHERE id > 30;
----
UPDATE 26

VACUUM documents;
----
VACUUM

UPDATE documents SET hits = 4 WHERE id > 50;
----
UPDATE 9

SELECT count(*) FROM documents WHERE note = repeat('d', 9000);
----
count:int8
52

ALTER TABLE documents ALTER note TYPE bytea USING note::bytea, ALTER note DROP DEFAULT;
----
ALTER TABLE

SELECT sum(length(note)) FROM documents;
----
sum:int8
468000

TABLE digest;
----
count:int8|bodies:int8|hits:int8|length:int8|md5:text
52|36|139|664184|0a15409529f899fb3042350f5a3fa0ef

-- A cursor goes on seeing the values of its snapshot.
BEGIN;
----
BEGIN

DECLARE bodies CURSOR FOR SELECT md5(body) FROM documents WHERE id IN (19, 59) ORDER BY id;
----
DECLARE CURSOR

-- session: other
UPDATE documents SET body = 'short';
----
UPDATE 52

-- session: other
VACUUM documents;
----
VACUUM

FETCH ALL FROM bodies;
----
md5:text
47a51872d6e445b3bc52b52566e536b0
942b072c2b909477ac60dc550f38ef42

COMMIT;
----
COMMIT

TABLE digest;
----
count:int8|bodies:int8|hits:int8|length:int8|md5:text
52|52|139|260|9c3e3d2d5ee5c1fa38861e6b78915dbe
