CREATE TABLE readings AS SELECT g AS id, g % 3 / 2 AS part, g / 4 AS peer, nullif(g * 37 % 101, 5) AS n,
  CASE WHEN g % 97 = 0 THEN 0.125 WHEN g % 61 = 0 THEN 1e20 ELSE g * 7 % 13 END AS d, nullif(chr(97 + g * 11 % 26), 'c') AS s FROM generate_series(1, 400) g;
----
SELECT 400

-- Frames that move. The scale of a sum is that of the rows in its frame, and rows are collected in order.
SELECT md5(string_agg(a, '' ORDER BY id)) AS exact, md5(string_agg(b, '' ORDER BY id)) AS others, md5(string_agg(c, '' ORDER BY id)) AS collected FROM (SELECT id,
  (count(*) OVER w, count(n) OVER w, sum(n) OVER w, sum(d) OVER w, avg(d) FILTER (WHERE id % 5 > 0) OVER w, stddev(n) OVER w, sum(id::int8) OVER w)::text AS a,
  (min(n) OVER w, max(s) OVER w, bit_xor(n) OVER w, sum(n::float8) OVER w, avg(n * interval '1 hour') OVER w, max(ARRAY[n, id]) OVER w)::text AS b,
  ROW(string_agg(s, id::text) OVER w, array_agg(n) OVER w, json_agg(s) FILTER (WHERE n > 50) OVER w)::text AS c
  FROM readings WINDOW w AS (PARTITION BY part ORDER BY id ROWS BETWEEN 70 PRECEDING AND 3 FOLLOWING)) q;
----
exact:text|others:text|collected:text
ed6e77aeebe6844e61ab8ca95c777f98|442f2a13e4c1cfe8b9b806a2485cfb88|9534df99e9964c0c3e14edb110112432

SELECT md5(string_agg(a, '' ORDER BY id)) AS exact, md5(string_agg(b, '' ORDER BY id)) AS others, md5(string_agg(c, '' ORDER BY id)) AS collected FROM (SELECT id,
  (count(*) OVER w, count(n) OVER w, sum(n) OVER w, sum(d) OVER w, avg(d) FILTER (WHERE id % 5 > 0) OVER w, stddev(n) OVER w, sum(id::int8) OVER w)::text AS a,
  (min(n) OVER w, max(s) OVER w, bit_xor(n) OVER w, sum(n::float8) OVER w, avg(n * interval '1 hour') OVER w, max(ARRAY[n, id]) OVER w)::text AS b,
  ROW(string_agg(s, id::text) OVER w, array_agg(n) OVER w, json_agg(s) FILTER (WHERE n > 50) OVER w)::text AS c
  FROM readings WINDOW w AS (PARTITION BY part ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)) q;
----
exact:text|others:text|collected:text
535bfb744741436c8634797fdc5088be|4e7bb4774c53f172ae689c03ba152cec|cecf11f9218b49e22d240d501346fb47

SELECT md5(string_agg(a, '' ORDER BY id)) AS exact, md5(string_agg(b, '' ORDER BY id)) AS others, md5(string_agg(c, '' ORDER BY id)) AS collected FROM (SELECT id,
  (count(*) OVER w, count(n) OVER w, sum(n) OVER w, sum(d) OVER w, avg(d) FILTER (WHERE id % 5 > 0) OVER w, stddev(n) OVER w, sum(id::int8) OVER w)::text AS a,
  (min(n) OVER w, max(s) OVER w, bit_xor(n) OVER w, sum(n::float8) OVER w, avg(n * interval '1 hour') OVER w, max(ARRAY[n, id]) OVER w)::text AS b,
  ROW(string_agg(s, id::text) OVER w, array_agg(n) OVER w, json_agg(s) FILTER (WHERE n > 50) OVER w)::text AS c
  FROM readings WINDOW w AS (PARTITION BY part ORDER BY id ROWS BETWEEN 2 FOLLOWING AND 4 FOLLOWING)) q;
----
exact:text|others:text|collected:text
347f2730c8cf4217823e139c85ae4365|e8f1cea8a8bb5913b0a6f1e0e6379150|f8f702c66286f61a2f89b4a323ee4f98

SELECT md5(string_agg(a, '' ORDER BY id)) AS exact, md5(string_agg(b, '' ORDER BY id)) AS others, md5(string_agg(c, '' ORDER BY id)) AS collected FROM (SELECT id,
  (count(*) OVER w, count(n) OVER w, sum(n) OVER w, sum(d) OVER w, avg(d) FILTER (WHERE id % 5 > 0) OVER w, stddev(n) OVER w, sum(id::int8) OVER w)::text AS a,
  (min(n) OVER w, max(s) OVER w, bit_xor(n) OVER w, sum(n::float8) OVER w, avg(n * interval '1 hour') OVER w, max(ARRAY[n, id]) OVER w)::text AS b,
  ROW(string_agg(s, id::text) OVER w, array_agg(n) OVER w, json_agg(s) FILTER (WHERE n > 50) OVER w)::text AS c
  FROM readings WINDOW w AS (PARTITION BY part ORDER BY id ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW)) q;
