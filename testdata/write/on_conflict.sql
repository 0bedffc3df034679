CREATE TABLE t (k int PRIMARY KEY, u text, n int DEFAULT 0, live bool DEFAULT true); CREATE UNIQUE INDEX t_name ON t (lower(u)) WHERE live; INSERT INTO t VALUES (1, 'a'), (2, 'b');
----
CREATE TABLE
CREATE INDEX
INSERT 0 2

INSERT INTO t VALUES (1, 'z'), (3, 'A'), (4, 'd'), (4, 'e') ON CONFLICT DO NOTHING RETURNING *;
----
k:int4|u:text|n:int4|live:bool
4|d|0|t

-- Only the named index is forgiven.
INSERT INTO t VALUES (5, 'A') ON CONFLICT (k) DO NOTHING;
----
ERROR 23505: duplicate key value violates unique constraint "t_name"

INSERT INTO t AS old VALUES (1, 'q', 5), (6, 'f', 5) ON CONFLICT (k) DO UPDATE SET n = old.n + excluded.n + 1 RETURNING *;
----
k:int4|u:text|n:int4|live:bool
1|a|6|t
6|f|5|t

INSERT INTO t VALUES (1), (2) ON CONFLICT ON CONSTRAINT t_pkey DO UPDATE SET n = 100 WHERE t.n = 0 RETURNING *;
----
k:int4|u:text|n:int4|live:bool
2|b|100|t

INSERT INTO t VALUES (7, 'B') ON CONFLICT (lower(u)) WHERE live DO UPDATE SET (u, n) = (excluded.u, (SELECT count(*) FROM t i WHERE i.k < excluded.k)) RETURNING *;
----
k:int4|u:text|n:int4|live:bool
2|B|4|t

INSERT INTO t VALUES (7, 'B') ON CONFLICT (lower(u)) DO NOTHING;
----
ERROR 42P10: there is no unique or exclusion constraint matching the ON CONFLICT specification

INSERT INTO t VALUES (8), (8) ON CONFLICT (k) DO UPDATE SET n = 1;
----
ERROR 21000: ON CONFLICT DO UPDATE command cannot affect row a second time

INSERT INTO t VALUES (1) ON CONFLICT (k) DO UPDATE SET k = 2;
----
ERROR 23505: duplicate key value violates unique constraint "t_pkey"

INSERT INTO t VALUES (1) ON CONFLICT (k) DO UPDATE SET n = n + 1;
----
ERROR 42702: column reference "n" is ambiguous

INSERT INTO t VALUES (NULL) ON CONFLICT DO NOTHING;
----
ERROR 23502: null value in column "k" of relation "t" violates not-null constraint

INSERT INTO t VALUES (1) ON CONFLICT DO UPDATE SET n = 1;
----
ERROR 42601: ON CONFLICT DO UPDATE requires inference specification or constraint name

INSERT INTO t SELECT k + 1 FROM t ON CONFLICT (k) DO UPDATE SET n = -1;
----
INSERT 0 4

SELECT * FROM t;
----
k:int4|u:text|n:int4|live:bool
4|d|0|t
1|a|6|t
6|f|5|t
5|NULL|0|t
2|B|-1|t
7|NULL|0|t
3|NULL|0|t

INSERT INTO t VALUES (1) ON CONFLICT (k DESC) DO NOTHING;
----
ERROR 42P10: ASC/DESC is not allowed in ON CONFLICT clause

-- ours
INSERT INTO t VALUES (1) ON CONFLICT (k) DO UPDATE SET n = t.tableoid;
----
ERROR 0A000: a system column in ON CONFLICT is not supported
