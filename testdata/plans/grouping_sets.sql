-- ours
CREATE TABLE orders (id int PRIMARY KEY, customer int NOT NULL, total int, day int);
----
CREATE TABLE

-- ours
CREATE TABLE customers (id int PRIMARY KEY, region int, name text);
----
CREATE TABLE

-- ours
INSERT INTO orders SELECT g, g % 500, g % 97, g % 365 FROM generate_series(1, 5000) g;
----
INSERT 0 5000

-- ours
INSERT INTO customers SELECT g, g % 10, 'c' || g FROM generate_series(0, 499) g;
----
INSERT 0 500

-- ours
SET min_parallel_table_scan_size = '16kB';
----
SET

-- The rows are grouped once, and each set reads a finer one.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT sum(total) FROM orders GROUP BY ROLLUP (day, customer, id);
----
QUERY PLAN:text
After bind:
  CTE "grouping input"
    ->  Seq Scan on orders
    ->  Append
          ->  HashAggregate
                Group Key: day, customer, id
                ->  CTE Scan on "grouping input"
          ->  HashAggregate
                Group Key: day, customer
                ->  CTE Scan on "grouping input"
          ->  HashAggregate
                Group Key: day
                ->  CTE Scan on "grouping input"
          ->  Aggregate
                ->  CTE Scan on "grouping input"
After share_grouping_sets:
  CTE "grouping input"
    ->  Partial HashAggregate
          Group Key: day, customer, id
          ->  Seq Scan on orders
    ->  CTE "grouping input"
          ->  Combine HashAggregate
                Group Key: day, customer
                ->  CTE Scan on "grouping input"
          ->  CTE "grouping input"
                ->  Combine HashAggregate
                      Group Key: day
                      ->  CTE Scan on "grouping input"
                ->  Append
                      ->  Finalize HashAggregate
                            Group Key: day, customer, id
                            ->  CTE Scan on "grouping input"
                      ->  Finalize HashAggregate
                            Group Key: day, customer
                            ->  CTE Scan on "grouping input"
                      ->  Finalize HashAggregate
                            Group Key: day
                            ->  CTE Scan on "grouping input"
                      ->  Finalize Aggregate
                            ->  CTE Scan on "grouping input"

-- DISTINCT has no partial result.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT count(DISTINCT total), sum(total) FROM orders GROUP BY ROLLUP (day);
----
QUERY PLAN:text
After bind:
  CTE "grouping input"
    ->  Seq Scan on orders
    ->  Append
          ->  HashAggregate
                Group Key: day
                ->  CTE Scan on "grouping input"
          ->  Aggregate
                ->  CTE Scan on "grouping input"
