CREATE TABLE log (n serial, line text);
----
CREATE TABLE

CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
  INSERT INTO log (line) VALUES (concat_ws(' ', TG_NAME, TG_WHEN, TG_LEVEL, TG_OP, TG_TABLE_NAME, TG_ARGV[0], OLD, NEW));
  IF TG_OP = 'DELETE' THEN RETURN OLD; END IF;
  RETURN NEW;
  END $$;
----
CREATE FUNCTION

CREATE FUNCTION seen() RETURNS SETOF text LANGUAGE sql AS 'WITH d AS (DELETE FROM log RETURNING *) SELECT line FROM d ORDER BY n';
----
CREATE FUNCTION

CREATE FUNCTION tidy() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN IF NEW.v = 'skip' THEN RETURN NULL; END IF; NEW.v := upper(NEW.v); RETURN NEW; END $$;
----
CREATE FUNCTION

CREATE TABLE t (k int PRIMARY KEY, v text UNIQUE);
----
CREATE TABLE

CREATE TRIGGER a BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION tidy();
----
CREATE TRIGGER

CREATE TRIGGER b AFTER INSERT OR DELETE OR UPDATE OF v ON t FOR EACH ROW EXECUTE FUNCTION note('x');
----
CREATE TRIGGER

CREATE TRIGGER c AFTER UPDATE ON t FOR EACH ROW WHEN (OLD.k <> NEW.k AND OLD.* IS DISTINCT FROM NEW.*) EXECUTE FUNCTION note();
----
CREATE TRIGGER

CREATE TRIGGER s BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON t EXECUTE FUNCTION note();
----
CREATE TRIGGER

INSERT INTO t VALUES (1, 'one'), (2, 'skip'), (3, 'three') RETURNING *;
----
k:int4|v:text
1|ONE
3|THREE

UPDATE t SET k = 4 WHERE k = 3;
----
UPDATE 1

INSERT INTO t VALUES (1, 'uno') ON CONFLICT (k) DO UPDATE SET v = excluded.v || 's';
----
INSERT 0 1

MERGE INTO t USING (VALUES (4)) s (k) ON t.k = s.k WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (s.k);
----
MERGE 1

TRUNCATE t;
----
TRUNCATE TABLE

SELECT * FROM seen() WITH ORDINALITY ORDER BY 2;
----
seen:text|ordinality:int8
s BEFORE STATEMENT INSERT t|1
b AFTER ROW INSERT t x (1,ONE)|2
b AFTER ROW INSERT t x (3,THREE)|3
s BEFORE STATEMENT UPDATE t|4
c AFTER ROW UPDATE t (3,THREE) (4,THREE)|5
s BEFORE STATEMENT INSERT t|6
s BEFORE STATEMENT UPDATE t|7
b AFTER ROW UPDATE t x (1,ONE) (1,UNOS)|8
s BEFORE STATEMENT INSERT t|9
s BEFORE STATEMENT DELETE t|10
b AFTER ROW DELETE t x (4,THREE)|11
s BEFORE STATEMENT TRUNCATE t|12

SELECT replace(pg_get_triggerdef(oid), current_schema || '.', '') FROM pg_trigger WHERE tgname IN ('b', 's') ORDER BY tgname;
----
replace:text
CREATE TRIGGER b AFTER INSERT OR DELETE OR UPDATE OF v ON t FOR EACH ROW EXECUTE FUNCTION note('x')
CREATE TRIGGER s BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON t FOR EACH STATEMENT EXECUTE FUNCTION note()

ALTER TABLE t DISABLE TRIGGER a, DISABLE TRIGGER s, ENABLE REPLICA TRIGGER b;
----
ALTER TABLE

INSERT INTO t VALUES (1, 'quiet');
----
INSERT 0 1

SET session_replication_role = replica;
----
SET

INSERT INTO t VALUES (2, 'loud');
----
INSERT 0 1

RESET session_replication_role;
----
RESET

SELECT seen();
----
seen:text
b AFTER ROW INSERT t x (2,loud)

ALTER TABLE t DROP COLUMN v;
----
ERROR 2BP01: cannot drop column v of table t because other objects depend on it

DROP FUNCTION tidy();
----
ERROR 2BP01: cannot drop function tidy() because other objects depend on it

