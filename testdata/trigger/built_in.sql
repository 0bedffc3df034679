CREATE TABLE t (id int, n numeric, j json); INSERT INTO t VALUES (1, 1.0, '{}'), (2, NULL, NULL);
----
CREATE TABLE
INSERT 0 2

CREATE TRIGGER skip BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
----
CREATE TRIGGER

UPDATE t SET id = id, j = j;
----
UPDATE 0

UPDATE t SET n = 1.00 WHERE id = 1;
----
UPDATE 1

UPDATE t SET n = NULL RETURNING id;
----
id:int4
1

SELECT pg_get_triggerdef(oid), tgfoid::regproc FROM pg_trigger WHERE tgname = 'skip';
----
pg_get_triggerdef:text|tgfoid:regproc
CREATE TRIGGER skip BEFORE UPDATE ON public.t FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()|suppress_redundant_updates_trigger

CREATE TRIGGER wrong BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION pg_catalog.suppress_redundant_updates_trigger();
----
CREATE TRIGGER

INSERT INTO t VALUES (3);
----
ERROR 39P01: suppress_redundant_updates_trigger: must be called on update
