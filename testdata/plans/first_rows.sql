-- ours
CREATE TABLE customers (id int PRIMARY KEY, region int, name text); INSERT INTO customers SELECT g, g % 10, 'c' || g FROM generate_series(0, 4999) g;
----
CREATE TABLE
INSERT 0 5000

-- ours
CREATE TABLE orders (id int PRIMARY KEY, customer int, day int); INSERT INTO orders SELECT g, g % 5000, g / 4 FROM generate_series(1, 100000) g; CREATE INDEX ON orders (day);
----
CREATE TABLE
INSERT 0 100000
CREATE INDEX

-- The newest orders come from their index, and each is looked up among the customers.
-- ours
EXPLAIN (COSTS OFF) SELECT o.id, name FROM customers c JOIN orders o ON c.id = customer ORDER BY day DESC LIMIT 10;
----
QUERY PLAN:text
Limit
  ->  Nested Loop
        ->  Index Scan Backward using orders_day_idx on orders o
        ->  Index Scan using customers_pkey on customers c
              Index Cond: (c.id = o.customer)

-- With a further key, the rows up to the last that ties are sorted.
-- ours
EXPLAIN (COSTS OFF) SELECT id FROM orders ORDER BY day, customer LIMIT 10 OFFSET 5;
----
QUERY PLAN:text
Limit
  ->  Sort
        Sort Key: day, customer
        Sort Bound: '10'::bigint + '5'::bigint
        ->  Limit
              ->  Index Scan using orders_day_idx on orders

-- Too few orders would match for the walk to end soon.
-- ours
EXPLAIN (COSTS OFF) SELECT o.id FROM customers c JOIN orders o ON c.id = customer WHERE name = 'c7' ORDER BY day LIMIT 10;
----
QUERY PLAN:text
Limit
  ->  Sort
        Sort Key: o.day
        Sort Bound: '10'::bigint
        ->  Hash Join
              Hash Cond: (c.id = o.customer)
              ->  Seq Scan on orders o
                    Join Key Filters: o.customer
                    Sort Cutoff: o.day
              ->  Seq Scan on customers c
                    Filter: (c.name = 'c7'::text)

-- A left join needs only the rows that the limit can reach, with or without an index.
-- ours
EXPLAIN (COSTS OFF) SELECT o.id, name FROM orders o LEFT JOIN customers c ON c.id = customer ORDER BY customer LIMIT 3;
----
QUERY PLAN:text
Limit
  ->  Sort
        Sort Key: o.customer
        Sort Bound: '3'::bigint
        ->  Nested Loop Left Join
              ->  Limit
                    ->  Sort
                          Sort Key: o.customer
                          Sort Bound: '3'::bigint
                          ->  Seq Scan on orders o
                                Sort Cutoff: o.customer
              ->  Index Scan using customers_pkey on customers c
                    Index Cond: (c.id = o.customer)

-- That is not so if the order reads the other side.
-- ours
EXPLAIN (COSTS OFF) SELECT o.id FROM orders o LEFT JOIN customers c ON c.id = customer ORDER BY name LIMIT 3;
----
QUERY PLAN:text
Limit
  ->  Sort
        Sort Key: c.name
        Sort Bound: '3'::bigint
        ->  Hash Left Join
              Hash Cond: (c.id = o.customer)
              ->  Seq Scan on orders o
              ->  Seq Scan on customers c

-- A page's total is counted apart.
-- ours
EXPLAIN (COSTS OFF) SELECT id, count(*) OVER () FROM orders ORDER BY day LIMIT 10;
----
QUERY PLAN:text
Limit
  ->  Index Scan using orders_day_idx on orders
  SubPlan 1
    ->  Aggregate
          ->  Seq Scan on orders

-- Weekly rows meet one in seven of the days that a filter leaves, and a function has few results.
-- ours
CREATE TABLE weekly AS SELECT g % 100 * 7 AS day FROM generate_series(1, 70000) g;
----
SELECT 70000

-- ours
EXPLAIN SELECT FROM weekly JOIN customers ON id = day WHERE id < 70;
----
QUERY PLAN:text
Hash Join  (cost=0.00..772.44 rows=7173 width=0)
  Hash Cond: (customers.id = weekly.day)
  ->  Seq Scan on weekly  (cost=0.00..700.00 rows=70000 width=8)
        Join Key Filters: weekly.day
  ->  Index Scan using customers_pkey on customers  (cost=0.00..0.71 rows=71 width=8)
        Index Cond: (customers.id < 70)

-- ours
EXPLAIN SELECT DISTINCT id / 1000 FROM orders;
----
QUERY PLAN:text
HashAggregate  (cost=0.00..1001.00 rows=100 width=8)
  Group Key: (id / 1000)
  ->  Seq Scan on orders  (cost=0.00..1000.00 rows=100000 width=8)

-- A search for orphans may find none, so it does not walk.
-- ours
EXPLAIN (COSTS OFF) SELECT id FROM orders WHERE NOT EXISTS (SELECT FROM customers WHERE id = customer) ORDER BY day LIMIT 10;
----
QUERY PLAN:text
Limit
  ->  Sort
        Sort Key: orders.day
        Sort Bound: '10'::bigint
        ->  Hash Anti Join
              Hash Cond: (customers.id = orders.customer)
              ->  Seq Scan on orders
                    Sort Cutoff: orders.day
              ->  Seq Scan on customers
