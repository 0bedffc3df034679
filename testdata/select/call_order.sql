-- Calls that can see each other's effects are made a row at a time, wherever they stand.
CREATE SEQUENCE s; CREATE TABLE three AS SELECT generate_series(1, 3) AS n;
----
CREATE SEQUENCE
SELECT 3

SELECT array_agg(nextval('s')), array_agg(currval('s')) FROM three;
----
array_agg:_int8|array_agg:_int8
{1,2,3}|{1,2,3}

SELECT array_agg(nextval('s')), array_agg(lastval()) FILTER (WHERE n > 1) FROM three;
----
array_agg:_int8|array_agg:_int8
{4,5,6}|{5,6}

SELECT currval('s') FROM three WHERE nextval('s') > 0;
----
currval:int8
7
8
9

SELECT a, currval('s') FROM (SELECT nextval('s') AS a FROM three OFFSET 0) q;
----
a:int8|currval:int8
10|10
11|11
12|12

SELECT n FROM three WHERE nextval('s') = currval('s');
----
n:int4
1
2
3

SELECT a, currval('s') FROM (VALUES (nextval('s')), (nextval('s'))) v(a);
----
a:int8|currval:int8
16|16
17|17

SELECT count(*), count(b.n) FROM three a LEFT JOIN three b ON a.n = b.n AND nextval('s') + a.n = currval('s') + b.n;
----
count:int8|count:int8
3|3

ALTER SEQUENCE s RESTART;
----
ALTER SEQUENCE

SELECT currval('s') FROM three a JOIN three b ON a.n = b.n AND nextval('s') + a.n > b.n;
----
currval:int8
1
2
3

SELECT sum(currval('s')) FROM three GROUP BY nextval('s');
----
sum:numeric
5
4
6

WITH w AS (SELECT nextval('s') AS a FROM three) SELECT a, currval('s') FROM w;
----
a:int8|currval:int8
7|7
8|8
9|9

WITH w AS (SELECT nextval('s') AS a FROM three) SELECT a FROM w LIMIT 1;
----
a:int8
10

CREATE TABLE numbered (id serial, n int);
----
CREATE TABLE

INSERT INTO numbered (n) SELECT n FROM three RETURNING id, currval('numbered_id_seq');
----
id:int4|currval:int8
1|1
2|2
3|3

INSERT INTO numbered VALUES (DEFAULT, 1), (DEFAULT, 2) RETURNING id, lastval();
----
id:int4|lastval:int8
4|4
5|5

-- The rows that OFFSET skips use up values too.
SELECT nextval('s'), currval('s') FROM three OFFSET 1;
----
nextval:int8|currval:int8
12|12
13|13

SELECT nextval('s') FROM three ORDER BY n DESC LIMIT 1 OFFSET 1;
----
nextval:int8
15

-- Each row's targets see what its own sort key has set.
SELECT set_config('app.n', n::text, true), current_setting('app.n') FROM three ORDER BY 1 DESC;
----
set_config:text|current_setting:text
3|3
2|2
1|1
