-- These give the same answers whether a subquery runs for each row or becomes a join, as it does on shards and with tiny thresholds.
CREATE TABLE o (id int, d int, n numeric, t text);
----
CREATE TABLE

CREATE TABLE i (id int, v int, t text);
----
CREATE TABLE

INSERT INTO o VALUES (1, 1, 1.0, '1'), (2, 0, 1.00, 'x'), (3, 2, 2, '3'), (NULL, 1, NULL, NULL), (1, 5, 1.000, '1');
----
INSERT 0 5

INSERT INTO i VALUES (1, 1, '10'), (1, 2, '20'), (2, 0, 'bad'), (3, NULL, '30'), (5, 0, 'bad'), (NULL, 4, '40');
----
INSERT 0 6

-- A count of no rows is 0, and NULL is an outer value like any other.
SELECT id, (SELECT count(*) FROM i WHERE i.id = o.id), (SELECT count(*) + 1 FROM i WHERE i.id IS NOT DISTINCT FROM o.id) FROM o;
----
id:int4|count:int8|?column?:int8
1|2|3
2|1|2
3|1|2
NULL|0|2
1|2|3

SELECT id, (SELECT count(*) FROM i WHERE i.id = o.id OR o.id IS NULL), (SELECT max(v) + o.d FROM i WHERE i.id < o.id) FROM o;
----
id:int4|count:int8|?column?:int4
1|2|NULL
2|1|2
3|1|4
NULL|6|NULL
1|2|NULL

SELECT id, (SELECT count(*) FROM i WHERE i.id = o.id HAVING count(*) < 2) FROM o;
----
id:int4|count:int8
1|NULL
2|1
3|1
NULL|0
1|NULL

-- Equal outer values that can be told apart get answers of their own.
SELECT n, (SELECT max(i.t || o.n) FROM i WHERE i.id = o.n) FROM o;
----
n:numeric|max:text
1.0|201.0
1.00|201.00
2|bad2
NULL|NULL
1.000|201.000

-- Rows that no outer row asks for raise no error, nor do those behind a guard.
SELECT id, (SELECT sum(12 / v) FROM i WHERE i.id = o.id) FROM o WHERE id <> 2;
----
id:int4|sum:int8
1|18
3|NULL
1|18

SELECT id, (SELECT count(*) FROM i WHERE i.id = o.id AND i.t::int > 10) FROM o WHERE id <> 2;
----
id:int4|count:int8
1|1
3|1
1|1

SELECT id, CASE WHEN d <> 0 THEN (SELECT sum(12 / v) FROM i WHERE i.id = o.id) END FROM o;
----
id:int4|case:int8
1|18
2|NULL
3|NULL
NULL|NULL
1|18

SELECT id, CASE d WHEN 0 THEN -1 ELSE (SELECT sum(12 / v) FROM i WHERE i.id = o.id) END FROM o;
----
id:int4|sum:int8
1|18
2|-1
3|NULL
NULL|NULL
1|18

SELECT id FROM o WHERE d = 0 OR (SELECT sum(v / o.d) FROM i WHERE i.id = o.id) > 0;
----
id:int4
1
2

SELECT id, coalesce(nullif(d, 1), (SELECT sum(12 / v) FROM i WHERE i.id = o.id)) FROM o;
----
id:int4|coalesce:int8
1|18
2|0
3|2
NULL|NULL
1|5

SELECT sum((SELECT sum(12 / v) FROM i WHERE i.id = o.id)) FILTER (WHERE d <> 0) FROM o;
----
sum:numeric
36

SELECT id, d <> 0 AND 10 / d IN (SELECT v * 10 FROM i WHERE i.id = o.id) FROM o;
----
id:int4|?column?:bool
1|t
2|f
3|NULL
NULL|f
1|f

SELECT id, (SELECT sum(12 / v) FROM i WHERE i.id = o.id) FROM o;
----
ERROR 22012: division by zero

SELECT id FROM o WHERE id <> 2 AND 0 < (SELECT 12 / sum(v) FROM i WHERE i.id = o.id);
----
id:int4
1
1

SELECT id FROM (SELECT id, (SELECT min(v) FROM i WHERE i.id = o.id) AS m FROM o WHERE id <> 2) s WHERE 12 / m > 0;
----
id:int4
1
1

SELECT id FROM o WHERE id <> 2 AND d IN (SELECT 2 / v FROM i WHERE i.id = o.id);
----
id:int4
1

-- A second row is an error only where the value is needed.
SELECT id, (SELECT v FROM i WHERE i.id = o.id) FROM o;
----
ERROR 21000: more than one row returned by a subquery used as an expression

SELECT id, CASE WHEN id <> 1 THEN (SELECT v FROM i WHERE i.id = o.id) END FROM o;
----
id:int4|case:int4
1|NULL
2|0
3|NULL
NULL|NULL
1|NULL

-- IN and NOT IN have three values.
SELECT id, d, d IN (SELECT v FROM i WHERE i.id = o.id), d NOT IN (SELECT v FROM i WHERE i.id = o.id), d > ALL (SELECT v FROM i WHERE i.id <= o.id) FROM o;
----
id:int4|d:int4|?column?:bool|?column?:bool|?column?:bool
1|1|t|f|f
2|0|t|f|f
3|2|NULL|NULL|f
NULL|1|f|t|t
1|5|f|t|t

SELECT id, d FROM o WHERE d NOT IN (SELECT v FROM i WHERE i.id = o.id);
----
id:int4|d:int4
NULL|1
1|5

SELECT id, d FROM o WHERE EXISTS (SELECT FROM i WHERE i.id = o.id AND v > d) OR NOT EXISTS (SELECT FROM i WHERE i.id = o.id LIMIT 1);
----
id:int4|d:int4
1|1
NULL|1

