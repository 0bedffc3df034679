CREATE TABLE digit AS SELECT n * 7 % 10 AS d, n % 2 AS odd FROM generate_series(1, 40) n;
----
SELECT 40

CREATE FUNCTION shift_in(int8, int) RETURNS int8 LANGUAGE sql IMMUTABLE RETURN $1 * 10 + $2;
----
CREATE FUNCTION

CREATE AGGREGATE spelled(int) (sfunc = shift_in, stype = int8, initcond = '0');
----
CREATE AGGREGATE

-- Distinct values arrive in ascending order.
SELECT spelled(DISTINCT d) FROM digit;
----
spelled:int8
123456789

SELECT odd, spelled(DISTINCT d) FROM digit GROUP BY odd;
----
odd:int4|spelled:int8
0|2468
1|13579

SELECT sum(DISTINCT x) - 1e16 FROM unnest('{1e16, 0.5, 0.75, 0.25}'::float8[]) x;
----
?column?:float8
2
