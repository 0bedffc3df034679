-- Input forms, and overflow at the edge of each width.
SELECT '0x1F'::int, ' -0b11 '::int2, '1_000'::int8, -7 / 2, -7 % 2, 1 << 33, gcd(12, -18), 2.5::int, 2.5::float8::int;
----
int4:int4|int2:int2|int8:int8|?column?:int4|?column?:int4|?column?:int4|gcd:int4|int4:int4|int4:int4
31|-3|1000|-3|-1|2|6|3|2

SELECT '32768'::int2;
----
ERROR 22003: value "32768" is out of range for type smallint

SELECT '1__0'::int;
----
ERROR 22P02: invalid input syntax for type integer: "1__0"

SELECT 2147483647 + 1;
----
ERROR 22003: integer out of range

SELECT 3037000500 * 3037000500;
----
ERROR 22003: bigint out of range

SELECT (-2147483648)::int / -1;
----
ERROR 22003: integer out of range