-- A row that moves is deleted from one partition and inserted into another.
CREATE TABLE p (k int, v text) PARTITION BY LIST (k);
----
CREATE TABLE

CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1);
----
CREATE TABLE

CREATE TRIGGER early BEFORE INSERT OR UPDATE OR DELETE ON p FOR EACH ROW EXECUTE FUNCTION note();
----
CREATE TRIGGER

CREATE TRIGGER late AFTER INSERT OR UPDATE OR DELETE ON p FOR EACH ROW EXECUTE FUNCTION note();
----
CREATE TRIGGER

CREATE TABLE p2 (v text, k int);
----
CREATE TABLE

ALTER TABLE p ATTACH PARTITION p2 FOR VALUES IN (2);
----
ALTER TABLE

CREATE FUNCTION both_tables() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN INSERT INTO log (line) SELECT concat(o, n) FROM was o JOIN now n USING (v); RETURN NULL; END $$;
----
CREATE FUNCTION

CREATE TRIGGER whole AFTER UPDATE ON p REFERENCING OLD TABLE was NEW TABLE now EXECUTE FUNCTION both_tables();
----
CREATE TRIGGER

INSERT INTO p VALUES (1, 'a');
----
INSERT 0 1

UPDATE p SET k = 2;
----
UPDATE 1

SELECT * FROM seen() WITH ORDINALITY ORDER BY 2;
----
seen:text|ordinality:int8
early BEFORE ROW INSERT p1 (1,a)|1
late AFTER ROW INSERT p1 (1,a)|2
early BEFORE ROW UPDATE p1 (1,a) (2,a)|3
early BEFORE ROW DELETE p1 (1,a)|4
early BEFORE ROW INSERT p2 (a,2)|5
late AFTER ROW DELETE p1 (1,a)|6
late AFTER ROW INSERT p2 (a,2)|7
(1,a)(2,a)|8

DROP TRIGGER late ON p2;
----
ERROR 2BP01: cannot drop trigger late on table p2 because trigger late on table p requires it

CREATE TABLE child (k int REFERENCES t ON DELETE CASCADE);
----
CREATE TABLE

INSERT INTO child VALUES (1);
----
INSERT 0 1

CREATE CONSTRAINT TRIGGER last AFTER DELETE ON child DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note();
----
CREATE TRIGGER

BEGIN;
----
BEGIN

DELETE FROM t;
----
DELETE 2

SELECT seen();
----
seen:text

COMMIT;
----
COMMIT

SELECT seen();
----
seen:text
last AFTER ROW DELETE child (1)

CREATE VIEW summary AS SELECT v, count(*) AS n FROM p GROUP BY v;
----
CREATE VIEW

CREATE TRIGGER rather INSTEAD OF INSERT OR UPDATE OR DELETE ON summary FOR EACH ROW EXECUTE FUNCTION note();
----
CREATE TRIGGER

INSERT INTO summary VALUES ('z', 9) RETURNING *;
----
v:text|n:int8
z|9

UPDATE summary SET n = n + 1 RETURNING *;
----
v:text|n:int8
a|2

DELETE FROM summary WHERE v = 'a';
----
DELETE 1

SELECT * FROM seen() WITH ORDINALITY ORDER BY 2;
----
seen:text|ordinality:int8
rather INSTEAD OF ROW INSERT summary (z,9)|1
rather INSTEAD OF ROW UPDATE summary (a,1) (a,2)|2
rather INSTEAD OF ROW DELETE summary (a,1)|3

CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN DELETE FROM t; RETURN NEW; END $$;
----
CREATE FUNCTION

CREATE TRIGGER m BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION meddle();
----
CREATE TRIGGER

INSERT INTO t VALUES (5);
----
INSERT 0 1

UPDATE t SET k = 6;
----
ERROR 27000: tuple to be updated was already modified by an operation triggered by the current command

SELECT note();
----
ERROR 0A000: trigger functions can only be called as triggers

CREATE TRIGGER bad BEFORE INSERT ON t FOR EACH ROW WHEN (OLD.k > 0) EXECUTE FUNCTION note();
----
ERROR 42P17: INSERT trigger's WHEN condition cannot reference OLD values

CREATE TABLE unchanging (a int);
----
CREATE TABLE

-- ours
CREATE TRIGGER quiet BEFORE UPDATE ON unchanging FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
----
ERROR 0A000: function suppress_redundant_updates_trigger is not supported
