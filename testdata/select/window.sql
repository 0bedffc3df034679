CREATE TABLE sales (id int, region text, day date, amount numeric, score float8);
----
CREATE TABLE

INSERT INTO sales VALUES
  (1, 'east', '2024-01-01', 10, '-Infinity'), (2, 'east', '2024-01-02', 20, 1), (3, 'east', '2024-01-02', 20, 1.5),
  (4, 'east', '2024-01-05', NULL, 4), (5, 'west', '2024-01-01', 5, 'Infinity'), (6, 'west', NULL, 7.5, 'NaN'), (7, NULL, '2024-02-01', 1, NULL);
----
INSERT 0 7

-- Peers share a rank, and NULL is a partition like any other.
SELECT id, row_number() OVER (PARTITION BY region ORDER BY day, id), rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w
FROM sales WINDOW w AS (PARTITION BY region ORDER BY day) ORDER BY id;
----
id:int4|row_number:int8|rank:int8|dense_rank:int8|percent_rank:float8|cume_dist:float8
1|1|1|1|0|0.25
2|2|2|2|0.3333333333333333|0.75
3|3|2|2|0.3333333333333333|0.75
4|4|4|3|1|1
5|1|1|1|0|0.5
6|2|2|2|1|1
7|1|1|1|0|1

-- The larger buckets come first, and there may be more buckets than rows.
SELECT id, ntile(3) OVER (ORDER BY id), ntile(10) OVER (ORDER BY id) AS sparse FROM sales ORDER BY id;
----
id:int4|ntile:int4|sparse:int4
1|1|1
2|1|2
3|1|3
4|2|4
5|2|5
6|3|6
7|3|7

SELECT id, lag(amount) OVER w, lead(amount, 2) OVER w, lag(amount, id, -1) OVER w AS fallback, lag(id, NULL) OVER w AS no_offset
FROM sales WINDOW w AS (ORDER BY id) ORDER BY id;
----
id:int4|lag:numeric|lead:numeric|fallback:numeric|no_offset:int4
1|NULL|20|-1|NULL
2|10|NULL|-1|NULL
3|20|5|-1|NULL
4|20|7.5|-1|NULL
5|NULL|1|-1|NULL
6|5|NULL|-1|NULL
7|7.5|NULL|-1|NULL

-- The default frame ends with the last peer.
SELECT id, sum(amount) OVER (ORDER BY day), count(amount) OVER (), avg(amount) FILTER (WHERE id > 1) OVER (PARTITION BY region) FROM sales ORDER BY id;
----
id:int4|sum:numeric|count:int8|avg:numeric
1|15|6|20.0000000000000000
2|55|6|20.0000000000000000
3|55|6|20.0000000000000000
4|55|6|20.0000000000000000
5|15|6|6.2500000000000000
6|63.5|6|6.2500000000000000
7|56|6|1.00000000000000000000

SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING), sum(id) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 9223372036854775806 FOLLOWING) AS rest,
  first_value(id) OVER w, last_value(id) OVER w, nth_value(id, 2) OVER w
FROM sales WINDOW w AS (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW) ORDER BY id;
----
id:int4|sum:int8|rest:int8|first_value:int4|last_value:int4|nth_value:int4
1|NULL|27|2|2|NULL
2|1|25|1|3|3
3|3|22|2|4|4
4|5|18|3|5|5
5|7|13|4|6|6
6|9|7|5|7|7
7|11|NULL|6|6|NULL

SELECT id, sum(id) OVER (ORDER BY day GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE GROUP), sum(id) OVER (ORDER BY day GROUPS CURRENT ROW EXCLUDE TIES) AS own FROM sales ORDER BY id;
----
id:int4|sum:int8|own:int8
1|5|1
2|10|2
3|10|3
4|12|4
5|5|5
6|7|6
7|10|7

-- A NULL key's range is the other NULLs.
SELECT id, sum(id) OVER (ORDER BY day RANGE BETWEEN '1 day' PRECEDING AND '3 days' FOLLOWING), sum(id) OVER (ORDER BY amount DESC RANGE 5 PRECEDING) AS down FROM sales ORDER BY id;
----
id:int4|sum:int8|down:int8
1|11|1
2|15|5
3|15|5
4|4|4
5|11|12
6|6|7
7|7|12

-- Infinity less infinity sets no limit, and NaN is near only itself.
SELECT id, sum(id) OVER (ORDER BY score RANGE BETWEEN 'Infinity' PRECEDING AND 'Infinity' FOLLOWING), sum(id) OVER (ORDER BY score DESC RANGE BETWEEN 'Infinity' PRECEDING AND 'Infinity' PRECEDING) AS before FROM sales ORDER BY id;
----
id:int4|sum:int8|before:int8
1|15|15
2|15|5
3|15|5
4|15|5
5|15|5
6|6|6
7|7|7

-- Windows come after grouping, and a filter outside does not reach under them.
SELECT * FROM (SELECT region, sum(sum(amount)) OVER (ORDER BY region) AS running FROM sales GROUP BY region) s WHERE region = 'west';
----
region:text|running:numeric
west|62.5

-- Partitions that span batches.
SELECT sum(n), max(total) FROM (SELECT row_number() OVER w AS n, sum(g) OVER w AS total FROM generate_series(1, 7000) g WINDOW w AS (PARTITION BY g % 3 ORDER BY g)) s;
----
sum:numeric|max:int8
8170167|8170167

SELECT percentile_cont(0.3) WITHIN GROUP (ORDER BY id), percentile_disc(0.5) WITHIN GROUP (ORDER BY day DESC), mode() WITHIN GROUP (ORDER BY amount) FROM sales;
----
percentile_cont:float8|percentile_disc:date|mode:numeric
2.8|2024-01-02|20

SELECT percentile_cont(1.5) WITHIN GROUP (ORDER BY id) FROM sales;
----
ERROR 22003: percentile value 1.5 is not between 0 and 1

SELECT sum(id) OVER (ORDER BY id ROWS -1 PRECEDING) FROM sales;
----
ERROR 22013: frame starting offset must not be negative

SELECT id FROM sales WHERE rank() OVER () > 1;
----
ERROR 42P20: window functions are not allowed in WHERE

SELECT rank() FROM sales;
----
ERROR 42809: window function rank requires an OVER clause

SELECT rank() OVER (ORDER BY amount) FROM sales GROUP BY region;
----
ERROR 42803: column "sales.amount" must appear in the GROUP BY clause or be used in an aggregate function

-- The bound of a RANGE of floats may overflow.
SELECT f, count(*) OVER (ORDER BY f RANGE BETWEEN 1e308 PRECEDING AND 1e308 FOLLOWING), count(*) OVER (ORDER BY f DESC RANGE 1e308 PRECEDING) FROM (VALUES (-1e308::float8), (0), (1e308), ('-Infinity')) v(f);
----
f:float8|count:int8|count:int8
-Infinity|1|1
-1e+308|3|2
0|3|2
1e+308|2|1

-- An offset from a time of day has no days.
SELECT t, count(*) OVER (ORDER BY t RANGE '1 day 1 hour' PRECEDING) FROM (VALUES (time '01:00'), ('02:00'), ('04:00')) v(t);
----
t:time|count:int8
01:00:00|1
02:00:00|2
04:00:00|1
