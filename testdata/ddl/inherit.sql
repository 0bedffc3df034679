CREATE TABLE item (id int PRIMARY KEY, price int DEFAULT 5 CONSTRAINT cheap CHECK (price < 100), CHECK (id <> 13) NO INHERIT);
----
CREATE TABLE

CREATE TABLE book (pages int, extra text, CHECK (id >= 10 AND id < 20)) INHERITS (item);
----
CREATE TABLE

CREATE TABLE disc (extra int, price int NOT NULL, twice int GENERATED ALWAYS AS (price * 2) STORED) INHERITS (item);
----
NOTICE 00000: merging column "price" with inherited definition
CREATE TABLE

CREATE TABLE gift (note text, price int DEFAULT 6);
----
CREATE TABLE

CREATE TABLE boxed () INHERITS (book, gift);
----
NOTICE 00000: merging multiple inherited definitions of column "price"
ERROR 42611: column "price" inherits conflicting default values

CREATE TABLE boxed (price int DEFAULT 7) INHERITS (book, gift);
----
NOTICE 00000: merging multiple inherited definitions of column "price"
NOTICE 00000: moving and merging column "price" with inherited definition
CREATE TABLE

CREATE TABLE mixed () INHERITS (book, disc);
----
NOTICE 00000: merging multiple inherited definitions of column "id"
NOTICE 00000: merging multiple inherited definitions of column "price"
NOTICE 00000: merging multiple inherited definitions of column "extra"
ERROR 42804: inherited column "extra" has a type conflict

CREATE INDEX ON book (pages);
----
CREATE INDEX

INSERT INTO item VALUES (1);
----
INSERT 0 1

INSERT INTO book VALUES (13, 20, 300, 'hard');
----
INSERT 0 1

INSERT INTO disc (id, extra) VALUES (1, 9);
----
INSERT 0 1

INSERT INTO boxed (id, note) VALUES (14, 'bow');
----
INSERT 0 1

INSERT INTO boxed (id, price) VALUES (15, 100);
----
ERROR 23514: new row for relation "boxed" violates check constraint "cheap"

SELECT tableoid::regclass::text AS t, * FROM item ORDER BY 1;
----
t:text|id:int4|price:int4
book|13|20
boxed|14|7
disc|1|5
item|1|5

SELECT * FROM ONLY item;
----
id:int4|price:int4
1|5

SELECT id FROM item WHERE id IN (1, 14) OR id > 30 ORDER BY 1;
----
id:int4
1
1
14

-- The children keep the columns that the parent lacks.
UPDATE item SET price = price + 1 RETURNING *, tableoid::regclass::text;
----
id:int4|price:int4|tableoid:text
1|6|item
13|21|book
1|6|disc
14|8|boxed

UPDATE item SET pages = 1;
----
ERROR 42703: column "pages" of relation "item" does not exist

SELECT * FROM book WHERE pages = 300 OR pages IS NULL ORDER BY id FOR UPDATE;
----
id:int4|price:int4|pages:int4|extra:text
13|21|300|hard
14|8|NULL|NULL

MERGE INTO item USING (VALUES (1), (2)) v(n) ON id = n WHEN MATCHED THEN UPDATE SET price = 50 WHEN NOT MATCHED THEN INSERT VALUES (n);
----
MERGE 3

SELECT *, (d::item)::text FROM disc d;
----
id:int4|price:int4|extra:int4|twice:int4|d:text
1|50|9|100|(1,50)

-- A foreign key does not reach the children.
CREATE TABLE sale (id int REFERENCES item);
----
CREATE TABLE

INSERT INTO sale VALUES (13);
----
ERROR 23503: insert or update on table "sale" violates foreign key constraint "sale_id_fkey"

ALTER TABLE item ADD COLUMN note text DEFAULT 'none', ADD CHECK (price > 0);
----
NOTICE 00000: merging definition of column "note" for child "boxed"
ALTER TABLE

ALTER TABLE item RENAME price TO cost;
----
ERROR 42P16: cannot rename inherited column "price"

ALTER TABLE ONLY item ADD COLUMN x int;
----
ERROR 42P16: column must be added to child tables too

ALTER TABLE book DROP COLUMN id;
----
ERROR 42P16: cannot drop inherited column "id"

ALTER TABLE book DROP CONSTRAINT cheap;
----
ERROR 42P16: cannot drop inherited constraint "cheap" of relation "book"

ALTER TABLE boxed NO INHERIT gift;
----
ALTER TABLE

ALTER TABLE item ALTER price TYPE bigint;
----
ERROR 0A000: cannot alter type of a column used by a generated column

ALTER TABLE item DROP CONSTRAINT cheap;
----
ALTER TABLE

UPDATE boxed SET price = 500 RETURNING *;
----
id:int4|price:int4|pages:int4|extra:text|note:text
14|500|NULL|NULL|bow

ALTER TABLE item DROP COLUMN price CASCADE;
----
ALTER TABLE

SELECT * FROM boxed;
----
id:int4|price:int4|pages:int4|extra:text|note:text
14|500|NULL|NULL|bow

SELECT * FROM book ORDER BY id;
----
id:int4|pages:int4|extra:text|note:text
13|300|hard|none
14|NULL|NULL|bow

ALTER TABLE item INHERIT boxed;
----
ERROR 42P07: circular inheritance not allowed

ALTER TABLE gift INHERIT item;
----
ERROR 42804: child table is missing column "id"

DELETE FROM item WHERE id = 1;
----
DELETE 2

TRUNCATE ONLY book;
----
TRUNCATE TABLE

SELECT id FROM item ORDER BY 1;
----
id:int4
2
14

DROP TABLE book;
----
ERROR 2BP01: cannot drop table book because other objects depend on it

DROP TABLE book CASCADE;
----
NOTICE 00000: drop cascades to table boxed
DROP TABLE

SELECT id FROM item;
----
id:int4
2
