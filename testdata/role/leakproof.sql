-- A comparison tells nothing of the rows that a barrier hides, so it may use an index. What can fail must wait for the barrier.
CREATE TABLE t (id int PRIMARY KEY, n int); INSERT INTO t SELECT i, i % 2 FROM generate_series(1, 5000) i; CREATE VIEW odd WITH (security_barrier) AS SELECT * FROM t WHERE n <> 0;
----
CREATE TABLE
INSERT 0 5000
CREATE VIEW

-- ours
EXPLAIN (COSTS OFF) UPDATE odd SET n = 1 WHERE id = 7;
----
QUERY PLAN:text
Update on t
  ->  Index Scan using t_pkey on t
        Index Cond: (id = 7)
        Filter: (n <> 0)

UPDATE odd SET n = 1 WHERE id <= 8 AND 1 / n = 1 RETURNING id;
----
id:int4
1
3
5
7
