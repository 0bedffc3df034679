SET max_parallel_workers_per_gather = 0;
----
SET

CREATE TABLE t (k int PRIMARY KEY, a int, b text); INSERT INTO t SELECT g, g % 1000, 'b' || g FROM generate_series(1, 4000) g; CREATE INDEX by_a ON t (a DESC, k); CREATE INDEX by_b ON t (upper(b)) WHERE a = 1; ANALYZE t;
----
CREATE TABLE
INSERT 0 4000
CREATE INDEX
CREATE INDEX
ANALYZE

-- ours
EXPLAIN (COSTS OFF) SELECT * FROM t WHERE k = 5;
----
QUERY PLAN:text
Index Scan using t_pkey on t
  Index Cond: (k = 5)

-- ours
EXPLAIN (COSTS OFF) SELECT * FROM t WHERE a = 5 AND k > 100;
----
QUERY PLAN:text
Index Scan using by_a on t
  Index Cond: ((a = 5) AND (k > 100))

-- Most of a table is read faster without an index.
-- ours
EXPLAIN (COSTS OFF) SELECT * FROM t WHERE k > 5;
----
QUERY PLAN:text
Seq Scan on t
  Filter: (k > 5)

-- ours
EXPLAIN (COSTS OFF) SELECT * FROM t ORDER BY a, k DESC LIMIT 1;
----
QUERY PLAN:text
Limit
  ->  Index Scan Backward using by_a on t

-- ours
EXPLAIN (COSTS OFF) SELECT max(k) FROM t;
----
QUERY PLAN:text
Aggregate
  ->  Limit
        ->  Index Scan Backward using t_pkey on t
              Filter: (k IS NOT NULL)

-- ours
EXPLAIN (COSTS OFF) SELECT * FROM t x JOIN t y ON y.k = x.a WHERE x.k = 5;
----
QUERY PLAN:text
Nested Loop
  ->  Index Scan using t_pkey on t x
        Index Cond: (x.k = 5)
  ->  Index Scan using t_pkey on t y
        Index Cond: (y.k = x.a)

SET enable_seqscan = off;
----
SET

-- ours
EXPLAIN (COSTS OFF) SELECT * FROM t WHERE k > 5;
----
QUERY PLAN:text
Index Scan using t_pkey on t
  Index Cond: (k > 5)

-- A partial index serves only the queries that imply its condition.
-- ours
EXPLAIN (COSTS OFF) SELECT * FROM t WHERE upper(b) = 'B1' AND a = 1;
----
QUERY PLAN:text
Index Scan using by_b on t
  Index Cond: (upper(b) = 'B1'::text)
  Filter: (a = 1)

-- ours
EXPLAIN (COSTS OFF) SELECT * FROM t WHERE upper(b) = 'B1';
----
QUERY PLAN:text
Seq Scan on t
  Filter: (upper(b) = 'B1'::text)

RESET enable_seqscan; SET enable_indexscan = off;
----
RESET
SET

-- ours
EXPLAIN (COSTS OFF) SELECT * FROM t WHERE k = 5;
----
QUERY PLAN:text
Seq Scan on t
  Filter: (k = 5)

-- A misspelt rule would otherwise stay on unnoticed.
-- ours
SET disabled_rules = push_filters, push_filter;
----
ERROR 22023: invalid value for parameter "disabled_rules": "push_filter"

-- Taking a job from a queue reads only that row.
RESET enable_indexscan;
----
RESET

-- ours
EXPLAIN (COSTS OFF) DELETE FROM t WHERE k = (SELECT k FROM t ORDER BY k LIMIT 1 FOR UPDATE SKIP LOCKED);
----
QUERY PLAN:text
Delete on t
  ->  Index Scan using t_pkey on t
        Index Cond: (t.k = (SubPlan 1))
        SubPlan 1
          ->  Limit
                ->  LockRows
                      ->  Index Scan using t_pkey on t
  SubPlan 1
    ->  Limit
          ->  LockRows
                ->  Index Scan using t_pkey on t

-- A write joins its subquery, as a query does, and does not run it for each row.
-- ours
EXPLAIN (COSTS OFF) DELETE FROM t WHERE NOT EXISTS (SELECT FROM t i WHERE i.b = t.b || 'x');
----
QUERY PLAN:text
Delete on t
  ->  Hash Anti Join
        Hash Cond: (i.b = (t.b || 'x'::text))
        ->  Seq Scan on t
        ->  Seq Scan on t i
  SubPlan 1
    ->  Seq Scan on t i
          Filter: (i.b = (t.b || 'x'::text))