----
exact:text|others:text|collected:text
5fd3734c92543b6df4be6734b8dd0eb5|f3db4b7523e3c4b61093fb550ba40392|4fad3c15b5b1cedb664cedb1373b308a

SELECT md5(string_agg(a, '' ORDER BY id)) AS exact, md5(string_agg(b, '' ORDER BY id)) AS others, md5(string_agg(c, '' ORDER BY id)) AS collected FROM (SELECT id,
  (count(*) OVER w, count(n) OVER w, sum(n) OVER w, sum(d) OVER w, avg(d) FILTER (WHERE id % 5 > 0) OVER w, stddev(n) OVER w, sum(id::int8) OVER w)::text AS a,
  (min(n) OVER w, max(s) OVER w, bit_xor(n) OVER w, sum(n::float8) OVER w, avg(n * interval '1 hour') OVER w, max(ARRAY[n, id]) OVER w)::text AS b,
  ROW(length(string_agg(s, '--') OVER w))::text AS c
  FROM readings WINDOW w AS (PARTITION BY part ORDER BY peer RANGE BETWEEN 30 PRECEDING AND 20 FOLLOWING EXCLUDE TIES)) q;
----
exact:text|others:text|collected:text
4cf6ef10bcb21b4678f0ba6940b71c63|1cecbfba59756677c447e513392f27ff|7efb569584815d78e14ddb9b5042c6bb

SELECT md5(string_agg(a, '' ORDER BY id)) AS exact, md5(string_agg(b, '' ORDER BY id)) AS others, md5(string_agg(c, '' ORDER BY id)) AS collected FROM (SELECT id,
  (count(*) OVER w, count(n) OVER w, sum(n) OVER w, sum(d) OVER w, avg(d) FILTER (WHERE id % 5 > 0) OVER w, stddev(n) OVER w, sum(id::int8) OVER w)::text AS a,
  (min(n) OVER w, max(s) OVER w, bit_xor(n) OVER w, sum(n::float8) OVER w, avg(n * interval '1 hour') OVER w, max(ARRAY[n, id]) OVER w)::text AS b,
  ROW(length(string_agg(s, '--') OVER w))::text AS c
  FROM readings WINDOW w AS (PARTITION BY part ORDER BY peer DESC GROUPS BETWEEN 40 PRECEDING AND 2 PRECEDING)) q;
----
exact:text|others:text|collected:text
c2cc629027bc38af943f22a6db60bccb|2318a9e09c939b04549866a61bafbe88|48d68ff1b23d676ce54f6cce47ab43f3

SELECT md5(string_agg(a, '' ORDER BY id)) AS exact, md5(string_agg(b, '' ORDER BY id)) AS others, md5(string_agg(c, '' ORDER BY id)) AS collected FROM (SELECT id,
  (count(*) OVER w, count(n) OVER w, sum(n) OVER w, sum(d) OVER w, avg(d) FILTER (WHERE id % 5 > 0) OVER w, stddev(n) OVER w, sum(id::int8) OVER w)::text AS a,
  (min(n) OVER w, max(s) OVER w, bit_xor(n) OVER w, sum(n::float8) OVER w, avg(n * interval '1 hour') OVER w, max(ARRAY[n, id]) OVER w)::text AS b,
  ROW(length(string_agg(s, '--') OVER w))::text AS c
  FROM readings WINDOW w AS (PARTITION BY part ORDER BY peer GROUPS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE GROUP)) q;
----
exact:text|others:text|collected:text
5639a364c944e527d901e8f05708cc4e|938ae57def9857fe181e248d4b2e1694|819ce6af0c8839cba351efcdf2e030d4

SELECT max(x), min(x) FROM (SELECT sum(g) OVER (ORDER BY g ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) x, sum(g::float8) OVER (ORDER BY g ROWS 2500 PRECEDING) f FROM generate_series(1, 5000) g) q WHERE f::int % 7 = 0;
----
max:int8|min:int8
12502485|29985

-- Rows with one frame share its value.
SELECT cardinality(array_agg(s) OVER ()), length(string_agg(s, ',') OVER ()), jsonb_array_length(jsonb_agg(s) OVER ()) FROM (SELECT md5(g::text) s FROM generate_series(1, 20000) g) b LIMIT 2;
----
cardinality:int4|length:int4|jsonb_array_length:int4
20000|659999|20000
20000|659999|20000

-- Only the results that are read are computed.
SELECT cardinality(array_agg(md5(g::text)) OVER (ROWS UNBOUNDED PRECEDING)) FROM generate_series(1, 20000) g LIMIT 2;
----
cardinality:int4
1
2
