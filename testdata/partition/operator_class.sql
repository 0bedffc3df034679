CREATE FUNCTION by_tens(v int, seed int8) RETURNS int8 LANGUAGE sql IMMUTABLE AS 'SELECT (v / 10)::int8';
----
CREATE FUNCTION

CREATE OPERATOR CLASS tens_ops FOR TYPE int USING hash AS OPERATOR 1 =, FUNCTION 2 by_tens(int, int8);
----
CREATE OPERATOR CLASS

CREATE TABLE h (a int, b text) PARTITION BY HASH (a tens_ops, b);
----
CREATE TABLE

CREATE TABLE h0 PARTITION OF h FOR VALUES WITH (MODULUS 2, REMAINDER 0);
----
CREATE TABLE

CREATE TABLE h1 PARTITION OF h FOR VALUES WITH (MODULUS 2, REMAINDER 1);
----
CREATE TABLE

INSERT INTO h VALUES (1, 'x'), (9, 'x'), (10, 'x'), (NULL, 'x'), (25, NULL);
----
INSERT 0 5

UPDATE h SET a = 19 WHERE a = 9;
----
UPDATE 1

SELECT tableoid::regclass, *, satisfies_hash_partition('h'::regclass, 2, 1, a, b) FROM h ORDER BY a;
----
tableoid:regclass|a:int4|b:text|satisfies_hash_partition:bool
h1|1|x|t
h0|10|x|f
h0|19|x|f
h1|25|NULL|t
h1|NULL|x|t

SELECT count(*) FROM h WHERE a = 19 AND b = 'x';
----
count:int8
1

SELECT pg_get_partkeydef('h'::regclass);
----
pg_get_partkeydef:text
HASH (a tens_ops, b)

SELECT satisfies_hash_partition('h'::regclass, 2, 1, 1);
----
ERROR 22023: number of partitioning columns (2) does not match number of partition keys provided (1)

CREATE TABLE wrong (a text) PARTITION BY HASH (a tens_ops);
----
ERROR 42804: operator class "tens_ops" does not accept data type text

DROP OPERATOR CLASS tens_ops USING btree;
----
ERROR 42704: operator class "tens_ops" does not exist for access method "btree"

CREATE TABLE one (a int) PARTITION BY HASH (a tens_ops);
----
CREATE TABLE

CREATE TABLE one0 PARTITION OF one FOR VALUES WITH (MODULUS 2, REMAINDER 0);
----
CREATE TABLE

CREATE TABLE one1 PARTITION OF one FOR VALUES WITH (MODULUS 2, REMAINDER 1);
----
CREATE TABLE

INSERT INTO one SELECT generate_series(0, 70, 7) RETURNING tableoid::regclass, a;
----
tableoid:regclass|a:int4
one1|0
one1|7
one0|14
one1|21
one1|28
one0|35
one1|42
one1|49
one0|56
one1|63
one0|70

DROP TABLE h, one;
----
DROP TABLE

DROP OPERATOR CLASS tens_ops USING hash;
----
DROP OPERATOR CLASS

SELECT oidvectortypes('23 1009'), pg_column_size(1::int8), pg_column_size('abc'::text), pg_column_size(NULL::int);
----
oidvectortypes:text|pg_column_size:int4|pg_column_size:int4|pg_column_size:int4
integer, text[]|8|7|NULL
