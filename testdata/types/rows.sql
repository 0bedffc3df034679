SELECT ROW(1, 'a b', NULL, '', ROW('q"', ARRAY[1, 2])), ROW(), ARRAY[(1, 'x'), (2, NULL)]::text, (ROW(1, 2.5)).f2;
----
row:record|row:record|array:text|f2:numeric
(1,"a b",,"","(""q"""""",""{1,2}"")")|()|{"(1,x)","(2,)"}|2.5

CREATE TABLE pets (id int, name text);
----
CREATE TABLE

INSERT INTO pets VALUES (1, 'cat'), (2, NULL), (NULL, NULL);
----
INSERT 0 3

SELECT p::text, p IS NULL, p IS NOT NULL, (p).name, (p).* FROM pets p ORDER BY p;
----
p:text|?column?:bool|?column?:bool|name:text|id:int4|name:text
(,)|t|f|NULL|NULL|NULL
(1,cat)|f|t|cat|1|cat
(2,)|f|f|NULL|2|NULL

-- The row that an outer join makes up is NULL, not a row of NULLs.
SELECT n, p::text, row_to_json(p) FROM generate_series(2, 3) n LEFT JOIN pets p ON id = n ORDER BY n;
----
n:int4|p:text|row_to_json:json
2|(2,)|{"id":2,"name":null}
3|NULL|NULL

-- Between row values, unlike constructors, NULL fields are equal.
SELECT a = b, a < b FROM (VALUES (ROW(1, NULL::int), ROW(1, NULL::int)), (ROW(1, 2), ROW(1, NULL::int))) v(a, b);
----
?column?:bool|?column?:bool
t|f
f|t

SELECT count(DISTINCT (id % 1, id > 0)), (array_agg(s ORDER BY id))[1] FROM (SELECT * FROM pets) s;
----
count:int8|array_agg:record
2|(1,cat)

SELECT ROW(1, 2) UNION ALL SELECT ROW('x'::text);
----
row:record
(1,2)
(x)

SELECT a = b FROM (SELECT ROW(1), ROW('x'::text)) v(a, b);
----
ERROR 42804: cannot compare dissimilar column types integer and text at record column 1

SELECT json_each('{"a": 1}'), (jsonb_each_text('{"b": "c"}')).*;
----
json_each:record|key:text|value:text
(a,1)|b|c

SELECT (ROW(1)).missing;
----
ERROR 42703: could not identify column "missing" in record data type

SELECT (id).x FROM pets;
----
ERROR 42809: column notation .x applied to type integer, which is not a composite type

SELECT '(1)'::record;
----
ERROR 0A000: input of anonymous composite types is not implemented
