CREATE TABLE doc (id int PRIMARY KEY, body text);
----
CREATE TABLE

INSERT INTO doc VALUES (1, 'a'), (2, 'b') RETURNING id, xmin = pg_current_xact_id()::xid AS own, xmax;
----
id:int4|own:bool|xmax:xid
1|t|0
2|t|0

INSERT INTO doc SELECT i, 'bulk' FROM generate_series(3, 600) i;
----
INSERT 0 598

CREATE TABLE seen AS SELECT id, xmin AS version FROM doc;
----
SELECT 600

SELECT count(*) FROM (SELECT DISTINCT xmin FROM doc) v;
----
count:int8
2

-- Locks, rollbacks and VACUUM leave a row's version alone.
BEGIN;
----
BEGIN

UPDATE doc SET body = 'lost' WHERE id = 1;
----
UPDATE 1

ROLLBACK;
----
ROLLBACK

SELECT id FROM doc WHERE id = 2 FOR UPDATE;
----
id:int4
2

VACUUM FULL doc;
----
VACUUM

ALTER TABLE doc ADD extra int;
----
ALTER TABLE

SELECT count(*) FROM doc JOIN seen USING (id) WHERE doc.xmin = version;
----
count:int8
600

-- An update changes it, even if no value changes. So the second of these finds no row.
UPDATE doc SET body = body FROM seen WHERE doc.id = 1 AND seen.id = 1 AND doc.xmin = version RETURNING doc.xmin = version AS same;
----
same:bool
f

UPDATE doc SET body = body FROM seen WHERE doc.id = 1 AND seen.id = 1 AND doc.xmin = version;
----
UPDATE 0

VACUUM doc;
----
VACUUM

SELECT id FROM doc FULL JOIN seen USING (id) WHERE doc.xmin <> version;
----
id:int4
1

DELETE FROM doc USING seen WHERE doc.id = 2 AND seen.id = 2 RETURNING doc.xmin = version AS old, doc.xmax = pg_current_xact_id()::xid AS own;
----
old:bool|own:bool
t|t

INSERT INTO doc VALUES (1, 'x'), (2, 'y') ON CONFLICT (id) DO UPDATE SET body = excluded.body RETURNING id, xmax = 0 AS inserted;
----
id:int4|inserted:bool
1|f
2|t

MERGE INTO doc USING seen ON doc.id = seen.id AND doc.xmin <> version WHEN MATCHED THEN UPDATE SET extra = 1;
----
MERGE 2

CREATE VIEW versioned AS SELECT id, body, xmin AS version FROM doc;
----
CREATE VIEW

UPDATE versioned SET body = 'v' WHERE id = 3 AND version = (SELECT version FROM seen WHERE id = 3) RETURNING version = pg_current_xact_id()::xid AS own;
----
own:bool
t

INSERT INTO versioned (id) VALUES (0) RETURNING version = pg_current_xact_id()::xid AS own;
----
own:bool
t

CREATE TABLE part (k int) PARTITION BY LIST (k);
----
CREATE TABLE

CREATE TABLE part1 PARTITION OF part FOR VALUES IN (1);
----
CREATE TABLE

CREATE TABLE part2 PARTITION OF part FOR VALUES IN (2);
----
CREATE TABLE

INSERT INTO part VALUES (1), (2);
----
INSERT 0 2

UPDATE part SET k = 2 WHERE k = 1 RETURNING age(xmin);
----
age:int4
0

SELECT count(*) FROM part a, part b WHERE a.xmin <> b.xmin;
----
count:int8
2

CREATE TABLE heir (more int) INHERITS (seen);
----
CREATE TABLE

INSERT INTO heir VALUES (0, '5', 1);
----
INSERT 0 1

UPDATE seen SET id = -1 WHERE version = 5 AND age(xmin) > 0 RETURNING id;
----
id:int4
-1

-- ours
SELECT xmax FROM doc;
----
ERROR 0A000: system column "xmax" in this place is not supported

-- ours
SELECT xmin FROM pg_class;
----
ERROR 0A000: system column "xmin" in this place is not supported
