-- Above READ COMMITTED, an action must not change a row that the transaction cannot see.
CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE child (id int REFERENCES parent ON DELETE CASCADE ON UPDATE SET NULL, note text); INSERT INTO parent SELECT generate_series(1, 6); INSERT INTO child VALUES (4, 'old'), (5, 'old');
----
CREATE TABLE
CREATE TABLE
INSERT 0 6
INSERT 0 2

BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM child;
----
BEGIN
count:int8
2

-- session: other
INSERT INTO child VALUES (1), (2); INSERT INTO child SELECT 3 FROM generate_series(1, 300); UPDATE child SET note = 'new' WHERE id = 4;
----
INSERT 0 2
INSERT 0 300
UPDATE 1

SAVEPOINT s; DELETE FROM parent WHERE id = 1;
----
SAVEPOINT
ERROR 40001: could not serialize access due to concurrent update

ROLLBACK TO s; UPDATE parent SET id = 20 WHERE id = 2;
----
ROLLBACK
ERROR 40001: could not serialize access due to concurrent update

ROLLBACK TO s; DELETE FROM parent WHERE id = 3;
----
ROLLBACK
ERROR 40001: could not serialize access due to concurrent update

ROLLBACK TO s; DELETE FROM parent WHERE id = 4;
----
ROLLBACK
ERROR 40001: could not serialize access due to concurrent update

-- Its own rows, and those that no one has touched, are fine.
ROLLBACK TO s; INSERT INTO child VALUES (6); DELETE FROM parent WHERE id > 4; COMMIT;
----
ROLLBACK
INSERT 0 1
DELETE 2
COMMIT

SELECT id, count(*) FROM child GROUP BY id;
----
id:int4|count:int8
3|300
4|1
2|1
1|1

-- To statement triggers, the actions for all of a statement's keys are one statement.
CREATE FUNCTION say() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE NOTICE '% % %', TG_WHEN, TG_OP, TG_LEVEL; RETURN NULL; END $$;
----
CREATE FUNCTION

CREATE FUNCTION say_gone() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE NOTICE 'gone: %', (SELECT array_agg(id ORDER BY id) FROM gone); RETURN NULL; END $$;
----
CREATE FUNCTION

DELETE FROM child WHERE id = 3; CREATE TRIGGER a BEFORE DELETE OR UPDATE ON child EXECUTE FUNCTION say(); CREATE TRIGGER b AFTER DELETE OR UPDATE ON child EXECUTE FUNCTION say(); CREATE TRIGGER c AFTER DELETE ON child FOR EACH ROW EXECUTE FUNCTION say(); CREATE TRIGGER d AFTER DELETE ON child REFERENCING OLD TABLE AS gone EXECUTE FUNCTION say_gone();
----
DELETE 300
CREATE TRIGGER
CREATE TRIGGER
CREATE TRIGGER
CREATE TRIGGER

DELETE FROM parent WHERE id < 3;
----
NOTICE 00000: BEFORE DELETE STATEMENT
NOTICE 00000: AFTER DELETE ROW
NOTICE 00000: AFTER DELETE ROW
NOTICE 00000: AFTER DELETE STATEMENT
NOTICE 00000: gone: {1,2}
DELETE 2

UPDATE parent SET id = id + 10;
----
NOTICE 00000: BEFORE UPDATE STATEMENT
NOTICE 00000: AFTER UPDATE STATEMENT
UPDATE 2
