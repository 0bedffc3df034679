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

-- A division moves above the join that may drop its row.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT ratio FROM (SELECT customer, 100 / total AS ratio FROM orders) o JOIN customers c ON c.id = customer AND ratio > region;
----
QUERY PLAN:text
After bind:
  Nested Loop
    Join Filter: ((c.id = orders.customer) AND ((100 / orders.total) > c.region))
    ->  Seq Scan on orders
    ->  Seq Scan on customers c
After choose_join_methods:
  Hash Join
    Hash Cond: (c.id = orders.customer)
    Join Filter: ((100 / orders.total) > c.region)
    ->  Seq Scan on orders
    ->  Seq Scan on customers c

-- A left join to a key adds nothing if its columns are not read.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT total FROM orders o LEFT JOIN customers c ON c.id = o.customer;
----
QUERY PLAN:text
After bind:
  Nested Loop Left Join
    Join Filter: (c.id = o.customer)
    ->  Seq Scan on orders o
    ->  Seq Scan on customers c
After prune_columns:
  Seq Scan on orders o

-- One that may repeat rows stays.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT name FROM customers c LEFT JOIN orders o ON c.id = o.customer;
----
QUERY PLAN:text
After bind:
  Nested Loop Left Join
    Join Filter: (c.id = o.customer)
    ->  Seq Scan on customers c
    ->  Seq Scan on orders o
After choose_join_methods:
  Hash Right Join
    Hash Cond: (c.id = o.customer)
    ->  Seq Scan on orders o
    ->  Seq Scan on customers c

-- A window's order serves the ORDER BY.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT rank() OVER (ORDER BY day, total) FROM orders ORDER BY day;
----
QUERY PLAN:text
After bind:
  Sort
    Sort Key: day
    ->  WindowAgg
          ->  Sort
                Sort Key: day, total
                ->  Seq Scan on orders
After remove_sorts:
  WindowAgg
    ->  Sort
          Sort Key: day, total
          ->  Seq Scan on orders
