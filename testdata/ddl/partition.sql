CREATE TABLE p (k int NOT NULL, v text DEFAULT 'd', CONSTRAINT short CHECK (length(v) < 5)) PARTITION BY RANGE (k);
----
CREATE TABLE

CREATE TABLE p1 PARTITION OF p (v DEFAULT 'own') FOR VALUES FROM (MINVALUE) TO (5 * 2);
----
CREATE TABLE

CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20) PARTITION BY LIST ((k % 2));
----
CREATE TABLE

CREATE TABLE p2_even PARTITION OF p2 FOR VALUES IN (0);
----
CREATE TABLE

CREATE TABLE rest PARTITION OF p DEFAULT;
----
CREATE TABLE

INSERT INTO p (k) VALUES (1), (12), (35);
----
INSERT 0 3

INSERT INTO p1 (k) VALUES (2);
----
INSERT 0 1

INSERT INTO p2_even VALUES (14, 'too long');
----
ERROR 23514: new row for relation "p2_even" violates check constraint "short"

SELECT tableoid::regclass, * FROM p ORDER BY k;
----
tableoid:regclass|k:int4|v:text
p1|1|d
p1|2|own
p2_even|12|d
rest|35|d

CREATE TABLE bad PARTITION OF p FOR VALUES FROM (15) TO (25);
----
ERROR 42P17: partition "bad" would overlap partition "p2"

CREATE TABLE bad PARTITION OF p FOR VALUES FROM (30) TO (40);
----
ERROR 23514: updated partition constraint for default partition "rest" would be violated by some row

CREATE TABLE bad PARTITION OF p FOR VALUES IN (50);
----
ERROR 42P16: invalid bound specification for a range partition

CREATE TABLE bad PARTITION OF p FOR VALUES FROM (50, 1) TO (60);
----
ERROR 42P16: FROM must specify exactly one value per partitioning column

CREATE TABLE bad PARTITION OF p FOR VALUES FROM (true) TO (60);
----
ERROR 42804: specified value cannot be cast to type integer for column "k"

CREATE TABLE bad PARTITION OF p FOR VALUES FROM (k) TO (60);
----
ERROR 0A000: cannot use column reference in partition bound expression

CREATE TABLE bad PARTITION OF p1 DEFAULT;
----
ERROR 42P17: "p1" is not partitioned

CREATE TEMP TABLE bad PARTITION OF p FOR VALUES FROM (50) TO (60);
----
ERROR 42809: cannot create a temporary relation as partition of permanent relation "p"

CREATE TABLE bad (a int, b int) PARTITION BY LIST (a, b);
----
ERROR 42P17: cannot use "list" partition strategy with more than one column

CREATE TABLE bad (a int) PARTITION BY RANGE (z);
----
ERROR 42703: column "z" named in partition key does not exist

CREATE TABLE bad (a int) PARTITION BY RANGE ((1));
----
ERROR 42P17: cannot use constant expression as partition key

CREATE TABLE bad (a int) PARTITION BY RANGE ((a * random()));
----
ERROR 42P17: functions in partition key expression must be marked IMMUTABLE

CREATE TABLE bad (a int, b int PRIMARY KEY) PARTITION BY HASH (a);
----
ERROR 0A000: unique constraint on partitioned table must include all partitioning columns

-- A table may be attached with its columns in another order, once it matches in all else.
CREATE TABLE p3 (extra int, v text, k int);
----
CREATE TABLE

ALTER TABLE p ATTACH PARTITION p3 FOR VALUES FROM (20) TO (30);
----
ERROR 42804: table "p3" contains column "extra" not found in parent "p"

ALTER TABLE p3 DROP extra;
----
ALTER TABLE

ALTER TABLE p ATTACH PARTITION p3 FOR VALUES FROM (20) TO (30);
----
ERROR 42804: column "k" in child table must be marked NOT NULL

ALTER TABLE p3 ALTER k SET NOT NULL;
----
ALTER TABLE

ALTER TABLE p ATTACH PARTITION p3 FOR VALUES FROM (20) TO (30);
----
ERROR 42804: child table is missing constraint "short"

ALTER TABLE p3 ADD CONSTRAINT short CHECK (length(v) < 5);
----
ALTER TABLE

INSERT INTO p3 VALUES ('x', 21);
----
INSERT 0 1

