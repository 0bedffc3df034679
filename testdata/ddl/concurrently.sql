CREATE TABLE t (k int PRIMARY KEY, v int);
----
CREATE TABLE

INSERT INTO t VALUES (1, 0), (2, 0), (3, 5);
----
INSERT 0 3

-- A failed build leaves an invalid index, which binds no one.
CREATE UNIQUE INDEX CONCURRENTLY by_v ON t (v);
----
ERROR 23505: could not create unique index "by_v"

CREATE INDEX CONCURRENTLY by_ratio ON t ((10 / v));
----
ERROR 22012: division by zero

CREATE VIEW states AS SELECT indexrelid::regclass::text AS name, indisvalid, indisready FROM pg_index WHERE indrelid = 't'::regclass;
----
CREATE VIEW

SELECT * FROM states ORDER BY 1;
----
name:text|indisvalid:bool|indisready:bool
by_ratio|f|f
by_v|f|f
t_pkey|t|t

INSERT INTO t VALUES (4, 0);
----
INSERT 0 1

INSERT INTO t VALUES (5, 5) ON CONFLICT (v) DO NOTHING;
----
ERROR 42P10: there is no unique or exclusion constraint matching the ON CONFLICT specification

CREATE TABLE child (v int REFERENCES t (v));
----
ERROR 42830: there is no unique constraint matching given keys for referenced table "t"

ALTER TABLE t ADD UNIQUE USING INDEX by_v;
----
ERROR 55000: index "by_v" is not valid

REINDEX INDEX CONCURRENTLY by_v;
----
ERROR 23505: could not create unique index "by_v_ccnew"

SELECT * FROM states ORDER BY 1;
----
name:text|indisvalid:bool|indisready:bool
by_ratio|f|f
by_v|f|f
by_v_ccnew|f|f
t_pkey|t|t

DROP INDEX CONCURRENTLY by_v_ccnew;
----
DROP INDEX

DELETE FROM t WHERE v = 0;
----
DELETE 3

REINDEX INDEX CONCURRENTLY by_v;
----
REINDEX

REINDEX TABLE CONCURRENTLY t;
----
WARNING 0A000: cannot reindex invalid index "public.by_ratio" concurrently, skipping
REINDEX

SELECT * FROM states ORDER BY 1;
----
name:text|indisvalid:bool|indisready:bool
by_ratio|f|f
by_v|t|t
t_pkey|t|t

REINDEX INDEX by_ratio;
----
REINDEX

SELECT * FROM states ORDER BY 1;
----
name:text|indisvalid:bool|indisready:bool
by_ratio|t|t
by_v|t|t
t_pkey|t|t

INSERT INTO t VALUES (6, 5);
----
ERROR 23505: duplicate key value violates unique constraint "by_v"

-- What refers to an index still does after a rebuild.
CREATE TABLE child (v int REFERENCES t (v));
----
CREATE TABLE

REINDEX INDEX CONCURRENTLY by_v;
----
REINDEX

DROP INDEX CONCURRENTLY by_v;
----
ERROR 2BP01: cannot drop index by_v because other objects depend on it

DROP INDEX CONCURRENTLY t_pkey;
----
ERROR 2BP01: cannot drop index t_pkey because constraint t_pkey on table t requires it

DROP INDEX CONCURRENTLY IF EXISTS absent;
----
NOTICE 00000: index "absent" does not exist, skipping
DROP INDEX

DROP INDEX CONCURRENTLY t;
----
ERROR 42809: "t" is not an index

CREATE TEMP TABLE scratch (k int);
----
CREATE TABLE

CREATE INDEX CONCURRENTLY scratch_k ON scratch (k);
----
CREATE INDEX

REINDEX TABLE CONCURRENTLY scratch;
----
REINDEX

DROP INDEX CONCURRENTLY scratch_k;
----
DROP INDEX

CREATE TABLE p (k int PRIMARY KEY, v text) PARTITION BY RANGE (k);
----
CREATE TABLE

CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
----
CREATE TABLE

CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20) PARTITION BY LIST (k);
----
CREATE TABLE

