CREATE TABLE mixed AS SELECT g AS id, g / 7 AS rising, g % 5 AS part, nullif(g * 37 % 23, 4) AS n,
  (ARRAY[-9223372036854775807 - 1, 9223372036854775807, 9223372036854775806, 0, -1, 1, 4611686018427387904])[1 + g * 3 % 8] AS big,
  (ARRAY['NaN', '-NaN', '-0', '0', 'Infinity', '-Infinity', '1e-300', '-2.5', '0.1', '0.30000000000000004', '0.3']::float8[])[1 + g * 7 % 12] AS f,
  (g * 53 % 101 - 50) / 7.0::float8 AS real, (nullif(g * 29 % 41, 7) / 4.0 - 5)::numeric(6, 2) AS price,
  (ARRAY[1.0, 1.00, 1, -1.5, 'NaN', 1e30, -1e30, 0.000, 123456789.123456789, 123456789.123456788]::numeric[])[1 + g * 5 % 11] AS d,
  nullif(repeat('https://a.example/', g % 3) || repeat('x', g * 11 % 19) || (ARRAY['', 'é', 'b', 'ab'])[1 + g % 4], 'xxb') AS s,
  (ARRAY['', '\x00', '\x0000', '\x61', '\x6100', '\x610000000000000000000000000000000000', '\x61000000000000000000000000000000000001', '\xff']::bytea[])[1 + g * 5 % 9] AS b,
  (ARRAY['a', 'a ', 'A', 'b  ', ''])[1 + g % 6]::char(4) AS padded, (ARRAY['1 mon', '30 days', '29 days 25 hours', '-1 day']::interval[])[1 + g % 5] AS span
  FROM generate_series(1, 300) g;
----
SELECT 300

-- Keys of one word, at their extremes, and keys that the rows are in the order of already.
SELECT (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY big, n DESC, id) q) AS k0,
  (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY big DESC NULLS LAST, id DESC) q) AS k1,
  (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY f, id) q) AS k2,
  (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY f DESC, n NULLS FIRST, rising, id) q) AS k3,
  (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY rising DESC, id) q) AS k4,
  (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY n, -id) q) AS k5;
----
k0:text|k1:text|k2:text|k3:text|k4:text|k5:text
8d21f70e17fddeb30996dfb8a2c6fda6|94a8b4d1518bfc47bb8ea9e12f705c9c|0af04b07e42866f01eaf1ed2909c48a2|fd6a9aa072ad228f9d78f71d5293c196|5e3d39b5ea20e0677221f8c17251677c|8c8126259b6a63e43d5c618d2844b40c

-- Numerics of one scale, and of many.
SELECT (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY price DESC, id) q) AS k0,
  (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY d, id) q) AS k1,
  (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY d DESC, price, id) q) AS k2;
----
k0:text|k1:text|k2:text
cf7649550f340a3b9db9134b37a49cdc|3a3d61d0d8e4a7cf6a4cbde50b63057e|ee8dbb77e82fba82b1272fd306dbaf7f

-- Strings with long prefixes in common, bytes that differ only in trailing zeros, and types that do not order as their bytes do.
SELECT (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY s, id) q) AS k0,
  (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY s DESC, n, id) q) AS k1,
  (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY b, id) q) AS k2,
  (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY b DESC, id DESC) q) AS k3,
  (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY padded, s, id) q) AS k4,
  (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY span DESC, id) q) AS k5,
  (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY s || id) q) AS k6,
  (SELECT md5(array_agg(id)::text) FROM (SELECT id FROM mixed ORDER BY ARRAY[part, n], id) q) AS k7;
----
k0:text|k1:text|k2:text|k3:text|k4:text|k5:text|k6:text|k7:text
c2d1a3109d93b2920a1abb51b6aeee9e|0bfddaf5f7f59dff6b1fbc8b5cb384d7|7ac5cef6328c70a0c02f5005ac6002e5|f7ca87cda1e61bc0bb7cd84d0ba6a0f2|99bc6582274dd46ac2bb99808d064069|f110be26f120436ede8e4a19e4b09847|6002955752cee25e7b0402e17f3fad41|a79bef5d3d1179f014c51d3833adb6ad

