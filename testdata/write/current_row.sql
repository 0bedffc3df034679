CREATE TABLE job (id int, done bool DEFAULT false);
----
CREATE TABLE

CREATE TABLE rush () INHERITS (job);
----
CREATE TABLE

INSERT INTO job VALUES (1), (2), (2);
----
INSERT 0 3

INSERT INTO rush VALUES (3);
----
INSERT 0 1

SELECT ctid, id FROM ONLY job ORDER BY ctid;
----
ctid:tid|id:int4
(0,1)|1
(0,2)|2
(0,3)|2

DELETE FROM ONLY job a USING ONLY job b WHERE a.id = b.id AND a.ctid > b.ctid;
----
DELETE 1

BEGIN;
----
BEGIN

DECLARE c CURSOR FOR SELECT id FROM job ORDER BY id DESC FOR UPDATE;
----
DECLARE CURSOR

FETCH c;
----
id:int4
3

UPDATE job SET done = true WHERE CURRENT OF c RETURNING id;
----
id:int4
3

FETCH 2 FROM c;
----
id:int4
2
1

DELETE FROM job WHERE CURRENT OF c;
----
DELETE 1

SELECT * FROM job ORDER BY id;
----
id:int4|done:bool
2|f
3|t

FETCH c;
----
id:int4

DELETE FROM job WHERE CURRENT OF c;
----
ERROR 24000: cursor "c" is not positioned on a row

ROLLBACK;
----
ROLLBACK
