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

-- EXISTS is a semi join, with or without a LIMIT.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT name FROM customers c WHERE EXISTS (SELECT FROM orders WHERE customer = c.id LIMIT 1);
----
QUERY PLAN:text
After bind:
  Result
    Filter: (SubPlan 1)
    ->  Seq Scan on customers c
    SubPlan 1
      ->  Limit
            ->  Result
                  Filter: (orders.customer = c.id)
                  ->  Seq Scan on orders
After push_filters:
  Nested Loop Semi Join
    Join Filter: (orders.customer = c.id)
    ->  Seq Scan on customers c
    ->  Seq Scan on orders
After choose_join_methods:
  Hash Right Semi Join
    Hash Cond: (orders.customer = c.id)
    ->  Seq Scan on orders
    ->  Seq Scan on customers c

-- NOT IN is an anti join only where neither side is NULL.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT name FROM customers WHERE id NOT IN (SELECT customer FROM orders) AND region NOT IN (SELECT day FROM orders);
----
QUERY PLAN:text
After bind:
  Result
    Filter: ((NOT (SubPlan 1)) AND (NOT (SubPlan 2)))
    ->  Seq Scan on customers
    SubPlan 1
      ->  Seq Scan on orders
    SubPlan 2
      ->  Seq Scan on orders
After push_filters:
  Nested Loop Anti Join
    Join Filter: (customers.id = orders.customer)
    ->  Seq Scan on customers
          Filter: (NOT (SubPlan 1))
          SubPlan 1
            ->  Seq Scan on orders
    ->  Seq Scan on orders
After choose_join_methods:
  Hash Right Anti Join
    Hash Cond: (customers.id = orders.customer)
    ->  Seq Scan on orders
    ->  Seq Scan on customers
          Filter: (NOT (SubPlan 1))
          SubPlan 1
            ->  Seq Scan on orders

-- Under OR, a left join to the keys.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT name FROM customers c WHERE region = 1 OR EXISTS (SELECT FROM orders WHERE customer = c.id);
----
QUERY PLAN:text
After bind:
  Result
    Filter: ((c.region = 1) OR (SubPlan 1))
    ->  Seq Scan on customers c
    SubPlan 1
      ->  Result
            Filter: (orders.customer = c.id)
            ->  Seq Scan on orders
After push_filters:
  Seq Scan on customers c
    Filter: ((c.region = 1) OR (SubPlan 1))
    SubPlan 1
      ->  Result
            Filter: (orders.customer = c.id)
            ->  Seq Scan on orders
After decorrelate:
  Result
    Filter: ((c.region = 1) OR (count(*) IS NOT NULL))
    ->  Nested Loop Left Join
          Join Filter: (c.id = orders.customer)
          ->  Seq Scan on customers c
          ->  HashAggregate
                Group Key: orders.customer
                ->  Seq Scan on orders
After choose_join_methods:
  Result
    Filter: ((c.region = 1) OR (count(*) IS NOT NULL))
    ->  Hash Left Join
          Hash Cond: (c.id = orders.customer)
          ->  Seq Scan on customers c
          ->  HashAggregate
                Group Key: orders.customer
                ->  Seq Scan on orders

-- What can fail is computed for the domain alone, behind its guard.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT CASE WHEN region = 1 THEN (SELECT sum(100 / total) FROM orders WHERE customer = c.id) END FROM customers c;
----
QUERY PLAN:text
After bind:
  Seq Scan on customers c
    SubPlan 1
      ->  Aggregate
            ->  Result
                  Filter: (orders.customer = c.id)
                  ->  Seq Scan on orders
After decorrelate:
  Nested Loop Left Join
    Join Filter: (c.id = c.id)
    ->  Seq Scan on customers c
    ->  HashAggregate
          Group Key: c.id
          ->  Nested Loop
                Join Filter: (orders.customer = c.id)
                ->  Seq Scan on orders
                ->  HashAggregate
                      Group Key: c.id
                      ->  Seq Scan on customers c
                            Filter: (c.region = 1)
After choose_join_methods:
  Hash Left Join
    Hash Cond: (c.id = c.id)
    ->  Seq Scan on customers c
    ->  HashAggregate
          Group Key: c.id
          ->  Hash Join
                Hash Cond: (orders.customer = c.id)
                ->  Seq Scan on orders
                ->  HashAggregate
                      Group Key: c.id
                      ->  Seq Scan on customers c
                            Filter: (c.region = 1)

-- A LIMIT becomes a row number.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT name, o.id FROM customers c, LATERAL (SELECT id FROM orders WHERE customer = c.id ORDER BY day LIMIT 2) o;
----
QUERY PLAN:text
After bind:
  Nested Loop
    ->  Seq Scan on customers c
    ->  Limit
          ->  Sort
                Sort Key: orders.day
                ->  Result
                      Filter: (orders.customer = c.id)
                      ->  Seq Scan on orders
After push_filters:
  Nested Loop
    ->  Seq Scan on customers c
    ->  Limit
          ->  Sort
                Sort Key: orders.day
                ->  Seq Scan on orders
                      Filter: (orders.customer = c.id)
