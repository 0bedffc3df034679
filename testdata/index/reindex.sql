CREATE SCHEMA shop;
----
CREATE SCHEMA

CREATE TABLE shop.items (id int PRIMARY KEY, name text, price int);
----
CREATE TABLE

CREATE UNIQUE INDEX by_name ON shop.items (lower(name)) WHERE price > 0;
----
CREATE INDEX

INSERT INTO shop.items SELECT n, 'Item ' || n, n % 3 FROM generate_series(1, 300) n;
----
INSERT 0 300

SET enable_seqscan = off;
----
SET

REINDEX INDEX shop.by_name;
----
REINDEX

REINDEX TABLE CONCURRENTLY shop.items;
----
REINDEX

-- The new index finds rows, and still holds them unique.
SELECT id FROM shop.items WHERE lower(name) = 'item 7' AND price > 0;
----
id:int4
7

INSERT INTO shop.items VALUES (301, 'ITEM 7', 1);
----
ERROR 23505: duplicate key value violates unique constraint "by_name"

-- A rollback brings the old index back, and a commit keeps what was written on either side.
BEGIN;
----
BEGIN

UPDATE shop.items SET id = 1000 WHERE id = 1;
----
UPDATE 1

REINDEX TABLE shop.items;
----
REINDEX

DELETE FROM shop.items WHERE id = 2;
----
DELETE 1

ROLLBACK;
----
ROLLBACK

SELECT id FROM shop.items WHERE id IN (1, 2, 1000) ORDER BY id;
----
id:int4
1
2

BEGIN;
----
BEGIN

UPDATE shop.items SET id = 1000 WHERE id = 1;
----
UPDATE 1

REINDEX TABLE shop.items;
----
REINDEX

INSERT INTO shop.items VALUES (1, 'again', 1);
----
INSERT 0 1

COMMIT;
----
COMMIT

SELECT id, name FROM shop.items WHERE id IN (1, 1000) ORDER BY id;
----
id:int4|name:text
1|again
1000|Item 1

-- An older snapshot finds its rows in the new index.
-- session: old
SET enable_seqscan = off;
----
SET

-- session: old
BEGIN ISOLATION LEVEL REPEATABLE READ;
----
BEGIN

-- session: old
SELECT 1;
----
?column?:int4
1

UPDATE shop.items SET id = 2000 WHERE id = 2;
----
UPDATE 1

REINDEX INDEX shop.items_pkey;
----
REINDEX

-- session: old
SELECT id FROM shop.items WHERE id IN (2, 2000);
----
id:int4
2

-- session: old
COMMIT;
----
COMMIT

CREATE TABLE shop.sales (id int PRIMARY KEY) PARTITION BY HASH (id);
----
CREATE TABLE

CREATE TABLE shop.even PARTITION OF shop.sales FOR VALUES WITH (MODULUS 2, REMAINDER 0);
----
CREATE TABLE

CREATE TABLE shop.odd PARTITION OF shop.sales FOR VALUES WITH (MODULUS 2, REMAINDER 1);
----
CREATE TABLE

INSERT INTO shop.sales SELECT generate_series(1, 20);
----
INSERT 0 20

CREATE MATERIALIZED VIEW shop.prices AS SELECT DISTINCT price FROM shop.items;
----
SELECT 3

CREATE INDEX ON shop.prices (price);
----
CREATE INDEX

REINDEX INDEX shop.sales_pkey;
----
REINDEX

REINDEX TABLE shop.sales;
----
REINDEX

REINDEX TABLE shop.prices;
----
REINDEX

REINDEX SCHEMA shop;
----
REINDEX

REINDEX DATABASE;
----
REINDEX

SELECT count(*) FROM shop.sales WHERE id BETWEEN 5 AND 14;
----
count:int8
10

SELECT price FROM shop.prices WHERE price = 2;
----
price:int4
2

-- What is refused.
REINDEX INDEX shop.items;
----
ERROR 42809: "items" is not an index

REINDEX TABLE shop.by_name;
----
ERROR 42809: "by_name" is not a table or materialized view

REINDEX TABLE shop.missing;
----
ERROR 42P01: relation "shop.missing" does not exist

REINDEX SCHEMA missing;
----
ERROR 3F000: schema "missing" does not exist

REINDEX DATABASE elsewhere;
----
ERROR 0A000: can only reindex the currently open database

REINDEX (colour) TABLE shop.items;
----
ERROR 42601: unrecognized REINDEX option "colour"

BEGIN;
----
BEGIN

REINDEX TABLE shop.sales;
----
ERROR 25001: REINDEX TABLE cannot run inside a transaction block

ROLLBACK;
----
ROLLBACK

BEGIN;
----
BEGIN

REINDEX SCHEMA shop;
----
ERROR 25001: REINDEX SCHEMA cannot run inside a transaction block

ROLLBACK;
----
ROLLBACK

BEGIN;
----
BEGIN

REINDEX (CONCURRENTLY) INDEX shop.by_name;
----
ERROR 25001: REINDEX CONCURRENTLY cannot run inside a transaction block

ROLLBACK;
----
ROLLBACK

-- Serializable transactions conflict over a key, though its index was rebuilt between them.
-- session: old
BEGIN ISOLATION LEVEL SERIALIZABLE;
----
BEGIN

-- session: old
SELECT count(*) FROM shop.sales WHERE id = 21;
----
count:int8
0

BEGIN ISOLATION LEVEL SERIALIZABLE;
----
BEGIN

SELECT count(*) FROM shop.items WHERE id = 500;
----
count:int8
0

INSERT INTO shop.sales VALUES (21);
----
INSERT 0 1

COMMIT;
----
COMMIT

REINDEX TABLE shop.items;
----
REINDEX

-- session: old
-- local
DO $$BEGIN INSERT INTO shop.items VALUES (500, 'skewed', 0); END$$; COMMIT;
----
ERROR 40001: could not serialize access due to read/write dependencies among transactions

-- session: old
ROLLBACK;
----
ROLLBACK

SELECT count(*) FROM shop.items WHERE id = 500;
----
count:int8
0
