CREATE TABLE t (s int2, i int4, l int8, n numeric, r float4, d float8, x text, day date);
----
CREATE TABLE

-- With no rows there is still one answer, and each aggregate has its own result type.
SELECT count(*), count(i), sum(s), sum(i), sum(l), sum(n), sum(r), sum(d), min(x), max(day) FROM t;
----
count:int8|count:int8|sum:int8|sum:int8|sum:numeric|sum:numeric|sum:float4|sum:float8|min:text|max:date
0|0|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL

SELECT avg(s), avg(i), avg(l), avg(n), avg(r), avg(d) FROM t;
----
avg:numeric|avg:numeric|avg:numeric|avg:numeric|avg:float8|avg:float8
NULL|NULL|NULL|NULL|NULL|NULL

INSERT INTO t VALUES (32767, 2147483647, 9223372036854775807, 1.5, 0.5, 0.25, 'a', '2000-01-01'), (32767, 2147483647, 9223372036854775807, 2.125, 1, 'NaN', 'B', 'infinity'), (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
----
INSERT 0 3

-- Sums outgrow their input type, and NULL is passed over.
SELECT count(*), count(i), sum(s), sum(i), sum(l), sum(n), sum(r), sum(d) FROM t;
----
count:int8|count:int8|sum:int8|sum:int8|sum:numeric|sum:numeric|sum:float4|sum:float8
3|2|65534|4294967294|18446744073709551614|3.625|1.5|NaN

SELECT avg(s), avg(i), avg(l), avg(n), avg(r), avg(d) FROM t;
----
avg:numeric|avg:numeric|avg:numeric|avg:numeric|avg:float8|avg:float8
32767.000000000000|2147483647.00000000|9223372036854775807|1.8125000000000000|0.75|NaN

SELECT min(d), max(d), min(x), max(x), min(n), max(n), min(day), max(day) FROM t;
----
min:float8|max:float8|min:text|max:text|min:numeric|max:numeric|min:date|max:date
0.25|NaN|B|a|1.5|2.125|2000-01-01|infinity

SELECT count(i), sum(i), avg(i), min(i) FROM t WHERE i IS NULL;
----
count:int8|sum:int8|avg:numeric|min:int4
0|NULL|NULL|NULL

-- The scale of an average depends on the size of the quotient.
SELECT avg(n), avg(n * 100000), avg(n / 7.0) FROM generate_series(1, 5000) n;
----
avg:numeric|avg:numeric|avg:numeric
2500.5000000000000000|250050000.00000000|357.21428571428571428572

SELECT sum(v), avg(v), max(v) FROM (VALUES ('Infinity'::numeric), ('-Infinity')) s (v);
----
sum:numeric|avg:numeric|max:numeric
NaN|NaN|Infinity

SELECT sum(v) FROM (VALUES (1e308::float8), (1e308)) s (v);
----
ERROR 22003: value out of range: overflow

SELECT sum(v) FROM (VALUES (1e30), (0.000001), (-1e30)) s (v);
----
sum:numeric
0.000001

SELECT count(*), count(NULL), max('a');
----
count:int8|count:int8|max:text
1|0|a

SELECT sum(x) FROM t;
----
ERROR 42883: function sum(text) does not exist

SELECT sum('1');
----
ERROR 42725: function sum(unknown) is not unique

SELECT count() FROM t;
----
ERROR 42809: count(*) must be used to call a parameterless aggregate function

SELECT sum(count(*)) FROM t;
----
ERROR 42803: aggregate function calls cannot be nested

SELECT 1 FROM t WHERE count(*) > 0;
----
ERROR 42803: aggregate functions are not allowed in WHERE
