CREATE TABLE p (k int, j int, v text) PARTITION BY RANGE (k); CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10) PARTITION BY HASH (j); CREATE TABLE p10 PARTITION OF p1 FOR VALUES WITH (MODULUS 2, REMAINDER 0); CREATE TABLE p11 PARTITION OF p1 FOR VALUES WITH (MODULUS 2, REMAINDER 1); CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20); CREATE TABLE rest PARTITION OF p DEFAULT; INSERT INTO p SELECT nullif(g % 30, 29), g % 4, 'v' || g FROM generate_series(1, 120) g; CREATE INDEX ON p (k);
----
CREATE TABLE
CREATE TABLE
CREATE TABLE
CREATE TABLE
CREATE TABLE
CREATE TABLE
INSERT 0 120
CREATE INDEX

-- One statement keeps a plan for each set of partitions that its parameters reach.
PREPARE point(int, int) AS SELECT count(*), min(v) FROM p WHERE k = $1 AND j = $2;
----
PREPARE

EXECUTE point(1, 1); EXECUTE point(2, 2); EXECUTE point(2, 0); EXECUTE point(15, 3); EXECUTE point(25, 1); EXECUTE point(NULL, 1); EXECUTE point(1, 3); EXECUTE point(16, 0);
----
count:int8|min:text
2|v1
count:int8|min:text
2|v2
count:int8|min:text
2|v32
count:int8|min:text
2|v15
count:int8|min:text
2|v25
count:int8|min:text
0|NULL
count:int8|min:text
2|v31
count:int8|min:text
2|v16

PREPARE some_of(int[]) AS SELECT count(*) FROM p WHERE k = ANY ($1);
----
PREPARE

EXECUTE some_of('{1}'); EXECUTE some_of('{1,15}'); EXECUTE some_of('{}'); EXECUTE some_of(NULL); EXECUTE some_of('{NULL,25}'); EXECUTE some_of('{12,2}');
----
count:int8
4
count:int8
8
count:int8
0
count:int8
0
count:int8
4
count:int8
8

-- A new partition makes them all stale.
CREATE TABLE p4 PARTITION OF p FOR VALUES FROM (40) TO (50); INSERT INTO p VALUES (45, 1, 'new'); EXECUTE point(45, 1); EXECUTE point(25, 1);
----
CREATE TABLE
INSERT 0 1
count:int8|min:text
1|new
count:int8|min:text
2|v25

-- Values that only a run knows.
SELECT count(*) FROM p WHERE k = (SELECT max(k) - 30 FROM p);
----
count:int8
4

SELECT x, (SELECT count(*) FROM p WHERE k > x AND k <= x + 6) FROM (VALUES (0), (8), (NULL), (18), (40)) t(x) ORDER BY 1;
----
x:int4|count:int8
0|24
8|24
18|24
40|1
NULL|0

-- Partitions that are alike are joined apart, though one side has lost some to pruning.
SELECT count(*), count(a.k), count(b.k) FROM (SELECT * FROM p WHERE k < 15) a FULL JOIN (SELECT * FROM p WHERE k >= 10) b ON a.k = b.k AND a.j = b.j;
----
count:int8|count:int8|count:int8
137|80|97

SELECT count(*) FROM p a WHERE NOT EXISTS (SELECT FROM p b WHERE b.k = a.k AND b.k < 10);
----
count:int8
81

SET max_parallel_workers_per_gather = 0; SET min_parallel_table_scan_size = '1MB'; SET enable_seqscan = on;
----
SET
SET
SET

-- ours
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF) SELECT v FROM p WHERE k = (SELECT 12);
----
QUERY PLAN:text
Append (actual rows=4 loops=1)
  ->  Seq Scan on p10 p (never executed)
        Filter: (p.k = (SubPlan 1))
        SubPlan 1
          ->  Result (actual rows=1 loops=1)
  ->  Seq Scan on p11 p (never executed)
        Filter: (p.k = (SubPlan 1))
        SubPlan 1
          ->  Result (actual rows=1 loops=1)
  ->  Seq Scan on p2 p (actual rows=4 loops=1)
        Filter: (p.k = (SubPlan 1))
        SubPlan 1
          ->  Result (actual rows=1 loops=1)
  ->  Seq Scan on p4 p (never executed)
        Filter: (p.k = (SubPlan 1))
        SubPlan 1
          ->  Result (actual rows=1 loops=1)
  ->  Seq Scan on rest p (never executed)
        Filter: (p.k = (SubPlan 1))
        SubPlan 1
          ->  Result (actual rows=1 loops=1)

-- ours
EXPLAIN (COSTS OFF) SELECT a.v FROM p a JOIN p b USING (k) WHERE a.k BETWEEN 10 AND 25 AND b.v <> '';
----
QUERY PLAN:text
Append
  ->  Hash Join
        Hash Cond: (a.k = b.k)
        ->  Seq Scan on p2 a
              Filter: ((a.k >= 10) AND (a.k <= 25))
        ->  Seq Scan on p2 b
              Filter: (b.v <> ''::text)
  ->  Hash Join
        Hash Cond: (a.k = b.k)
        ->  Seq Scan on rest a
              Filter: ((a.k >= 10) AND (a.k <= 25))
        ->  Seq Scan on rest b
              Filter: (b.v <> ''::text)

SET enable_seqscan = off;
----
SET

-- ours
EXPLAIN (COSTS OFF) SELECT k FROM p ORDER BY k DESC LIMIT 5;
----
QUERY PLAN:text
Limit
  ->  Merge Append
        Sort Key: k DESC
        ->  Index Scan Backward using p10_k_idx on p10
        ->  Index Scan Backward using p11_k_idx on p11
        ->  Index Scan Backward using p2_k_idx on p2
        ->  Index Scan Backward using p4_k_idx on p4
        ->  Index Scan Backward using rest_k_idx on rest

SELECT k FROM p ORDER BY k DESC LIMIT 7 OFFSET 2;
----
k:int4
NULL
NULL
45
28
28
28
28
