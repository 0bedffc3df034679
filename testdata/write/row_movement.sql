CREATE TABLE p (k int, v text, PRIMARY KEY (k)) PARTITION BY RANGE (k); CREATE TABLE low PARTITION OF p FOR VALUES FROM (0) TO (10);
----
CREATE TABLE
CREATE TABLE

-- This partition has its columns in another order.
CREATE TABLE high (gone int, v text CHECK (v <> 'bad'), k int NOT NULL); ALTER TABLE high DROP gone; ALTER TABLE p ATTACH PARTITION high FOR VALUES FROM (10) TO (30);
----
CREATE TABLE
ALTER TABLE
ALTER TABLE

INSERT INTO p VALUES (1, 'a'), (2, 'bad'), (13, 'c') RETURNING tableoid::regclass, *;
----
tableoid:regclass|k:int4|v:text
low|1|a
low|2|bad
high|13|c

-- A row that arrives in a partition yet to be scanned changes only once.
UPDATE p SET k = k + 10 WHERE v <> 'bad' RETURNING tableoid::regclass, *;
----
tableoid:regclass|k:int4|v:text
high|11|a
high|23|c

UPDATE p SET k = 12 WHERE k = 2;
----
ERROR 23514: new row for relation "high" violates check constraint "high_v_check"

UPDATE p SET k = 2 WHERE k = 11;
----
ERROR 23505: duplicate key value violates unique constraint "low_pkey"

UPDATE p SET k = 99 WHERE k = 2;
----
ERROR 23514: no partition of relation "p" found for row

UPDATE low SET k = 15;
----
ERROR 23514: new row for relation "low" violates partition constraint

UPDATE p SET k = m.new FROM (VALUES (23, 3), (23, 3)) m (old, new) WHERE k = m.old RETURNING *;
----
k:int4|v:text|old:int4|new:int4
3|c|23|3

INSERT INTO p VALUES (11, 'x'), (4, 'y') ON CONFLICT (k) DO UPDATE SET v = p.v || excluded.v RETURNING *;
----
k:int4|v:text
11|ax
4|y

INSERT INTO p VALUES (11, 'x') ON CONFLICT (k) DO UPDATE SET k = 5;
----
ERROR 0A000: invalid ON UPDATE specification

DELETE FROM p WHERE k IN (4, 11) RETURNING *;
----
k:int4|v:text
4|y
11|ax

SELECT tableoid::regclass, * FROM p;
----
tableoid:regclass|k:int4|v:text
low|2|bad
low|3|c
