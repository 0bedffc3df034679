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

-- The join that drops rows goes first, wherever it is written.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT count(*) FROM orders a JOIN orders b ON a.day = b.day JOIN customers c ON c.id = b.customer WHERE name = 'c7';
----
QUERY PLAN:text
After bind:
  Aggregate
    ->  Result
          Filter: (c.name = 'c7'::text)
          ->  Nested Loop
                Join Filter: (c.id = b.customer)
                ->  Nested Loop
                      Join Filter: (a.day = b.day)
                      ->  Seq Scan on orders a
                      ->  Seq Scan on orders b
                ->  Seq Scan on customers c
After push_filters:
  Aggregate
    ->  Nested Loop
          Join Filter: (c.id = b.customer)
          ->  Nested Loop
                Join Filter: (a.day = b.day)
                ->  Seq Scan on orders a
                ->  Seq Scan on orders b
          ->  Seq Scan on customers c
                Filter: (c.name = 'c7'::text)
After reorder_joins:
  Aggregate
    ->  Nested Loop
          Join Filter: (a.day = b.day)
          ->  Seq Scan on orders a
          ->  Nested Loop
                Join Filter: (c.id = b.customer)
                ->  Seq Scan on orders b
                ->  Seq Scan on customers c
                      Filter: (c.name = 'c7'::text)
After choose_join_methods:
  Aggregate
    ->  Hash Join
          Hash Cond: (a.day = b.day)
          ->  Seq Scan on orders a
          ->  Hash Join
                Hash Cond: (c.id = b.customer)
                ->  Seq Scan on orders b
                ->  Seq Scan on customers c
                      Filter: (c.name = 'c7'::text)

-- A left join waits for the inner joins that shrink its input.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT count(b.id) FROM orders a LEFT JOIN orders b ON a.day = b.total JOIN customers c ON c.id = a.customer WHERE name = 'c7';
----
QUERY PLAN:text
After bind:
  Aggregate
    ->  Result
          Filter: (c.name = 'c7'::text)
          ->  Nested Loop
                Join Filter: (c.id = a.customer)
                ->  Nested Loop Left Join
                      Join Filter: (a.day = b.total)
                      ->  Seq Scan on orders a
                      ->  Seq Scan on orders b
                ->  Seq Scan on customers c
After push_filters:
  Aggregate
    ->  Nested Loop
          Join Filter: (c.id = a.customer)
          ->  Nested Loop Left Join
                Join Filter: (a.day = b.total)
                ->  Seq Scan on orders a
                ->  Seq Scan on orders b
          ->  Seq Scan on customers c
                Filter: (c.name = 'c7'::text)
After reorder_joins:
  Aggregate
    ->  Nested Loop Left Join
          Join Filter: (a.day = b.total)
          ->  Nested Loop
                Join Filter: (c.id = a.customer)
                ->  Seq Scan on orders a
                ->  Seq Scan on customers c
                      Filter: (c.name = 'c7'::text)
          ->  Seq Scan on orders b
After choose_join_methods:
  Aggregate
    ->  Hash Right Join
          Hash Cond: (a.day = b.total)
          ->  Seq Scan on orders b
          ->  Hash Join
                Hash Cond: (c.id = a.customer)
                ->  Seq Scan on orders a
                ->  Seq Scan on customers c
                      Filter: (c.name = 'c7'::text)

-- A few values of IN drive lookups.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT total FROM orders WHERE id IN (SELECT region FROM customers WHERE name = 'c7');
----
QUERY PLAN:text
After bind:
  Result
    Filter: (SubPlan 1)
    ->  Seq Scan on orders
    SubPlan 1
      ->  Result
            Filter: (customers.name = 'c7'::text)
            ->  Seq Scan on customers
After push_filters:
  Nested Loop Semi Join
    Join Filter: (orders.id = customers.region)
    ->  Seq Scan on orders
    ->  Seq Scan on customers
          Filter: (customers.name = 'c7'::text)
After reorder_joins:
  Nested Loop
    Join Filter: (orders.id = customers.region)
    ->  Seq Scan on orders
    ->  HashAggregate
          Group Key: customers.region
          ->  Seq Scan on customers
                Filter: (customers.name = 'c7'::text)
After choose_join_methods:
  Nested Loop
    ->  HashAggregate
          Group Key: customers.region
          ->  Seq Scan on customers
                Filter: (customers.name = 'c7'::text)
    ->  Index Scan using orders_pkey on orders
          Index Cond: (orders.id = customers.region)