-- Limits, orders and windows hold for each outer row.
SELECT id, ARRAY(SELECT t FROM i WHERE i.id <= o.id ORDER BY v DESC, t LIMIT 2 OFFSET 1) FROM o;
----
id:int4|array:_text
1|{10}
2|{10,bad}
3|{20,10}
NULL|{}
1|{10}

SELECT id, (SELECT string_agg(t, ',') FROM (SELECT t FROM i WHERE i.id <= o.id ORDER BY t DESC) s) FROM o;
----
id:int4|string_agg:text
1|20,10
2|bad,20,10
3|bad,30,20,10
NULL|NULL
1|20,10

SELECT o.id, d, s.t FROM o LEFT JOIN LATERAL (SELECT t FROM i WHERE i.id = o.id ORDER BY v DESC LIMIT d) s ON true;
----
id:int4|d:int4|t:text
1|1|20
2|0|NULL
3|2|30
NULL|1|NULL
1|5|20
1|5|10

SELECT o.id, s.id FROM o, LATERAL (SELECT id FROM i WHERE i.id <= o.id ORDER BY id FETCH FIRST 1 ROW WITH TIES) s;
----
id:int4|id:int4
1|1
1|1
2|1
2|1
3|1
3|1
1|1
1|1

SELECT o.id, s.* FROM o, LATERAL (SELECT DISTINCT ON (id) id, t, count(*) OVER () FROM i WHERE i.id <= o.id ORDER BY id, t DESC) s;
----
id:int4|id:int4|t:text|count:int8
1|1|20|2
2|1|20|3
2|2|bad|3
3|1|20|4
3|2|bad|4
3|3|30|4
1|1|20|2

SELECT id, (SELECT t FROM i WHERE i.id = o.id LIMIT -1) FROM o;
----
ERROR 2201W: LIMIT must not be negative

SELECT id, (WITH w AS (SELECT v FROM i WHERE i.id = o.id) SELECT count(*) FROM w a, w b) FROM o;
----
id:int4|count:int8
1|4
2|1
3|1
NULL|0
1|4

SELECT id, (SELECT count(*) FROM (SELECT v FROM i WHERE i.id = o.id UNION SELECT o.d) s FULL JOIN i USING (v)) FROM o;
----
id:int4|count:int8
1|6
2|6
3|7
NULL|6
1|7

SELECT o.id, d, s.* FROM o, LATERAL (SELECT sum(v) OVER (ORDER BY v ROWS o.d PRECEDING) FROM i WHERE i.id = o.id) s;
----
id:int4|d:int4|sum:int8
1|1|1
1|1|3
2|0|0
3|2|NULL
1|5|1
1|5|3

SELECT id, ARRAY(SELECT t FROM (SELECT t FROM i WHERE i.id = o.id ORDER BY t DESC) s UNION ALL SELECT 'last') FROM o;
----
id:int4|array:_text
1|{20,10,last}
2|{bad,last}
3|{30,last}
NULL|{last}
1|{20,10,last}

SELECT id, (SELECT max(s) FROM (SELECT id, sum(t::int) OVER (PARTITION BY id) s FROM i) w WHERE w.id = o.id) FROM o WHERE id <> 2;
----
id:int4|max:int8
1|30
3|30
1|30

SELECT id, (SELECT s FROM (SELECT id, sum(t::int) s FROM i GROUP BY id) g WHERE g.id = o.id) FROM o WHERE id <> 2;
----
id:int4|s:int8
1|30
3|30
1|30

-- The outer rows keep their order.
SELECT t, (SELECT max(v) FROM i WHERE i.id = o.id) FROM o ORDER BY d DESC, id LIMIT 4;
----
t:text|max:int4
1|2
3|NULL
1|2
NULL|NULL

SELECT t, (SELECT sum(v + 1) FROM i WHERE i.id = s.id) FROM (SELECT id, t FROM o ORDER BY d DESC, id LIMIT 4) s ORDER BY 1;
----
t:text|sum:int8
1|5
1|5
3|NULL
NULL|NULL

-- In a join's condition, and in SET.
SELECT o.id, i.t FROM o LEFT JOIN i ON i.v = (SELECT max(v) FROM i j WHERE j.id = o.id);
----
id:int4|t:text
2|bad
2|bad
1|20
1|20
3|NULL
NULL|NULL

UPDATE o SET d = (SELECT sum(v) + o.d FROM i WHERE i.id = o.id) RETURNING id, d;
----
id:int4|d:int4
1|4
2|0
3|NULL
NULL|NULL
1|8

-- A view's column is computed only where it is used.
CREATE VIEW ratios AS SELECT id, v, 10 / v AS ratio FROM i;
----
CREATE VIEW

SELECT sum(ratio) FILTER (WHERE v <> 0), max(CASE WHEN v <> 0 THEN ratio END) FROM ratios;
----
sum:int8|max:int4
17|10

SELECT ratio FROM ratios JOIN (VALUES (1), (3)) k (id) USING (id);
----
ratio:int4
10
5
NULL

SELECT k.id, ratio FROM (VALUES (1), (4)) k (id) LEFT JOIN ratios USING (id);
----
id:int4|ratio:int4
1|10
1|5
4|NULL

SELECT CASE WHEN v <> 0 THEN ratio END, row_number() OVER (ORDER BY id, v) FROM ratios ORDER BY 2;
----
case:int4|row_number:int8
10|1
5|2
NULL|3
NULL|4
NULL|5
2|6

SELECT count(*) FROM i WHERE concat(v) <> '0' AND 10 / v = 10;
----
count:int8
1

SELECT count(*) FROM i WHERE 10 / v = 10 AND v <> 0;
----
count:int8
1