-- A scan drops the rows and pages that are past a limit's cutoff, whose keys may be NULL.
SELECT 0 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed ORDER BY n DESC, id LIMIT 3) q
UNION ALL SELECT 1 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed ORDER BY n DESC, id LIMIT 3 OFFSET 12) q
UNION ALL SELECT 2 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed ORDER BY n DESC NULLS LAST, id DESC LIMIT 3) q
UNION ALL SELECT 3 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed ORDER BY n NULLS FIRST, id DESC LIMIT 2 OFFSET 12) q
UNION ALL SELECT 4 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed ORDER BY n, id LIMIT 3 OFFSET 286) q
UNION ALL SELECT 5 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed ORDER BY rising DESC, id LIMIT 4) q
UNION ALL SELECT 6 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed ORDER BY big, id DESC LIMIT 2) q
UNION ALL SELECT 7 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed ORDER BY f DESC NULLS LAST, id LIMIT 3) q
UNION ALL SELECT 8 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed ORDER BY f, id DESC LIMIT 3 OFFSET 73) q
UNION ALL SELECT 9 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed ORDER BY d NULLS LAST, id DESC LIMIT 3) q
UNION ALL SELECT 10 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed ORDER BY price DESC NULLS LAST, id LIMIT 3) q
UNION ALL SELECT 11 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed ORDER BY s DESC NULLS LAST, id LIMIT 3) q
UNION ALL SELECT 12 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed ORDER BY b, id DESC LIMIT 3) q
UNION ALL SELECT 13 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed ORDER BY padded, span DESC, id LIMIT 3) q
UNION ALL SELECT 14 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed ORDER BY part, n * real DESC, id LIMIT 3) q ORDER BY 1;
----
k:int4|array_agg:_int4
0|{20,43,66}
1|{296,18,41}
2|{294,271,248}
3|{20,299}
4|{294,20,43}
5|{294,295,296,297}
6|{296,288}
7|{7,12,19}
8|{158,153,146}
9|{296,285,274}
10|{24,65,106}
11|{57,285,45}
12|{297,288,279}
13|{4,34,64}
14|{20,135,250}

-- A key that can fail is not computed for a row that a condition or a join drops.
SELECT 0 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed WHERE part <> 0 ORDER BY 100 / part, id LIMIT 3) q ORDER BY 1;
----
k:int4|array_agg:_int4
0|{4,9,14}

SELECT 0 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed JOIN (VALUES (1), (2)) t(v) ON v = part ORDER BY 100 / part, id LIMIT 3) q
UNION ALL SELECT 1 AS k, array_agg(id) FROM (SELECT mixed.* FROM mixed JOIN (VALUES (1), (2)) t(v) ON v = part ORDER BY n DESC, v DESC, id LIMIT 3) q ORDER BY 1;
----
k:int4|array_agg:_int4
0|{2,7,12}
1|{112,227,66}

-- The rows that an outer join makes up depend on all that it reads.
SELECT v, id FROM mixed RIGHT JOIN generate_series(295, 302) v ON v = id ORDER BY id NULLS FIRST, v LIMIT 3;
----
v:int4|id:int4
301|NULL
302|NULL
295|295

-- Each run starts with no cutoff.
SELECT v, ARRAY(SELECT id FROM mixed WHERE id + 0 * random() > v ORDER BY rising, id LIMIT 2), ARRAY(SELECT id FROM mixed WHERE id > v ORDER BY rising, id LIMIT 2)
  FROM (VALUES (0), (200), (100)) t(v) ORDER BY 1;
----
v:int4|array:_int4|array:_int4
0|{1,2}|{1,2}
100|{101,102}|{101,102}
200|{201,202}|{201,202}

-- Only the first rows of each group are sorted, with those that tie.
SELECT 0 AS k, array_agg(id ORDER BY id), sum(r) FROM (SELECT id, row_number() OVER (PARTITION BY part ORDER BY n DESC, id) AS r FROM mixed) q WHERE r <= 2
UNION ALL SELECT 1 AS k, array_agg(id ORDER BY id), sum(r) FROM (SELECT id, row_number() OVER (PARTITION BY padded ORDER BY s, id DESC) AS r FROM mixed) q WHERE r = 3
UNION ALL SELECT 2 AS k, array_agg(id ORDER BY id), sum(r) FROM (SELECT id, rank() OVER (PARTITION BY part ORDER BY price NULLS FIRST) AS r FROM mixed) q WHERE r < 4
UNION ALL SELECT 3 AS k, array_agg(id ORDER BY id), sum(r) FROM (SELECT id, dense_rank() OVER (PARTITION BY part ORDER BY real DESC) AS r FROM mixed) q WHERE 3 > r
UNION ALL SELECT 4 AS k, array_agg(id ORDER BY id), sum(r) FROM (SELECT id, dense_rank() OVER (ORDER BY rising DESC) AS r FROM mixed) q WHERE r <= 2
UNION ALL SELECT 5 AS k, array_agg(id ORDER BY id), sum(r) FROM (SELECT id, row_number() OVER (PARTITION BY d ORDER BY f, id) AS r FROM mixed) q WHERE r = 1
UNION ALL SELECT 6 AS k, array_agg(id ORDER BY id), sum(r) FROM (SELECT id, row_number() OVER (PARTITION BY f ORDER BY big DESC, id) AS r FROM mixed) q WHERE r = 1 ORDER BY 1;
----
k:int4|array_agg:_int4|sum:numeric
0|{20,43,66,89,112,135,158,181,204,227}|15
1|{38,147,247,292,299}|15
2|{37,41,78,82,99,119,123,140,160,164,201,205,242,246,283,287}|30
3|{19,38,40,59,78,80,141,181,242,282}|15
4|{287,288,289,290,291,292,293,294,295,296,297,298,299,300}|21
5|{11,23,35,47,59,71,83,107,131}|9
6|{3,4,5,6,11,13,19,20,21,22}|10