CREATE TABLE p21 PARTITION OF p2 FOR VALUES IN (11, 12);
----
CREATE TABLE

CREATE INDEX p_v ON p (v);
----
CREATE INDEX

INSERT INTO p VALUES (1, 'a'), (11, 'b');
----
INSERT 0 2

REINDEX INDEX CONCURRENTLY p_v;
----
REINDEX

REINDEX TABLE CONCURRENTLY p;
----
REINDEX

DROP INDEX CONCURRENTLY p_v;
----
ERROR 0A000: cannot drop partitioned index "p_v" concurrently

SELECT relid::text FROM pg_partition_tree('p_v') ORDER BY 1;
----
relid:text
p1_v_idx
p21_v_idx
p2_v_idx
p_v

ALTER TABLE p DETACH PARTITION p1 FINALIZE;
----
ERROR 55000: cannot complete detaching partition "p1"

ALTER TABLE p DETACH PARTITION t CONCURRENTLY;
----
ERROR 42P01: relation "t" is not a partition of relation "p"

CREATE TABLE refers (k int REFERENCES p);
----
CREATE TABLE

INSERT INTO refers VALUES (1);
----
INSERT 0 1

-- The bound stays, as a check.
ALTER TABLE p DETACH PARTITION p2 CONCURRENTLY;
----
ALTER TABLE

SELECT conrelid::regclass::text, conname, convalidated, pg_get_constraintdef(oid) FROM pg_constraint
WHERE contype = 'c' AND conrelid IN ('p2'::regclass, 'p21'::regclass) ORDER BY 1;
----
conrelid:text|conname:name|convalidated:bool|pg_get_constraintdef:text
p2|p2_k_check|t|CHECK (((k IS NOT NULL) AND (k >= 10) AND (k < 20)))
p21|p2_k_check|t|CHECK (((k IS NOT NULL) AND (k >= 10) AND (k < 20)))

SELECT * FROM p;
----
k:int4|v:text
1|a

CREATE TABLE rest PARTITION OF p DEFAULT;
----
CREATE TABLE

ALTER TABLE p DETACH PARTITION p1 CONCURRENTLY;
----
ERROR 55000: cannot detach partitions concurrently when a default partition exists

-- A refresh tells apart values that are equal, and keeps rows that have NULL for a key.
CREATE TABLE source (k int, n numeric, j json);
----
CREATE TABLE

INSERT INTO source VALUES (1, 1.0, '{}'), (2, 2, NULL), (NULL, 3, '[]'), (NULL, 3, '[]'), (4, 4, '4');
----
INSERT 0 5

CREATE MATERIALIZED VIEW m AS SELECT k, n, j::text AS o FROM source;
----
SELECT 5

CREATE UNIQUE INDEX by_expression ON m ((k + 1));
----
CREATE INDEX

REFRESH MATERIALIZED VIEW CONCURRENTLY m;
----
ERROR 55000: cannot refresh materialized view "public.m" concurrently

CREATE UNIQUE INDEX by_k ON m (k);
----
CREATE INDEX

UPDATE source SET n = 1.00 WHERE k = 1;
----
UPDATE 1

UPDATE source SET k = 5 WHERE k = 4;
----
UPDATE 1

REFRESH MATERIALIZED VIEW CONCURRENTLY m;
----
REFRESH MATERIALIZED VIEW

SELECT * FROM m ORDER BY k;
----
k:int4|n:numeric|o:text
1|1.00|{}
2|2|NULL
5|4|4
NULL|3|[]
NULL|3|[]

INSERT INTO source VALUES (5, 4, '4');
----
INSERT 0 1

REFRESH MATERIALIZED VIEW CONCURRENTLY m;
----
ERROR 21000: new data for materialized view "m" contains duplicate rows without any null columns

UPDATE source SET n = random() WHERE k = 5;
----
UPDATE 2

DROP INDEX by_expression;
----
DROP INDEX

REFRESH MATERIALIZED VIEW CONCURRENTLY m;
----
ERROR 23505: duplicate key value violates unique constraint "by_k"
