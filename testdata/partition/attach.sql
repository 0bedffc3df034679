CREATE TABLE p (a int NOT NULL, b text) PARTITION BY RANGE (a);
----
CREATE TABLE

-- Columns are matched by name, not by place.
CREATE TABLE c (b text, a int NOT NULL);
----
CREATE TABLE

INSERT INTO c VALUES ('five', 5);
----
INSERT 0 1

ALTER TABLE p ATTACH PARTITION c FOR VALUES FROM (0) TO (5);
----
ERROR 23514: partition constraint of relation "c" is violated by some row

ALTER TABLE p ATTACH PARTITION c FOR VALUES FROM (0) TO (10);
----
ALTER TABLE

INSERT INTO p VALUES (6, 'six');
----
INSERT 0 1

SELECT * FROM p WHERE a > 0;
----
a:int4|b:text
5|five
6|six

SELECT * FROM c;
----
b:text|a:int4
five|5
six|6

ALTER TABLE p ATTACH PARTITION c FOR VALUES FROM (10) TO (20);
----
ERROR 42809: "c" is already a partition

ALTER TABLE p ATTACH PARTITION p DEFAULT;
----
ERROR 42P07: circular inheritance not allowed

CREATE TABLE extra (a int NOT NULL, b text, z int);
----
CREATE TABLE

ALTER TABLE p ATTACH PARTITION extra DEFAULT;
----
ERROR 42804: table "extra" contains column "z" not found in parent "p"

CREATE TABLE lacking (a int NOT NULL);
----
CREATE TABLE

ALTER TABLE p ATTACH PARTITION lacking DEFAULT;
----
ERROR 42804: child table is missing column "b"

CREATE TABLE wider (a int8 NOT NULL, b text);
----
CREATE TABLE

ALTER TABLE p ATTACH PARTITION wider DEFAULT;
----
ERROR 42804: child table "wider" has different type for column "a"

CREATE TABLE nullable (a int, b text);
----
CREATE TABLE

ALTER TABLE p ATTACH PARTITION nullable DEFAULT;
----
ERROR 42804: column "a" in child table must be marked NOT NULL

ALTER TABLE extra ATTACH PARTITION lacking DEFAULT;
----
ERROR 42P17: table "extra" is not partitioned

ALTER TABLE p DETACH PARTITION extra;
----
ERROR 42P01: relation "extra" is not a partition of relation "p"

-- Detaching is transactional. The table keeps its rows and loses its bounds.
BEGIN;
----
BEGIN

ALTER TABLE p DETACH PARTITION c;
----
ALTER TABLE

SELECT count(*) FROM p;
----
count:int8
0

ROLLBACK;
----
ROLLBACK

SELECT count(*) FROM p;
----
count:int8
2

ALTER TABLE p DETACH PARTITION c;
----
ALTER TABLE

INSERT INTO c VALUES ('far', 99);
----
INSERT 0 1

SELECT count(*) FROM c;
----
count:int8
3

INSERT INTO p VALUES (6, 'six');
----
ERROR 23514: no partition of relation "p" found for row
