CREATE TABLE r (a int, b text) PARTITION BY RANGE (a);
----
CREATE TABLE

INSERT INTO r VALUES (1, 'x');
----
ERROR 23514: no partition of relation "r" found for row

CREATE TABLE r_mid PARTITION OF r FOR VALUES FROM (0) TO (10);
----
CREATE TABLE

CREATE TABLE r_low PARTITION OF r FOR VALUES FROM (MINVALUE) TO (0);
----
CREATE TABLE

CREATE TABLE r_high PARTITION OF r FOR VALUES FROM (10 + 10) TO (MAXVALUE);
----
CREATE TABLE

CREATE TABLE bad PARTITION OF r FOR VALUES FROM (9) TO (21);
----
ERROR 42P17: partition "bad" would overlap partition "r_mid"

CREATE TABLE bad PARTITION OF r FOR VALUES FROM (15) TO (15);
----
ERROR 42P17: empty range bound specified for partition "bad"

CREATE TABLE bad PARTITION OF r FOR VALUES FROM (NULL) TO (15);
----
ERROR 42P17: cannot specify NULL in range bound

CREATE TABLE bad PARTITION OF r FOR VALUES FROM (11, 1) TO (15, 1);
----
ERROR 42P16: FROM must specify exactly one value per partitioning column

CREATE TABLE bad PARTITION OF r FOR VALUES FROM ('x') TO (15);
----
ERROR 22P02: invalid input syntax for type integer: "x"

CREATE TABLE bad PARTITION OF r FOR VALUES IN (15);
----
ERROR 42P16: invalid bound specification for a range partition

CREATE TABLE bad PARTITION OF r_mid DEFAULT;
----
ERROR 42P17: "r_mid" is not partitioned

-- The lower bound is in and the upper is out. One row with no home fails the whole statement.
INSERT INTO r VALUES (5, 'lost'), (10, 'x');
----
ERROR 23514: no partition of relation "r" found for row

INSERT INTO r VALUES (NULL, 'x');
----
ERROR 23514: no partition of relation "r" found for row

INSERT INTO r_mid VALUES (10, 'x');
----
ERROR 23514: new row for relation "r_mid" violates partition constraint

CREATE TABLE r_rest PARTITION OF r DEFAULT;
----
CREATE TABLE

CREATE TABLE bad PARTITION OF r DEFAULT;
----
ERROR 42P17: partition "bad" conflicts with existing default partition "r_rest"

INSERT INTO r (a) VALUES (-2147483648), (-1), (0), (9), (10), (19), (20), (2147483647), (NULL);
----
INSERT 0 9

SELECT a FROM r_mid;
----
a:int4
0
9

SELECT a FROM r_rest;
----
a:int4
10
19
NULL

INSERT INTO r_rest VALUES (5, 'x');
----
ERROR 23514: new row for relation "r_rest" violates partition constraint

SELECT a FROM ONLY r;
----
a:int4

-- Pruning must keep every row that matches, whatever the constant's type.
SELECT a FROM r WHERE a >= 9 AND 20 >= a;
----
a:int4
9
20
10
19

SELECT a FROM r WHERE a > 8.5 AND a < 10.5;
----
a:int4
9
10

SELECT count(*) FROM r WHERE a < 5000000000;
----
count:int8
8

SELECT a FROM r WHERE a IN (0, 19, NULL) OR a IS NULL;
----
a:int4
0
19
NULL

SELECT a FROM r WHERE NOT (a < 20);
----
a:int4
20
2147483647

SELECT count(*) FROM r WHERE a = 0 OR b IS NULL;
----
count:int8
9

SELECT count(*) FROM r WHERE a = 1 AND a = 20;
----
count:int8
0

-- A new partition may not take rows from the default.
CREATE TABLE bad PARTITION OF r FOR VALUES FROM (10) TO (15);
----
ERROR 23514: updated partition constraint for default partition "r_rest" would be violated by some row

-- Later columns count only where the earlier ones tie.
CREATE TABLE m (a int, b text) PARTITION BY RANGE (a, b);
----
CREATE TABLE

CREATE TABLE m1 PARTITION OF m FOR VALUES FROM (1, 'm') TO (3, 'c');
----
CREATE TABLE

CREATE TABLE m2 PARTITION OF m FOR VALUES FROM (3, 'c') TO (4, MAXVALUE);
----
CREATE TABLE

CREATE TABLE bad PARTITION OF m FOR VALUES FROM (MINVALUE, 'a') TO (0, 'a');
----
ERROR 42804: every bound following MINVALUE must also be MINVALUE

INSERT INTO m VALUES (1, 'm'), (2, 'a'), (2, 'z'), (3, 'b'), (3, 'c'), (4, 'zz');
----
INSERT 0 6

INSERT INTO m VALUES (2, NULL);
----
ERROR 23514: no partition of relation "m" found for row

SELECT * FROM m1;
----
a:int4|b:text
1|m
2|a
2|z
3|b

SELECT * FROM m WHERE a = 3 AND b <= 'c';
----
a:int4|b:text
3|b
3|c

SELECT * FROM m WHERE b < 'c';
----
a:int4|b:text
2|a
3|b

-- Partitions go with their parent.
DROP TABLE m;
----
DROP TABLE

SELECT * FROM m1;
----
ERROR 42P01: relation "m1" does not exist