-- Another call still sees the whole partition.
SELECT id, total FROM (SELECT id, row_number() OVER w, lead(id, 9) OVER w AS total FROM mixed WINDOW w AS (PARTITION BY part ORDER BY real, id)) q
  WHERE row_number = 1 ORDER BY 1;
----
id:int4|total:int4
101|46
202|147
263|208
265|210
284|229

SELECT DISTINCT ON (part, padded) id FROM mixed WHERE part < 2 ORDER BY padded DESC, part, price DESC, id;
----
id:int4
65
161
195
201
270
31
260
236
160
106

-- Workers take whole partitions, unless the query or another window relies on their order.
SELECT md5(array_agg(r)::text) FROM (SELECT sum(n) OVER (PARTITION BY part ORDER BY id) AS r FROM mixed ORDER BY part, id) q;
----
md5:text
12d9a689c5f961065041324e287f556e

SELECT md5(string_agg(r, '' ORDER BY id)) FROM (SELECT id, ROW(rank() OVER (PARTITION BY part, n ORDER BY price), count(*) OVER (PARTITION BY part), sum(id) OVER (PARTITION BY part ORDER BY n),
  count(*) OVER (PARTITION BY d), lag(s) OVER (PARTITION BY span, padded ORDER BY id), count(*) OVER (ORDER BY part), count(*) OVER ())::text AS r
  FROM mixed ) q;
----
md5:text
f43fe972ee9f3f419ffaa683fc0c65b5

SELECT md5(string_agg(r, '' ORDER BY id)) FROM (SELECT id, ROW(rank() OVER (PARTITION BY part ORDER BY n), sum(id + (random() * 0)::int) OVER (PARTITION BY part))::text AS r
  FROM mixed ) q;
----
md5:text
f124c3c45bb4e5a9105772c4bb03c35a

-- Counts, sums, means and extremes of words, and those for which words will not do.
SELECT md5(string_agg(r, '' ORDER BY id)) FROM (SELECT id, ROW(count(n) OVER w, sum(n) OVER w, avg(n) OVER w, sum(big) OVER w, sum(price) OVER w, avg(price) FILTER (WHERE id % 3 > 0) OVER w, sum(d) OVER w,
  sum(real) OVER w, avg(real) OVER w, sum(real::float4) OVER w, sum(f) OVER w, sum(-0.0::float8 * part) OVER w, min(big) OVER w, max(big) OVER w, min(real) OVER w, max(real) OVER w,
  min(price) OVER w, max(f) OVER w, min(d) OVER w)::text AS r
  FROM mixed WINDOW w AS (PARTITION BY part ORDER BY id ROWS BETWEEN 9 PRECEDING AND 2 PRECEDING)) q;
----
md5:text
861356eaa4769574aee9d5f18a7801d4

SELECT md5(string_agg(r, '' ORDER BY id)) FROM (SELECT id, ROW(sum(real) OVER (ORDER BY id), sum(real) OVER (PARTITION BY part), sum(n::float8) OVER (ORDER BY id ROWS BETWEEN 3 FOLLOWING AND 50 FOLLOWING),
  max(n) OVER (PARTITION BY part ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), min(id) OVER (ORDER BY rising DESC RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING),
  sum(price) OVER (ORDER BY n RANGE BETWEEN 5 FOLLOWING AND 6 FOLLOWING), avg(id) OVER (ORDER BY price GROUPS BETWEEN 2 PRECEDING AND 3 PRECEDING))::text AS r
  FROM mixed ) q;
----
md5:text
4cfd1bdab2f18b13a50ed2680d188d00

