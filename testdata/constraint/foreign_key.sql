CREATE TABLE pk (a int PRIMARY KEY, b int, c text, UNIQUE (a, b));
----
CREATE TABLE

INSERT INTO pk VALUES (1, 1), (2, 2), (3, 3);
----
INSERT 0 3

CREATE TABLE bad (a text REFERENCES pk);
----
ERROR 42804: foreign key constraint "bad_a_fkey" cannot be implemented

CREATE TABLE bad (a numeric REFERENCES pk);
----
ERROR 42804: foreign key constraint "bad_a_fkey" cannot be implemented

CREATE TABLE bad (a int REFERENCES pk (b));
----
ERROR 42830: there is no unique constraint matching given keys for referenced table "pk"

CREATE TABLE bad (a int REFERENCES pk (z));
----
ERROR 42703: column "z" referenced in foreign key constraint does not exist

CREATE TABLE bad (a int REFERENCES pk (a, b));
----
ERROR 42830: number of referencing and referenced columns for foreign key disagree

CREATE TABLE bad (a int REFERENCES bad);
----
ERROR 42704: there is no primary key for referenced table "bad"

CREATE TABLE bad (a int UNIQUE DEFERRABLE REFERENCES bad (a));
----
ERROR 55000: cannot use a deferrable unique constraint for referenced table "bad"

CREATE TEMP TABLE bad (a int REFERENCES pk);
----
ERROR 42P16: constraints on temporary tables may reference only temporary tables

CREATE TABLE fk (x bigint, y int);
----
CREATE TABLE

INSERT INTO fk VALUES (1, 1), (9, NULL);
----
INSERT 0 2

ALTER TABLE fk ADD FOREIGN KEY (x) REFERENCES pk;
----
ERROR 23503: insert or update on table "fk" violates foreign key constraint "fk_x_fkey"

ALTER TABLE fk ADD FOREIGN KEY (y, x) REFERENCES pk (b, a) MATCH FULL;
----
ERROR 23503: insert or update on table "fk" violates foreign key constraint "fk_y_x_fkey"

ALTER TABLE fk ADD FOREIGN KEY (y, x) REFERENCES pk (b, a) ON UPDATE CASCADE ON DELETE SET NULL (y);
----
ALTER TABLE

INSERT INTO fk VALUES (1, 2);
----
ERROR 23503: insert or update on table "fk" violates foreign key constraint "fk_y_x_fkey"

UPDATE pk SET b = 5 WHERE a = 1;
----
UPDATE 1

SELECT * FROM fk ORDER BY x;
----
x:int8|y:int4
1|5
9|NULL

DELETE FROM pk WHERE a = 1;
----
DELETE 1

SELECT * FROM fk ORDER BY x;
----
x:int8|y:int4
1|NULL
9|NULL

ALTER TABLE fk ADD CONSTRAINT late FOREIGN KEY (x) REFERENCES pk NOT VALID;
----
ALTER TABLE

ALTER TABLE fk VALIDATE CONSTRAINT late;
----
ERROR 23503: insert or update on table "fk" violates foreign key constraint "late"

UPDATE fk SET x = 2;
----
UPDATE 2

ALTER TABLE fk VALIDATE CONSTRAINT late;
----
ALTER TABLE

DELETE FROM pk WHERE a = 2;
----
ERROR 23503: update or delete on table "pk" violates foreign key constraint "late" on table "fk"

ALTER TABLE fk ALTER CONSTRAINT late DEFERRABLE INITIALLY DEFERRED;
----
ALTER TABLE

BEGIN;
----
BEGIN

INSERT INTO fk VALUES (4);
----
INSERT 0 1

INSERT INTO pk VALUES (4);
----
INSERT 0 1

COMMIT;
----
COMMIT

BEGIN;
----
BEGIN

INSERT INTO fk VALUES (5);
----
INSERT 0 1

ALTER TABLE fk ADD z int;
----
ERROR 55006: cannot ALTER TABLE "fk" because it has pending trigger events

ROLLBACK;
----
ROLLBACK

ALTER TABLE fk ALTER x TYPE text;
----
ERROR 42804: foreign key constraint "fk_y_x_fkey" cannot be implemented

ALTER TABLE pk ALTER a TYPE bigint USING a + 10;
----
ERROR 23503: insert or update on table "fk" violates foreign key constraint "late"

ALTER TABLE pk DROP CONSTRAINT pk_pkey;
----
ERROR 2BP01: cannot drop constraint pk_pkey on table pk because other objects depend on it

