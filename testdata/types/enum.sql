CREATE TYPE size AS ENUM ('small', 'large');
----
CREATE TYPE

CREATE TABLE shirts (id int, s size PRIMARY KEY DEFAULT 'small', alt size[], CHECK (s <> 'large' OR id > 1));
----
CREATE TABLE

INSERT INTO shirts VALUES (1, DEFAULT, '{large}'), (2, 'large', NULL);
----
INSERT 0 2

ALTER TYPE size ADD VALUE 'medium' BEFORE 'large';
----
ALTER TYPE

ALTER TYPE size ADD VALUE 'tiny' BEFORE 'small';
----
ALTER TYPE

ALTER TYPE size ADD VALUE IF NOT EXISTS 'tiny';
----
NOTICE 42710: enum label "tiny" already exists, skipping
ALTER TYPE

ALTER TYPE size ADD VALUE 'huge' AFTER 'vast';
----
ERROR 22023: "vast" is not an existing enum label

INSERT INTO shirts VALUES (3, 'medium', '{tiny,medium}'), (4, 'tiny', '{}');
----
INSERT 0 2

-- Later labels sort in their places, through the index too.
SELECT id, s::text, alt::text FROM shirts WHERE s > 'tiny' ORDER BY shirts.s;
----
id:int4|s:text|alt:text
1|small|{large}
3|medium|{tiny,medium}
2|large|NULL

SELECT min(s)::text, max(s)::text, enum_range(NULL::size)::text, enum_first(NULL::size)::text, enum_range('small', 'medium'::size)::text FROM shirts;
----
min:text|max:text|enum_range:text|enum_first:text|enum_range:text
tiny|large|{tiny,small,medium,large}|tiny|{small,medium}

CREATE VIEW big AS SELECT id FROM shirts WHERE s >= 'large'::size;
----
CREATE VIEW

-- Views, defaults and checks keep their meaning.
ALTER TYPE size RENAME VALUE 'large' TO 'xl';
----
ALTER TYPE

ALTER TYPE size RENAME TO fit;
----
ALTER TYPE

SELECT * FROM big;
----
id:int4
2

UPDATE shirts SET id = 0 WHERE s = 'xl';
----
ERROR 23514: new row for relation "shirts" violates check constraint "shirts_check"

SELECT 'large'::fit;
----
ERROR 22P02: invalid input value for enum fit: "large"

SELECT ROW(s, alt)::text, to_json(ROW(s, alt)) FROM shirts ORDER BY id;
----
row:text|to_json:json
(small,{xl})|{"f1":"small","f2":["xl"]}
(xl,)|{"f1":"xl","f2":null}
(medium,"{tiny,medium}")|{"f1":"medium","f2":["tiny","medium"]}
(tiny,{})|{"f1":"tiny","f2":[]}

CREATE TABLE stock (f fit) PARTITION BY RANGE (f);
----
CREATE TABLE

CREATE TABLE stock_low PARTITION OF stock FOR VALUES FROM (MINVALUE) TO ('medium');
----
CREATE TABLE

CREATE TABLE stock_high PARTITION OF stock DEFAULT;
----
CREATE TABLE

ALTER TYPE fit ADD VALUE 'slim' AFTER 'small';
----
ALTER TYPE

INSERT INTO stock VALUES ('slim'), ('medium');
----
INSERT 0 2

SELECT f::text FROM stock_low;
----
f:text
slim

BEGIN;
----
BEGIN

ALTER TYPE fit ADD VALUE 'gone';
----
ALTER TYPE

ROLLBACK;
----
ROLLBACK

SELECT enum_last(NULL::fit)::text;
----
enum_last:text
xl

CREATE TABLE fit (a int);
----
ERROR 42710: type "fit" already exists

DROP TYPE fit;
----
ERROR 2BP01: cannot drop type fit because other objects depend on it

DROP TYPE fit CASCADE;
----
NOTICE 00000: drop cascades to 4 other objects
DROP TYPE

SELECT * FROM shirts ORDER BY id;
----
id:int4
1
2
3
4

SELECT * FROM stock;
----
ERROR 42P01: relation "stock" does not exist
