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

-- A condition on a key passes a grouping; one on an aggregate does not.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT * FROM (SELECT day, sum(total) s FROM orders GROUP BY day) g WHERE day < 5 AND s > 10;
----
QUERY PLAN:text
After bind:
  Result
    Filter: ((day < 5) AND (sum(total) > 10))
    ->  HashAggregate
          Group Key: day
          ->  Seq Scan on orders
After push_filters:
  Result
    Filter: (sum(total) > 10)
    ->  HashAggregate
          Group Key: day
          ->  Seq Scan on orders
                Filter: (day < 5)

-- One on the partition passes a window; one on another column would change its rows.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT * FROM (SELECT day, total, rank() OVER (PARTITION BY day ORDER BY total) FROM orders) w WHERE day = 1 AND total > 5;
----
QUERY PLAN:text
After bind:
  Result
    Filter: ((day = 1) AND (total > 5))
    ->  WindowAgg
          ->  Sort
                Sort Key: day, total
                ->  Seq Scan on orders
After push_filters:
  Result
    Filter: (total > 5)
    ->  WindowAgg
          ->  Sort
                Sort Key: day, total
                ->  Seq Scan on orders
                      Filter: (day = 1)

-- Set operations.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT * FROM (SELECT total FROM orders EXCEPT SELECT region FROM customers) s WHERE total < 3;
----
QUERY PLAN:text
After bind:
  Result
    Filter: (total < 3)
    ->  Result
          Filter: ((LEAST(count(*), '1'::bigint) - LEAST(count(*), '1'::bigint)) > '0'::bigint)
          ->  HashAggregate
                Group Key: total
                ->  Append
                      ->  Seq Scan on orders
                      ->  Seq Scan on customers
After push_filters:
  Result
    Filter: ((LEAST(count(*), '1'::bigint) - LEAST(count(*), '1'::bigint)) > '0'::bigint)
    ->  HashAggregate
          Group Key: total
          ->  Append
                ->  Seq Scan on orders
                      Filter: (total < 3)
                ->  Seq Scan on customers
                      Filter: (region < 3)

-- A WITH query gets the OR of its readers' filters.
-- ours
EXPLAIN (RULES, COSTS OFF) WITH w AS (SELECT day, sum(total) s FROM orders GROUP BY day) SELECT * FROM w a, w b WHERE a.day = 1 AND b.day = 2;
----
QUERY PLAN:text
After bind:
  CTE w
    ->  HashAggregate
          Group Key: orders.day
          ->  Seq Scan on orders
    ->  Result
          Filter: ((a.day = 1) AND (b.day = 2))
          ->  Nested Loop
                ->  CTE Scan on w
                ->  CTE Scan on w
After push_filters:
  CTE w
    ->  HashAggregate
          Group Key: orders.day
          ->  Seq Scan on orders
                Filter: ((orders.day = 1) OR (orders.day = 2))
    ->  Nested Loop
          ->  Result
                Filter: (a.day = 1)
                ->  CTE Scan on w
          ->  Result
                Filter: (b.day = 2)
                ->  CTE Scan on w

-- Not if it is MATERIALIZED.
-- ours
EXPLAIN (RULES, COSTS OFF) WITH w AS MATERIALIZED (SELECT * FROM orders) SELECT * FROM w WHERE day = 1;
----
QUERY PLAN:text
After bind:
  CTE w
    ->  Seq Scan on orders
    ->  Result
          Filter: (day = 1)
          ->  CTE Scan on w

-- Nothing passes a LIMIT.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT * FROM (SELECT * FROM orders LIMIT 5) l WHERE day = 1;
----
QUERY PLAN:text
After bind:
  Result
    Filter: (day = 1)
    ->  Limit
          ->  Seq Scan on orders

-- A filter that rejects NULL makes an outer join inner.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT name FROM customers c LEFT JOIN orders o ON o.customer = c.id WHERE total = 3;
----
QUERY PLAN:text
After bind:
  Result
    Filter: (o.total = 3)
    ->  Nested Loop Left Join
          Join Filter: (o.customer = c.id)
          ->  Seq Scan on customers c
          ->  Seq Scan on orders o
After push_filters:
  Nested Loop
    Join Filter: (o.customer = c.id)
    ->  Seq Scan on customers c
    ->  Seq Scan on orders o
          Filter: (o.total = 3)
After choose_join_methods:
  Hash Join
    Hash Cond: (o.customer = c.id)
    ->  Seq Scan on customers c
    ->  Seq Scan on orders o
          Filter: (o.total = 3)