ALTER TABLE pk DROP b CASCADE;
----
NOTICE 00000: drop cascades to constraint fk_y_x_fkey on table fk
ALTER TABLE

CREATE TABLE tree (id int PRIMARY KEY, up int REFERENCES tree ON DELETE CASCADE);
----
CREATE TABLE

INSERT INTO tree VALUES (3, 2), (2, 1), (1, NULL), (4, NULL);
----
INSERT 0 4

DELETE FROM tree WHERE id = 1;
----
DELETE 1

SELECT id FROM tree;
----
id:int4
4

-- A key binds the partitions that come later, and stays with those that leave.
CREATE TABLE target (a int PRIMARY KEY) PARTITION BY LIST (a);
----
CREATE TABLE

CREATE TABLE target1 PARTITION OF target FOR VALUES IN (1);
----
CREATE TABLE

CREATE TABLE target2 PARTITION OF target FOR VALUES IN (2, 3);
----
CREATE TABLE

INSERT INTO target VALUES (1), (2);
----
INSERT 0 2

CREATE TABLE source (k int, a int REFERENCES target) PARTITION BY LIST (k);
----
CREATE TABLE

CREATE TABLE source1 (a int, k int);
----
CREATE TABLE

INSERT INTO source1 VALUES (3, 1);
----
INSERT 0 1

ALTER TABLE source ATTACH PARTITION source1 FOR VALUES IN (1);
----
ERROR 23503: insert or update on table "source1" violates foreign key constraint "source_a_fkey"

UPDATE source1 SET a = 2;
----
UPDATE 1

ALTER TABLE source ATTACH PARTITION source1 FOR VALUES IN (1);
----
ALTER TABLE

INSERT INTO source1 VALUES (3, 1);
----
ERROR 23503: insert or update on table "source1" violates foreign key constraint "source_a_fkey"

ALTER TABLE source1 DROP CONSTRAINT source_a_fkey;
----
ERROR 42P16: cannot drop inherited constraint "source_a_fkey" of relation "source1"

TRUNCATE target2;
----
ERROR 0A000: cannot truncate a table referenced in a foreign key constraint

DROP TABLE target2;
----
ERROR 2BP01: cannot drop table target2 because other objects depend on it

ALTER TABLE target DETACH PARTITION target1;
----
ALTER TABLE

ALTER TABLE source DETACH PARTITION source1;
----
ALTER TABLE

INSERT INTO source1 VALUES (1, 1);
----
ERROR 23503: insert or update on table "source1" violates foreign key constraint "source_a_fkey"

-- A key cannot be dropped while a check of it is waiting at its target.
BEGIN;
----
BEGIN

DELETE FROM pk WHERE a = 2;
----
DELETE 1

ALTER TABLE fk DROP CONSTRAINT late;
----
ERROR 55006: cannot ALTER TABLE "pk" because it has pending trigger events

ROLLBACK;
----
ROLLBACK

-- A row that moves within a referenced inner table must not count as deleted.
CREATE TABLE top (a int PRIMARY KEY) PARTITION BY RANGE (a);
----
CREATE TABLE

CREATE TABLE middle PARTITION OF top DEFAULT PARTITION BY LIST (a);
----
CREATE TABLE

CREATE TABLE leaf1 PARTITION OF middle FOR VALUES IN (1);
----
CREATE TABLE

CREATE TABLE leaf2 PARTITION OF middle FOR VALUES IN (2);
----
CREATE TABLE

CREATE TABLE follower (a int REFERENCES middle ON UPDATE CASCADE ON DELETE CASCADE);
----
CREATE TABLE

INSERT INTO top VALUES (1);
----
INSERT 0 1

INSERT INTO follower VALUES (1);
----
INSERT 0 1

UPDATE top SET a = 2;
----
ERROR 0A000: cannot move tuple across partitions when a non-root ancestor of the source partition is directly referenced in a foreign key

UPDATE middle SET a = 2;
----
UPDATE 1

SELECT * FROM follower;
----
a:int4
2

-- A key of char(n) ignores trailing spaces, also those of text that refers to it.
CREATE TABLE padded (code char(4) PRIMARY KEY);
----
CREATE TABLE

CREATE TABLE unpadded (id int PRIMARY KEY, code text REFERENCES padded ON DELETE CASCADE);
----
CREATE TABLE

INSERT INTO padded VALUES ('a'), ('b');
----
INSERT 0 2

INSERT INTO unpadded VALUES (1, 'a '), (2, 'b  '), (3, 'b');
----
INSERT 0 3

DELETE FROM padded WHERE code = 'b';
----
DELETE 1

SELECT id FROM unpadded;
----
id:int4
1
