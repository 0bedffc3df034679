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
CREATE INDEX ON orders (day);
----
CREATE INDEX

-- ours
CREATE FUNCTION slow(n int) RETURNS bool LANGUAGE plpgsql STABLE COST 1000 AS 'BEGIN RETURN n > 0; END';
----
CREATE FUNCTION

-- An OR of ranges is one scan of an index.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT total FROM orders WHERE id < 5 OR id BETWEEN 100 AND 105;
----
QUERY PLAN:text
After bind:
  Result
    Filter: ((id < 5) OR ((id >= 100) AND (id <= 105)))
    ->  Seq Scan on orders
After push_filters:
  Seq Scan on orders
    Filter: ((id < 5) OR ((id >= 100) AND (id <= 105)))
After choose_indexes:
  Index Scan using orders_pkey on orders
    Index Cond: ((id < 5) OR ((id >= 100) AND (id <= 105)))

-- An OR over two indexes is a scan of each.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT total FROM orders WHERE id = 5 OR day = 7;
----
QUERY PLAN:text
After bind:
  Result
    Filter: ((id = 5) OR (day = 7))
    ->  Seq Scan on orders
After push_filters:
  Seq Scan on orders
    Filter: ((id = 5) OR (day = 7))
After choose_indexes:
  Append
    ->  Index Scan using orders_pkey on orders
          Index Cond: (id = 5)
          Filter: ((id = 5) OR (day = 7))
    ->  Index Scan using orders_day_idx on orders
          Index Cond: (day = 7)
          Filter: ((NOT ((id = 5) IS TRUE)) AND ((id = 5) OR (day = 7)))

-- A branch with no index needs the whole table.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT total FROM orders WHERE id = 5 OR total = 7;
----
QUERY PLAN:text
After bind:
  Result
    Filter: ((id = 5) OR (total = 7))
    ->  Seq Scan on orders
After push_filters:
  Seq Scan on orders
    Filter: ((id = 5) OR (total = 7))

-- A join on a range looks up each row.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT count(*) FROM customers c JOIN orders o ON o.id BETWEEN c.id AND c.id + 2;
----
QUERY PLAN:text
After bind:
  Aggregate
    ->  Nested Loop
          Join Filter: ((o.id >= c.id) AND (o.id <= (c.id + 2)))
          ->  Seq Scan on customers c
          ->  Seq Scan on orders o
After choose_join_methods:
  Aggregate
    ->  Nested Loop
          ->  Seq Scan on customers c
          ->  Index Scan using orders_pkey on orders o
                Index Cond: ((o.id >= c.id) AND (o.id <= (c.id + 2)))

-- A join on an OR of equalities hashes each branch.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT count(*) FROM customers c JOIN orders o ON c.region = o.total OR c.region = o.customer;
----
QUERY PLAN:text
After bind:
  Aggregate
    ->  Nested Loop
          Join Filter: ((c.region = o.total) OR (c.region = o.customer))
          ->  Seq Scan on customers c
          ->  Seq Scan on orders o
After choose_join_methods:
  Aggregate
    ->  Hash Join
          Hash Cond: ((c.region = o.total) OR (c.region = o.customer))
          Join Filter: ((c.region = o.total) OR (c.region = o.customer))
          ->  Seq Scan on orders o
          ->  Seq Scan on customers c

-- A cheap condition runs before a costly function, and a division stays behind its guard.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT id FROM orders WHERE slow(total) AND total + 0 <> 0 AND 10 / total = 1 AND customer > 1;
----
QUERY PLAN:text
After bind:
  Result
    Filter: (slow(total) AND ((total + 0) <> 0) AND ((10 / total) = 1) AND (customer > 1))
    ->  Seq Scan on orders
After push_filters:
  Seq Scan on orders
    Filter: (slow(total) AND ((total + 0) <> 0) AND ((10 / total) = 1) AND (customer > 1))
After order_filters:
  Seq Scan on orders
    Filter: ((customer > 1) AND ((total + 0) <> 0) AND ((10 / total) = 1) AND slow(total))

-- ours
SET min_parallel_table_scan_size = '16kB';
----
SET

-- Rows are grouped by their join key first. A FILTER on the other table then applies to the partial sums.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT sum(CASE WHEN region = 1 THEN total END), count(*) FROM orders JOIN customers c ON c.id = customer GROUP BY name;
----
QUERY PLAN:text
After bind:
  HashAggregate
    Group Key: c.name
    ->  Nested Loop
          Join Filter: (c.id = orders.customer)
          ->  Seq Scan on orders
          ->  Seq Scan on customers c
After choose_join_methods:
  HashAggregate
    Group Key: c.name
    ->  Hash Join
          Hash Cond: (c.id = orders.customer)
          ->  Seq Scan on orders
          ->  Seq Scan on customers c
After aggregate_early:
  Finalize HashAggregate
    Group Key: c.name
    ->  Hash Join
          Hash Cond: (c.id = orders.customer)
          ->  Partial HashAggregate
                Group Key: orders.customer
                ->  Seq Scan on orders
          ->  Seq Scan on customers c
After push_key_filters:
  Finalize HashAggregate
    Group Key: c.name
    ->  Hash Join
          Hash Cond: (c.id = orders.customer)
          ->  Partial HashAggregate
                Group Key: orders.customer
                ->  Seq Scan on orders
                      Join Key Filters: orders.customer
          ->  Seq Scan on customers c

-- Not if that could fail for a row that the join drops.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT sum(100 / total) FROM orders JOIN customers c ON c.id = customer GROUP BY name;
----
QUERY PLAN:text
After bind:
  HashAggregate
    Group Key: c.name
    ->  Nested Loop
          Join Filter: (c.id = orders.customer)
          ->  Seq Scan on orders
          ->  Seq Scan on customers c
After choose_join_methods:
  HashAggregate
    Group Key: c.name
    ->  Hash Join
          Hash Cond: (c.id = orders.customer)
          ->  Seq Scan on orders
          ->  Seq Scan on customers c
After push_key_filters:
  HashAggregate
    Group Key: c.name
    ->  Hash Join
          Hash Cond: (c.id = orders.customer)
          ->  Seq Scan on orders
                Join Key Filters: orders.customer
          ->  Seq Scan on customers c