ALTER TABLE p ATTACH PARTITION p3 FOR VALUES FROM (22) TO (30);
----
ERROR 23514: partition constraint of relation "p3" is violated by some row

ALTER TABLE p ATTACH PARTITION p3 FOR VALUES FROM (20) TO (40);
----
ERROR 23514: updated partition constraint for default partition "rest" would be violated by some row

-- The bounds of all ancestors count.
ALTER TABLE p2 ATTACH PARTITION p3 FOR VALUES IN (1);
----
ERROR 23514: partition constraint of relation "p3" is violated by some row

ALTER TABLE p ATTACH PARTITION p3 FOR VALUES FROM (20) TO (30);
----
ALTER TABLE

ALTER TABLE p ATTACH PARTITION p3 FOR VALUES FROM (50) TO (60);
----
ERROR 42809: "p3" is already a partition

ALTER TABLE p2 ATTACH PARTITION p FOR VALUES IN (1);
----
ERROR 42P07: circular inheritance not allowed

-- Changes go down to all partitions, and cannot be made from below.
ALTER TABLE p ADD w int GENERATED ALWAYS AS (k + 100) STORED, ADD CHECK (k <> 22);
----
ALTER TABLE

ALTER TABLE p RENAME v TO label;
----
ALTER TABLE

ALTER TABLE p ALTER label TYPE varchar(9) USING label || k;
----
ALTER TABLE

SELECT * FROM p ORDER BY k;
----
k:int4|label:varchar|w:int4
1|d1|101
2|own2|102
12|d12|112
21|x21|121
35|d35|135

SELECT * FROM p3;
----
label:varchar|k:int4|w:int4
x21|21|121

INSERT INTO p3 (k) VALUES (22);
----
ERROR 23514: new row for relation "p3" violates check constraint "p_k_check"

ALTER TABLE p3 ADD z int;
----
ERROR 42809: cannot add column to a partition

ALTER TABLE p3 DROP label;
----
ERROR 42P16: cannot drop inherited column "label"

ALTER TABLE p3 RENAME label TO z;
----
ERROR 42P16: cannot rename inherited column "label"

ALTER TABLE p3 DROP CONSTRAINT short;
----
ERROR 42P16: cannot drop inherited constraint "short" of relation "p3"

ALTER TABLE p3 ALTER k DROP NOT NULL;
----
ERROR 42P16: column "k" is marked NOT NULL in parent table

ALTER TABLE ONLY p ADD z int;
----
ERROR 42P16: column must be added to child tables too

ALTER TABLE p DROP k;
----
ERROR 42P16: cannot drop column "k" because it is part of the partition key of relation "p"

ALTER TABLE p ALTER k TYPE bigint;
----
ERROR 42P16: cannot alter column "k" because it is part of the partition key of relation "p"

CREATE UNIQUE INDEX ON p (k);
----
ERROR 0A000: unsupported UNIQUE constraint with partition key definition

DROP TABLE p2;
----
DROP TABLE

CREATE UNIQUE INDEX mine ON p3 (k);
----
CREATE INDEX

CREATE UNIQUE INDEX ON p (k);
----
CREATE INDEX

INSERT INTO p (k) VALUES (1);
----
ERROR 23505: duplicate key value violates unique constraint "p1_k_idx"

INSERT INTO p (k) VALUES (21);
----
ERROR 23505: duplicate key value violates unique constraint "mine"

DROP INDEX mine;
----
ERROR 2BP01: cannot drop index mine because index p_k_idx requires it

-- A detached table keeps its checks and indexes, as its own.
ALTER TABLE p DETACH PARTITION p3;
----
ALTER TABLE

ALTER TABLE p DETACH PARTITION p3;
----
ERROR 42P01: relation "p3" is not a partition of relation "p"

DROP INDEX p_k_idx;
----
DROP INDEX

INSERT INTO p3 (k) VALUES (21);
----
ERROR 23505: duplicate key value violates unique constraint "mine"

ALTER TABLE p3 DROP CONSTRAINT short;
----
ALTER TABLE

TRUNCATE ONLY p;
----
ERROR 42809: cannot truncate only a partitioned table

TRUNCATE p;
----
TRUNCATE TABLE

SELECT count(*) FROM p1;
----
count:int8
0

DROP TABLE p;
----
DROP TABLE

SELECT * FROM rest;
----
ERROR 42P01: relation "rest" does not exist

SELECT k FROM p3;
----
k:int4
21
