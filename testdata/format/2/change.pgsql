-- The second half of what data.zip holds. An old snapshot keeps these rows from being folded, so they are records in the log.
INSERT INTO recent SELECT * FROM folded;
----
INSERT 0 6

INSERT INTO long_values SELECT 2, t, b, a FROM long_values;
----
INSERT 0 1

-- Its record leaves out the long values.
UPDATE long_values SET id = 0 WHERE id = 1;
----
UPDATE 1

UPDATE bulk SET each = 'changed', empty = 1 WHERE id IN (2, 2299);
----
UPDATE 2

DELETE FROM bulk WHERE id = 3;
----
DELETE 1

INSERT INTO bulk (id) VALUES (5000);
----
INSERT 0 1

-- A prepared transaction with rows, pages, changes to the catalog, and locks of every kind.
BEGIN ISOLATION LEVEL SERIALIZABLE;
----
BEGIN

UPDATE accounts SET balance = balance + 1 WHERE id = 1;
----
UPDATE 1

DELETE FROM accounts WHERE id = 2;
----
DELETE 1

SELECT id FROM accounts WHERE id = 3 FOR SHARE;
----
id:int4
3

INSERT INTO accounts SELECT g, 1 FROM generate_series(101, 400) g;
----
INSERT 0 300

CREATE TABLE promised AS SELECT 'kept' AS word;
----
SELECT 1

DROP TABLE obsolete;
----
DROP TABLE

SELECT pg_advisory_xact_lock(77), pg_advisory_xact_lock(7, 7);
----
pg_advisory_xact_lock:void|pg_advisory_xact_lock:void
""|""

PREPARE TRANSACTION 'fixture';
----
PREPARE TRANSACTION