SELECT sum(x) OVER (ROWS 1 PRECEDING) FROM (VALUES (1e308::float8), (1e308), (1), (1), (1), (1)) t(x);
----
ERROR 22003: value out of range: overflow

-- Percentiles are selected, in either direction.
SELECT part, percentile_cont(ARRAY[0.5, 0, NULL, 0.99, 0.5, 0.25]) WITHIN GROUP (ORDER BY real) AS a, percentile_cont(0.3) WITHIN GROUP (ORDER BY n DESC) AS b,
  percentile_disc(ARRAY[0, 0.2, 0.6, 0.9, 1]) WITHIN GROUP (ORDER BY big) AS c, percentile_disc(ARRAY[0, 0.2, 0.85, 1]) WITHIN GROUP (ORDER BY f DESC) AS d,
  percentile_disc(0.5) WITHIN GROUP (ORDER BY -0.0::float8 * part) AS e, percentile_disc(0.5) WITHIN GROUP (ORDER BY n) FILTER (WHERE part > 0) AS f,
  percentile_disc(0.5) WITHIN GROUP (ORDER BY price) AS g FROM mixed GROUP BY part ORDER BY part;
----
part:int4|a:_float8|b:float8|c:_int8|d:_float8|e:float8|f:int4|g:numeric
0|{0.42857142857142855,-6.285714285714286,NULL,7.058571428571428,0.42857142857142855,-2.928571428571429}|14|{-9223372036854775808,-1,4611686018427387904,9223372036854775807,9223372036854775807}|{NaN,Infinity,-2.5,-Infinity}|-0|NULL|0.25
1|{-0.07142857142857142,-7.142857142857143,NULL,7.058571428571428,-0.07142857142857142,-3.607142857142857}|17|{-9223372036854775808,-1,4611686018427387904,9223372036854775807,9223372036854775807}|{NaN,Infinity,-2.5,-Infinity}|-0|13|0.00
2|{0.07142857142857142,-7.142857142857143,NULL,7.058571428571428,0.07142857142857142,-3.607142857142857}|15|{-9223372036854775808,-1,4611686018427387904,9223372036854775807,9223372036854775807}|{NaN,Infinity,-2.5,-Infinity}|-0|11|0.00
3|{-0.2857142857142857,-7,NULL,6.344285714285713,-0.2857142857142857,-3.642857142857143}|16|{-9223372036854775808,-1,4611686018427387904,9223372036854775807,9223372036854775807}|{NaN,Infinity,-2.5,-Infinity}|-0|10|0.00
4|{0.07142857142857145,-6.714285714285714,NULL,6.772857142857142,0.07142857142857145,-3.357142857142857}|16.900000000000002|{-9223372036854775808,-1,4611686018427387904,9223372036854775807,9223372036854775807}|{NaN,Infinity,-2.5,-Infinity}|-0|13|0.25

-- Numerics of mixed scale are compared, and a mode reads every value.
SELECT part, percentile_disc(ARRAY[0, 0.2, 0.7, 1]) WITHIN GROUP (ORDER BY d DESC)::float8[] AS a, percentile_disc(0.4) WITHIN GROUP (ORDER BY price DESC) AS b,
  mode() WITHIN GROUP (ORDER BY n) AS c, mode() WITHIN GROUP (ORDER BY price DESC) AS d, mode() WITHIN GROUP (ORDER BY real) AS e FROM mixed GROUP BY part ORDER BY part;
----
part:int4|a:_float8|b:numeric|c:int4|d:numeric|e:float8
0|{NaN,1e+30,0,-1e+30}|1.00|1|5.00|-6.285714285714286
1|{NaN,1e+30,0,-1e+30}|1.25|0|4.50|-7.142857142857143
2|{NaN,1e+30,1,-1e+30}|0.75|5|4.75|-7.142857142857143
3|{NaN,1e+30,1,-1e+30}|1.25|0|4.75|-7
4|{NaN,1e+30,1,-1e+30}|1.25|0|5.00|-6.714285714285714

-- A bounded sort keeps the rows that tie with its last.
SELECT 0 AS k, count(*), sum(id) FROM (SELECT id FROM mixed ORDER BY part DESC FETCH FIRST 2 ROWS WITH TIES) q
UNION ALL SELECT 1, count(*), sum(id) FROM (SELECT id FROM mixed ORDER BY n DESC, d FETCH FIRST 3 ROWS WITH TIES) q
UNION ALL SELECT 2, count(*), sum(rising) FROM (SELECT rising FROM mixed ORDER BY rising DESC OFFSET 6 FETCH FIRST 3 ROWS WITH TIES) q ORDER BY 1;
----
k:int4|count:int8|sum:int8
0|60|9090
1|3|520
2|8|329
