CREATE FUNCTION tens(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS $$BEGIN RETURN n / 10; END$$;
----
CREATE FUNCTION

CREATE TABLE reading (n int) PARTITION BY LIST (tens(n));
----
CREATE TABLE

CREATE TABLE reading_0 PARTITION OF reading FOR VALUES IN (0);
----
CREATE TABLE

CREATE TABLE reading_rest PARTITION OF reading DEFAULT;
----
CREATE TABLE

INSERT INTO reading VALUES (1), (5), (25), (NULL);
----
INSERT 0 4

UPDATE reading SET n = 31 WHERE n = 5;
----
UPDATE 1

SELECT tableoid::regclass, n FROM reading ORDER BY n;
----
tableoid:regclass|n:int4
reading_0|1
reading_rest|25
reading_rest|31
reading_rest|NULL

SELECT n FROM reading WHERE tens(n) = 3;
----
n:int4
31

INSERT INTO reading_0 VALUES (10);
----
ERROR 23514: new row for relation "reading_0" violates partition constraint

CREATE TABLE reading_2 PARTITION OF reading FOR VALUES IN (2);
----
ERROR 23514: updated partition constraint for default partition "reading_rest" would be violated by some row

CREATE TABLE reading_4 AS SELECT 50 AS n;
----
SELECT 1

ALTER TABLE reading ATTACH PARTITION reading_4 FOR VALUES IN (4);
----
ERROR 23514: partition constraint of relation "reading_4" is violated by some row

ALTER TABLE reading ATTACH PARTITION reading_4 FOR VALUES IN (5);
----
ALTER TABLE

DROP FUNCTION tens;
----
ERROR 2BP01: cannot drop function tens(integer) because other objects depend on it

CREATE TABLE tagged (tags text[], ids int[]) PARTITION BY HASH (tags, ids);
----
CREATE TABLE

CREATE TABLE tagged_0 PARTITION OF tagged FOR VALUES WITH (MODULUS 3, REMAINDER 0);
----
CREATE TABLE

CREATE TABLE tagged_1 PARTITION OF tagged FOR VALUES WITH (MODULUS 3, REMAINDER 1);
----
CREATE TABLE

CREATE TABLE tagged_2 PARTITION OF tagged FOR VALUES WITH (MODULUS 3, REMAINDER 2);
----
CREATE TABLE

INSERT INTO tagged SELECT ARRAY[g::text, NULL], array_fill(g, ARRAY[g % 3]) FROM generate_series(1, 9) g;
----
INSERT 0 9

SELECT tableoid::regclass, * FROM tagged ORDER BY tags;
----
tableoid:regclass|tags:_text|ids:_int4
tagged_2|{1,NULL}|{1}
tagged_0|{2,NULL}|{2,2}
tagged_1|{3,NULL}|{}
tagged_0|{4,NULL}|{4}
tagged_0|{5,NULL}|{5,5}
tagged_2|{6,NULL}|{}
tagged_2|{7,NULL}|{7}
tagged_1|{8,NULL}|{8,8}
tagged_2|{9,NULL}|{}

SELECT count(*) FROM tagged WHERE tags = '{5,NULL}' AND ids = '{5,5}';
----
count:int8
1
