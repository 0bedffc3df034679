SET max_parallel_workers_per_gather = 0; SET min_parallel_table_scan_size = '1MB';
----
SET
SET

CREATE TABLE p (k int, v int) PARTITION BY RANGE (k); CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10); CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20); CREATE TABLE rest PARTITION OF p DEFAULT; INSERT INTO p SELECT g % 30, g FROM generate_series(1, 300) g; ANALYZE p;
----
CREATE TABLE
CREATE TABLE
CREATE TABLE
CREATE TABLE
INSERT 0 300
ANALYZE

-- With no foreign partition, nothing is asynchronous.
-- ours
EXPLAIN (COSTS OFF) SELECT * FROM p;
----
QUERY PLAN:text
Append
  ->  Seq Scan on p1
  ->  Seq Scan on p2
  ->  Seq Scan on rest

-- ours
EXPLAIN (COSTS OFF) SELECT * FROM p WHERE k = 12;
----
QUERY PLAN:text
Seq Scan on p2
  Filter: (k = 12)

-- ours
EXPLAIN (COSTS OFF) SELECT * FROM p WHERE k IN (1, 25);
----
QUERY PLAN:text
Append
  ->  Seq Scan on p1
        Filter: (k IN (1, 25))
  ->  Seq Scan on rest
        Filter: (k IN (1, 25))

-- ours
EXPLAIN (COSTS OFF) SELECT * FROM p WHERE k IS NULL;
----
QUERY PLAN:text
Seq Scan on rest
  Filter: (k IS NULL)

-- ours
EXPLAIN (COSTS OFF) SELECT * FROM p WHERE k > 5 AND k < 3;
----
QUERY PLAN:text
Result
  One-Time Filter: false

-- ours
EXPLAIN (COSTS OFF) DELETE FROM p WHERE k BETWEEN 5 AND 15;
----
QUERY PLAN:text
Delete on p
  ->  Append
        ->  Seq Scan on p1
              Filter: ((k >= 5) AND (k <= 15))
        ->  Seq Scan on p2
              Filter: ((k >= 5) AND (k <= 15))

SET enable_partition_pruning = off;
----
SET

-- ours
EXPLAIN (COSTS OFF) SELECT * FROM p WHERE k = 12;
----
QUERY PLAN:text
Append
  ->  Seq Scan on p1
        Filter: (k = 12)
  ->  Seq Scan on p2
        Filter: (k = 12)
  ->  Seq Scan on rest
        Filter: (k = 12)

RESET enable_partition_pruning; SET max_parallel_workers_per_gather = 2;
----
RESET
SET

-- A small table is not worth workers.
-- ours
EXPLAIN (COSTS OFF) SELECT sum(v) FROM p1;
----
QUERY PLAN:text
Aggregate
  ->  Seq Scan on p1

SET min_parallel_table_scan_size = 0;
----
SET

-- ours
EXPLAIN (COSTS OFF) SELECT k, sum(v) FROM p WHERE k < 20 AND k >= 0 GROUP BY k;
----
QUERY PLAN:text
Gather
  Workers Planned: 2
  ->  Parallel Finalize HashAggregate
        Group Key: k
        ->  Partial HashAggregate
              Group Key: k
              ->  Parallel Append
                    ->  Parallel Seq Scan on p1
                          Filter: ((k < 20) AND (k >= 0))
                    ->  Parallel Seq Scan on p2
                          Filter: ((k < 20) AND (k >= 0))

-- ours
EXPLAIN (COSTS OFF) SELECT v FROM p1 ORDER BY v LIMIT 3;
----
QUERY PLAN:text
Limit
  ->  Gather Merge
        Workers Planned: 2
        ->  Sort
              Sort Key: v
              Sort Bound: '3'::bigint
              ->  Parallel Seq Scan on p1
                    Sort Cutoff: v

-- A volatile condition stays with the connection.
-- ours
EXPLAIN (COSTS OFF) SELECT count(*) FROM p1 WHERE random() < 0.5;
----
QUERY PLAN:text
Aggregate
  ->  Seq Scan on p1
        Filter: (random() < '0.5'::double precision)
