CREATE DOMAIN zip AS int CHECK (VALUE > 0);
----
CREATE DOMAIN

CREATE TYPE place AS (city varchar(8), code zip);
----
CREATE TYPE

CREATE TABLE homes (id int, at place, earlier place[]);
----
CREATE TABLE

CREATE INDEX ON homes (at);
----
CREATE INDEX

CREATE INDEX ON homes (((at).code));
----
CREATE INDEX

INSERT INTO homes VALUES (1, ROW('Oslo', '150'), ARRAY[('Rome', 2)::place]), (2, '("a ""b""",)', '{"(x,1)"}'), (3, NULL, NULL);
----
INSERT 0 3

INSERT INTO homes (id, at.code, earlier[1].city) VALUES (4, 7, 'Bern');
----
INSERT 0 1

UPDATE homes SET at.city = 'Graz', at.code = 8 WHERE id = 3;
----
UPDATE 1

SELECT id, at::text, earlier::text, (at).*, earlier[1].city, at IS NULL, at IS NOT NULL FROM homes ORDER BY homes.at;
----
id:int4|at:text|earlier:text|city:varchar|code:int4|city:varchar|?column?:bool|?column?:bool
3|(Graz,8)|NULL|Graz|8|NULL|f|t
1|(Oslo,150)|{"(Rome,2)"}|Oslo|150|Rome|f|t
2|("a ""b""",)|{"(x,1)"}|a "b"|NULL|x|f|f
4|(,7)|{"(Bern,)"}|NULL|7|Bern|f|f

SELECT '(a,0)'::place;
----
ERROR 23514: value for domain zip violates check constraint "zip_check"

SELECT '(a)'::place;
----
ERROR 22P02: malformed record literal: "(a)"

SELECT ROW(1, 2, 3)::place;
----
ERROR 42846: cannot cast type record to place

-- Stored rows, and their index entries, outlive a change of the fields.
ALTER TYPE place ADD ATTRIBUTE note text;
----
ALTER TYPE

ALTER TYPE place RENAME ATTRIBUTE code TO postal;
----
ALTER TYPE

SELECT id, to_json(at) FROM homes WHERE at = '(Oslo,150,)'::place OR (at).postal = 8 ORDER BY id;
----
id:int4|to_json:json
1|{"city":"Oslo","postal":150,"note":null}
3|{"city":"Graz","postal":8,"note":null}

ALTER TYPE place ALTER ATTRIBUTE note TYPE int;
----
ERROR 0A000: cannot alter type "place" because column "homes.earlier" uses it

ALTER TYPE place ADD ATTRIBUTE home homes;
----
ERROR 42P16: composite type place cannot be made a member of itself

SELECT * FROM place;
----
ERROR 42809: cannot open relation "place"

CREATE TABLE pets (name text, legs int);
----
CREATE TABLE

INSERT INTO pets VALUES ('rex', 4);
----
INSERT 0 1

CREATE TABLE shelf AS SELECT p FROM pets p;
----
SELECT 1

ALTER TABLE pets DROP COLUMN name, ADD COLUMN age int;
----
ALTER TABLE

SELECT p::text, legs(p), p = ROW(4, NULL::int), (p).to_json FROM shelf;
----
p:text|legs:int4|?column?:bool|to_json:json
(4,)|4|t|{"legs":4,"age":null}

SELECT * FROM unnest(ARRAY[(2, 1), NULL]::pets[]) WITH ORDINALITY;
----
legs:int4|age:int4|ordinality:int8
2|1|1
NULL|NULL|2

SELECT * FROM json_populate_record((1, 2)::pets, '{"age": 5, "other": 1}');
----
legs:int4|age:int4
1|5

SELECT id, (at).city FROM jsonb_populate_recordset(NULL::homes, '[{"id": 1, "at": {"city": "Pisa"}}, {}]');
----
id:int4|city:varchar
1|Pisa
NULL|NULL

SELECT * FROM json_to_record('{"at": {"postal": -1}}') AS r(at place);
----
ERROR 23514: value for domain zip violates check constraint "zip_check"

DROP TABLE pets;
----
ERROR 2BP01: cannot drop table pets because other objects depend on it

DROP TYPE pets;
----
ERROR 2BP01: cannot drop type pets because table pets requires it

DROP TYPE place CASCADE;
----
NOTICE 00000: drop cascades to 2 other objects
DROP TYPE

SELECT * FROM homes ORDER BY id;
----
id:int4
1
2
3
4

-- A row that an outer join makes up is NULL, not a row of NULLs.
SELECT id, to_json(s) FROM homes LEFT JOIN (SELECT 1::int8 AS id, NULL AS note) s USING (id) ORDER BY id;
----
id:int8|to_json:json
1|{"id":1,"note":null}
2|NULL
3|NULL
4|NULL

CREATE TYPE point2 AS (x int, y int);
----
CREATE TYPE

CREATE TABLE dots OF point2 (x PRIMARY KEY, y DEFAULT 3);
----
CREATE TABLE

INSERT INTO dots VALUES (1);
----
INSERT 0 1

ALTER TYPE point2 ADD ATTRIBUTE z int;
----
ERROR 2BP01: cannot alter type "point2" because it is the type of a typed table

ALTER TYPE point2 ADD ATTRIBUTE z int CASCADE;
----
ALTER TYPE

ALTER TYPE point2 RENAME ATTRIBUTE x TO w CASCADE;
----
ALTER TYPE

ALTER TABLE dots NOT OF, ALTER z SET STATISTICS 10;
----
ALTER TABLE

DROP TYPE point2;
----
DROP TYPE

SELECT * FROM dots;
----
w:int4|y:int4|z:int4
1|3|NULL

-- A view keeps the fields that it was defined with.
CREATE TYPE duo AS (a int, b int);
----
CREATE TYPE

CREATE TABLE duos AS SELECT (1, 2)::duo AS d, ARRAY[(3, 4)::duo] AS ds;
----
SELECT 1

CREATE VIEW spread(a, b, c, e, f) AS SELECT (d).*, u.*, (d).b FROM duos, unnest(ds) u;
----
CREATE VIEW

ALTER TYPE duo ADD ATTRIBUTE c text;
----
ALTER TYPE

ALTER TYPE duo RENAME ATTRIBUTE b TO z;
----
ALTER TYPE

SELECT * FROM spread;
----
a:int4|b:int4|c:int4|e:int4|f:int4
1|2|3|4|2

ALTER TYPE duo DROP ATTRIBUTE a;
----
ERROR 2BP01: cannot drop column a of composite type duo because other objects depend on it
