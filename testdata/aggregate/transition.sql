-- Users' aggregates are made of the steps of PostgreSQL's own.
CREATE AGGREGATE spread(float8) (sfunc = float8_accum, stype = float8[], finalfunc = float8_stddev_samp, initcond = '{0,0,0}');
----
CREATE AGGREGATE

CREATE AGGREGATE slope(float8, float8) (sfunc = float8_regr_accum, stype = float8[], finalfunc = float8_regr_slope, initcond = '{0,0,0,0,0,0}');
----
CREATE AGGREGATE

CREATE AGGREGATE mean(int) (sfunc = int4_avg_accum, stype = int8[], finalfunc = int8_avg, initcond = '{0,0}');
----
CREATE AGGREGATE

CREATE AGGREGATE total(int) (sfunc = int4_sum, stype = int8);
----
CREATE AGGREGATE

CREATE AGGREGATE tally(*) (sfunc = int8inc, stype = int8, initcond = '0');
----
CREATE AGGREGATE

SELECT spread(n), slope(3 * n, n), mean(n), total(n), tally(*) FROM unnest(ARRAY[1, NULL, 2, 6]) n;
----
spread:float8|slope:float8|mean:numeric|total:int8|tally:int8
2.6457513110645907|3|3.0000000000000000|9|4

SELECT spread(n), slope(3 * n, n), mean(n), total(n), tally(*) FROM unnest('{}'::int[]) n;
----
spread:float8|slope:float8|mean:numeric|total:int8|tally:int8
NULL|NULL|NULL|NULL|0

SELECT float8_combine('{3,60,200}', '{2,180,200}'), float8_regr_combine('{3,60,200,750,20000,2000}', '{2,180,200,740,57800,-3400}');
----
float8_combine:_float8|float8_regr_combine:_float8
{5,240,6280}|{5,240,6280,1490,95080,8680}

SELECT int8inc(9223372036854775807);
----
ERROR 22003: bigint out of range

-- ~<~ orders by bytes, whatever the collation.
-- ours
CREATE VIEW by_bytes AS SELECT array_agg(s ORDER BY s USING ~<~) AS up, array_agg(s ORDER BY s USING ~>~ NULLS LAST) AS down, array_agg(s ORDER BY s) AS usual
FROM (VALUES ('a' COLLATE "en-x-icu"), ('B'), (NULL), ('c')) t(s);
----
CREATE VIEW

-- ours
SELECT * FROM by_bytes;
----
up:_text|down:_text|usual:_text
{B,a,c,NULL}|{c,a,B,NULL}|{a,B,c,NULL}

-- ours
SELECT pg_get_viewdef('by_bytes') ~ 'USING ~<~ NULLS LAST.*USING ~>~ NULLS LAST', 'a' COLLATE "en-x-icu" ~>=~ 'B', 'a '::char(2) ~<=~ 'a'::char(1);
----
?column?:bool|?column?:bool|?column?:bool
t|t|t

SELECT 1 ORDER BY 1 USING ~<~;
----
ERROR 42883: operator does not exist: integer ~<~ integer
