CREATE TABLE visit AS SELECT n AS id, n / 8 AS session, n * 37 % 101 * 1000003::int8 AS visitor, nullif(n % 4, 0) AS kind,
    nullif(repeat('page', n % 7) || n % 13, '0') AS page, round(n % 5, n % 3) * (CASE WHEN n % 11 = 0 THEN 1e30 ELSE 1 END) AS amount,
    ('{0,-0,NaN,1.5,NULL}'::float8[])[n % 5 + 1] AS speed, (n % 6)::char(3) AS code
FROM generate_series(1, 600) n;
----
SELECT 600

-- With no keys, workers divide the rows of each DISTINCT call by its arguments.
SELECT count(DISTINCT visitor), count(DISTINCT page), count(DISTINCT amount), count(DISTINCT speed), count(DISTINCT code),
    sum(DISTINCT session), count(*), min(page), sum(id), count(DISTINCT visitor) FILTER (WHERE kind = 2 AND id < 99), regr_count(DISTINCT kind, session)
FROM visit;
----
count:int8|count:int8|count:int8|count:int8|count:int8|sum:int8|count:int8|min:text|sum:int8|count:int8|regr_count:int8
101|90|9|3|6|2850|600|1|180300|25|225

SELECT count(DISTINCT visitor), avg(DISTINCT session), count(*), max(page) FROM visit WHERE id < 0;
----
count:int8|avg:numeric|count:int8|max:text
0|NULL|0|NULL

-- An argument is not computed for a row that its FILTER drops.
SELECT count(DISTINCT 60 / (id % 5)) FILTER (WHERE id % 5 > 0), count(DISTINCT page) FROM visit;
----
count:int8|count:int8
4|90

SELECT count(DISTINCT 60 / (id % 5)), count(DISTINCT page) FROM visit;
----
ERROR 22012: division by zero

SELECT least_id, (SELECT count(DISTINCT visitor) + count(DISTINCT page) FROM visit WHERE id > least_id) FROM (VALUES (0), (590), (600)) v(least_id);
----
least_id:int4|?column?:int8
0|191
590|20
600|0

SELECT kind, count(DISTINCT visitor), count(DISTINCT page) FILTER (WHERE id < 30), sum(id) FILTER (WHERE session > 70), array_agg(id ORDER BY id DESC) FILTER (WHERE id < 9)
FROM visit GROUP BY kind;
----
kind:int4|count:int8|count:int8|sum:int8|array_agg:_int4
1|101|8|4664|{5,1}
2|101|7|4672|{6,2}
3|101|7|4680|{7,3}
NULL|101|7|5256|{8,4}

-- Many groups: of narrow rows, of wide ones, and of rows that come together.
SELECT count(*), sum(n * n), sum(total * n) FROM (SELECT count(*) AS n, sum(id) AS total FROM visit GROUP BY visitor) g;
----
count:int8|sum:numeric|sum:numeric
101|3570|1072785

SELECT count(*), sum(n * n), sum(total * n) FROM (SELECT count(*) AS n, sum(id) AS total FROM visit GROUP BY page, kind, amount, speed, code) g;
----
count:int8|sum:numeric|sum:numeric
600|600|180300

SELECT count(*), sum(n * n), sum(total * session) FROM (SELECT session, count(*) AS n, sum(id) AS total FROM visit GROUP BY session) g;
----
count:int8|sum:numeric|sum:numeric
76|4786|8943500

-- One of a join's keys is unique, and the others must still be equal.
SELECT count(*), sum(a.id) FROM visit a JOIN visit b ON b.id = a.id + 364 AND b.page = a.page AND b.kind = a.kind;
----
count:int8|sum:int8
175|20613

SELECT count(*), count(b.id) FROM visit a LEFT JOIN visit b ON b.id = a.id + 13 AND b.page = a.page;
----
count:int8|count:int8
600|0

SELECT count(*), sum(a.id) FROM visit a JOIN visit b ON b.id = a.id + 55 AND b.amount = a.amount;
----
count:int8|sum:int8
545|148785

-- The side in memory is the one that is yielded.
SELECT count(*), sum(id) FROM visit a WHERE id < 150 AND NOT EXISTS (SELECT FROM visit b WHERE b.visitor * 2 = a.visitor);
----
count:int8|sum:int8
73|5449

SELECT count(*), sum(id) FROM visit a WHERE id < 90 AND EXISTS (SELECT FROM visit b WHERE b.visitor * 2 = a.visitor);
----
count:int8|sum:int8
45|2010

-- LIKE seeks its longest literal in a way that reads on into the next rows.
CREATE TABLE word AS SELECT repeat('x', n % 5) || ('{Kelvin,Kelvin,kel,vin,KELVIN,élan,ÉLAN,"",a_b,a@b}'::text[])[n % 10 + 1] || repeat('yz', n % 23) AS w FROM generate_series(1, 500) n;
----
SELECT 500

SELECT count(*) FILTER (WHERE w LIKE '%elvin%'), count(*) FILTER (WHERE w NOT LIKE '%el%yz%'), count(*) FILTER (WHERE w ILIKE '%kelvin%'),
    count(*) FILTER (WHERE w ILIKE '%Élan'), count(*) FILTER (WHERE w LIKE '%a\_b%'), count(*) FILTER (WHERE w ILIKE '%A`B%'),
    count(*) FILTER (WHERE w LIKE '%' || left(w, 3) || '%'), sum(length(w)), sum(length(regexp_replace(w, '^x*([^y]+)(yz)?.*$', '\1\2')))
FROM word;
----
count:int8|count:int8|count:int8|count:int8|count:int8|count:int8|count:int8|sum:int8|sum:int8
100|356|150|4|50|0|500|13832|2908