After decorrelate:
  Nested Loop
    Join Filter: (c.id = c.id)
    ->  Seq Scan on customers c
    ->  Sort
          Sort Key: orders.day
          ->  Result
                Filter: (row_number() <= '2'::bigint)
                ->  WindowAgg
                      ->  Sort
                            Sort Key: c.id, orders.day
                            ->  Nested Loop
                                  Join Filter: (orders.customer = c.id)
                                  ->  Seq Scan on orders
                                  ->  HashAggregate
                                        Group Key: c.id
                                        ->  Seq Scan on customers c
After choose_join_methods:
  Hash Join
    Hash Cond: (c.id = c.id)
    ->  Sort
          Sort Key: orders.day
          ->  Result
                Filter: (row_number() <= '2'::bigint)
                ->  WindowAgg
                      ->  Sort
                            Sort Key: c.id, orders.day
                            ->  Hash Join
                                  Hash Cond: (orders.customer = c.id)
                                  ->  Seq Scan on orders
                                  ->  HashAggregate
                                        Group Key: c.id
                                        ->  Seq Scan on customers c
    ->  Seq Scan on customers c

-- SET keeps its subquery for a row that is updated meanwhile.
-- ours
EXPLAIN (RULES, COSTS OFF) UPDATE customers c SET region = (SELECT max(day) FROM orders WHERE customer = c.id);
----
QUERY PLAN:text
After bind:
  Update on customers c
    ->  Seq Scan on customers c
    SubPlan 1
      ->  Aggregate
            ->  Result
                  Filter: (orders.customer = c.id)
                  ->  Seq Scan on orders
After decorrelate:
  Update on customers c
    ->  Nested Loop Left Join
          Join Filter: (c.id = orders.customer)
          ->  Seq Scan on customers c
          ->  HashAggregate
                Group Key: orders.customer
                ->  Seq Scan on orders
    SubPlan 1
      ->  Aggregate
            ->  Result
                  Filter: (orders.customer = c.id)
                  ->  Seq Scan on orders
After choose_join_methods:
  Update on customers c
    ->  Hash Left Join
          Hash Cond: (c.id = orders.customer)
          ->  Seq Scan on customers c
          ->  HashAggregate
                Group Key: orders.customer
                ->  Seq Scan on orders
    SubPlan 1
      ->  Aggregate
            ->  Result
                  Filter: (orders.customer = c.id)
                  ->  Seq Scan on orders
After plan_subqueries:
  Update on customers c
    ->  Hash Left Join
          Hash Cond: (c.id = orders.customer)
          ->  Seq Scan on customers c
          ->  HashAggregate
                Group Key: orders.customer
                ->  Seq Scan on orders
    SubPlan 1
      ->  Aggregate
            ->  Seq Scan on orders
                  Filter: (orders.customer = c.id)

-- One outer row, or an index, is better served by a run for each row.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT (SELECT max(day) FROM orders WHERE customer = c.id) FROM customers c WHERE id = 7;
----
QUERY PLAN:text
After bind:
  Result
    Filter: (c.id = 7)
    ->  Seq Scan on customers c
    SubPlan 1
      ->  Aggregate
            ->  Result
                  Filter: (orders.customer = c.id)
                  ->  Seq Scan on orders
After push_filters:
  Seq Scan on customers c
    Filter: (c.id = 7)
    SubPlan 1
      ->  Aggregate
            ->  Result
                  Filter: (orders.customer = c.id)
                  ->  Seq Scan on orders
After choose_indexes:
  Index Scan using customers_pkey on customers c
    Index Cond: (c.id = 7)
    SubPlan 1
      ->  Aggregate
            ->  Result
                  Filter: (orders.customer = c.id)
                  ->  Seq Scan on orders
After plan_subqueries:
  Index Scan using customers_pkey on customers c
    Index Cond: (c.id = 7)
    SubPlan 1
      ->  Aggregate
            ->  Seq Scan on orders
                  Filter: (orders.customer = c.id)

-- A volatile subquery runs as often as it is written.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT (SELECT max(day + random()) FROM orders WHERE customer = c.id) FROM customers c;
----
QUERY PLAN:text
After bind:
  Seq Scan on customers c
    SubPlan 1
      ->  Aggregate
            ->  Result
                  Filter: (orders.customer = c.id)
                  ->  Seq Scan on orders
After plan_subqueries:
  Seq Scan on customers c
    SubPlan 1
      ->  Aggregate
            ->  Seq Scan on orders
                  Filter: (orders.customer = c.id)

-- A run stops at its first match, where a join would make every pair with equal keys.
-- ours
EXPLAIN (RULES, COSTS OFF) SELECT EXISTS (SELECT FROM customers b WHERE b.region = a.region AND b.id <> a.id) FROM customers a;
----
QUERY PLAN:text
After bind:
  Seq Scan on customers a
    SubPlan 1
      ->  Result
            Filter: ((b.region = a.region) AND (b.id <> a.id))
            ->  Seq Scan on customers b
After plan_subqueries:
  Seq Scan on customers a
    SubPlan 1
      ->  Seq Scan on customers b
            Filter: ((b.region = a.region) AND (b.id <> a.id))
