CREATE TABLE bad (a int, b int) PARTITION BY LIST (a, b);
----
ERROR 42P17: cannot use "list" partition strategy with more than one column

CREATE TABLE bad (a int) PARTITION BY LIST (z);
----
ERROR 42703: column "z" named in partition key does not exist

CREATE TABLE l (k text, n int8) PARTITION BY LIST (k);
----
CREATE TABLE

CREATE TABLE l_ab PARTITION OF l FOR VALUES IN ('a', 'b', 'a');
----
CREATE TABLE

CREATE TABLE l_null PARTITION OF l FOR VALUES IN (NULL, '');
----
CREATE TABLE

CREATE TABLE bad PARTITION OF l FOR VALUES IN ('z', NULL);
----
ERROR 42P17: partition "bad" would overlap partition "l_null"

-- The default is itself divided, by hash, with unequal moduli.
CREATE TABLE h PARTITION OF l DEFAULT PARTITION BY HASH (n);
----
CREATE TABLE

CREATE TABLE h0 PARTITION OF h FOR VALUES WITH (MODULUS 2, REMAINDER 0);
----
CREATE TABLE

CREATE TABLE h1 PARTITION OF h FOR VALUES WITH (MODULUS 4, REMAINDER 1);
----
CREATE TABLE

CREATE TABLE bad PARTITION OF h FOR VALUES WITH (MODULUS 3, REMAINDER 0);
----
ERROR 42P17: every hash partition modulus must be a factor of the next larger modulus

CREATE TABLE bad PARTITION OF h FOR VALUES WITH (MODULUS 8, REMAINDER 6);
----
ERROR 42P17: partition "bad" would overlap partition "h0"

CREATE TABLE bad PARTITION OF h FOR VALUES WITH (MODULUS 4, REMAINDER 4);
----
ERROR 42P16: remainder for hash partition must be less than modulus

CREATE TABLE bad PARTITION OF h DEFAULT;
----
ERROR 42P16: a hash-partitioned table may not have a default partition

INSERT INTO l SELECT 'z', n FROM generate_series(1, 20) n;
----
ERROR 23514: no partition of relation "h" found for row

CREATE TABLE h3 PARTITION OF h FOR VALUES WITH (MODULUS 4, REMAINDER 3);
----
CREATE TABLE

INSERT INTO l SELECT 'z', n FROM generate_series(-5, 10) n;
----
INSERT 0 16

INSERT INTO l VALUES ('a', 1), ('b', 2), (NULL, 3), ('', 4), ('z', NULL);
----
INSERT 0 5

-- Rows land exactly where PostgreSQL puts them.
SELECT n FROM h0;
----
n:int8
-4
-3
-2
0
1
2
NULL

SELECT n FROM h1;
----
n:int8
-1
3
5
8
9

-- A row that enters half-way down must still meet the bounds above.
INSERT INTO h VALUES ('a', 1);
----
ERROR 23514: new row for relation "h" violates partition constraint

SELECT * FROM l WHERE k IS NULL;
----
k:text|n:int8
NULL|3

SELECT * FROM l WHERE k <> 'a' AND k < 'z';
----
k:text|n:int8
""|4
b|2

SELECT * FROM l WHERE k NOT IN ('a', 'z');
----
k:text|n:int8
""|4
b|2

SELECT * FROM l WHERE n = -3::int2 OR n IS NULL;
----
k:text|n:int8
z|-3
z|NULL

SELECT * FROM l WHERE n = 2.0;
----
k:text|n:int8
b|2
z|2

SELECT count(*) FROM l WHERE n > 3;
----
count:int8
8
