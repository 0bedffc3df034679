-- A literal takes the narrowest of three types, with its sign counted.
SELECT 2147483647, 2147483648, -2147483648, -9223372036854775808, 9223372036854775808, 1.0, 1e2, 'a', NULL;
----
?column?:int4|?column?:int8|?column?:int4|?column?:int8|?column?:numeric|?column?:numeric|?column?:numeric|?column?:text|?column?:text
2147483647|2147483648|-2147483648|-9223372036854775808|9223372036854775808|1.0|100|a|NULL

SELECT 1::int2 + 1::int2, 1::int2 + 1, 1 + 1::int8, 1 + 1.0, 1::float4 + 1::float4, 1::float4 + 1, 1.0 + 1::float4;
----
?column?:int2|?column?:int4|?column?:int8|?column?:numeric|?column?:float4|?column?:float8|?column?:float8
2|2|2|2.0|2|2|2

SELECT 7 / 2, -7 / 2, -7 % 2, 7 / 2.0, 7 / 2::float8;
----
?column?:int4|?column?:int4|?column?:int4|?column?:numeric|?column?:float8
3|-3|-1|3.5000000000000000|3.5

SELECT 32767::int2 + 1::int2;
----
ERROR 22003: smallint out of range

SELECT -2147483648 / -1;
----
ERROR 22003: integer out of range

-- A quoted literal takes the type of the other side.
SELECT 1 + '2', 1.5 + '2', true = 't', date '2024-01-01' < '2024-1-2', 'a' < 'b';
----
?column?:int4|?column?:numeric|?column?:bool|?column?:bool|?column?:bool
3|3.5|t|t|t

SELECT 1 + '2.5';
----
ERROR 22P02: invalid input syntax for type integer: "2.5"

SELECT '1' + '2';
----
ERROR 42725: operator is not unique: unknown + unknown

SELECT 1 = '1'::text;
----
ERROR 42883: operator does not exist: integer = text

SELECT true + 1;
----
ERROR 42883: operator does not exist: boolean + integer

-- Comparison across types loses nothing that the wider type can hold.
SELECT 0.1::float4 = 0.1::float8, 0.1::float8 = 0.1, 9007199254740993 = 9007199254740992.0, 1::int2 < 5000000000;
----
?column?:bool|?column?:bool|?column?:bool|?column?:bool
f|t|f|t

SELECT date '2024-01-01' = timestamp '2024-01-01', date '2024-01-01' < timestamptz '2024-01-01 00:00-01', date '2024-03-01' - date '2024-02-01';
----
?column?:bool|?column?:bool|?column?:int4
t|t|29

-- Padding counts for text and not for char.
SELECT 'a'::char(3) = 'a ', 'a'::char(3) = 'a '::text, 'a'::char(3) = 'a '::varchar, 'a'::char(3) || 'b';
----
?column?:bool|?column?:bool|?column?:bool|?column?:text
t|f|t|ab

SELECT coalesce(1, 2.5), coalesce(NULL, NULL), CASE WHEN true THEN 1::int2 ELSE 1::float4 END, 1 IN (1.0, '2');
----
coalesce:numeric|coalesce:text|case:float4|?column?:bool
1|NULL|1|t

SELECT CASE WHEN true THEN 1 ELSE 'a'::text END;
----
ERROR 42804: CASE types text and integer cannot be matched

SELECT coalesce(1, 'a');
----
ERROR 22P02: invalid input syntax for type integer: "a"

-- Numeric rounds halves away from zero, and floats to even.
SELECT 2.5::int, (-2.5)::int, 2.5::float8::int, 3.5::float8::int, 2::bool, true::int, true::text, ' 12 '::text::int;
----
int4:int4|int4:int4|int4:int4|int4:int4|bool:bool|int4:int4|text:text|int4:int4
3|-3|2|4|t|1|true|12

SELECT 'NaN'::numeric::int;
----
ERROR 0A000: cannot convert NaN to integer

SELECT 1e10::float8::int;
----
ERROR 22003: integer out of range

SELECT 1::int8::bool;
----
ERROR 42846: cannot cast type bigint to boolean

SELECT date '2024-01-01'::int;
----
ERROR 42846: cannot cast type date to integer

SELECT 1::missing;
----
ERROR 42704: type "missing" does not exist

-- NULLIF keeps the type of its first argument wherever an operator compares the two as they are.
SELECT nullif(d, ts) + 1, nullif(d, tz), nullif(ts, tz), nullif(ts, d), nullif(tz, d), nullif(d, d + time '00:00') FROM (VALUES (date '2024-01-02', timestamp '2024-01-01', timestamptz '2024-01-03')) v(d, ts, tz);
----
?column?:date|nullif:date|nullif:timestamp|nullif:timestamp|nullif:timestamptz|nullif:date
2024-01-03|2024-01-02|2024-01-01 00:00:00|2024-01-01 00:00:00|2024-01-03 00:00:00+00|NULL

SELECT nullif('a'::name, 'b'::text), nullif('a'::text, 'a'::name), nullif('a'::varchar, 'b'::name), nullif(1::int2, 2::int8), nullif(1, 2.5), nullif(1::float4, 2::float8), nullif(1, 2::float4), nullif('a'::char(2), 'b'::text), nullif(time '01:00', interval '2h');
----
nullif:name|nullif:text|nullif:text|nullif:int2|nullif:numeric|nullif:float4|nullif:float8|nullif:text|nullif:interval
a|NULL|a|1|1|1|1|a|01:00:00

CREATE TABLE nullif_default (d date, ts timestamp, e date GENERATED ALWAYS AS (nullif(d, ts) + 1) STORED);
----
CREATE TABLE

INSERT INTO nullif_default VALUES ('2024-01-01', '2024-01-01'), ('2024-01-01', '2024-01-01 01:00') RETURNING e;
----
e:date
NULL
2024-01-02
