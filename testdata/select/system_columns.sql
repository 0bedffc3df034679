CREATE TABLE a (x int);
----
CREATE TABLE

CREATE TABLE b (y int);
----
CREATE TABLE

INSERT INTO a VALUES (1);
----
INSERT 0 1

INSERT INTO b VALUES (1);
----
INSERT 0 1

-- local
SELECT ctid FROM a, b;
----
ERROR 42702: column reference "ctid" is ambiguous

SELECT 1 FROM a JOIN b ON tableoid > 0;
----
ERROR 42702: column reference "tableoid" is ambiguous

-- A join shows none of its tables' system columns.
SELECT tableoid FROM a JOIN b ON x = y;
----
ERROR 42703: column "tableoid" does not exist

-- local
SELECT a.ctid, b.tableoid::regclass FROM a JOIN b ON x = y;
----
ctid:tid|tableoid:regclass
(0,1)|b

SELECT x FROM a JOIN (SELECT 1) s ON tableoid > 0;
----
x:int4
1

SELECT tableoid::regclass FROM a p JOIN a q ON true, b;
----
tableoid:regclass
b

DELETE FROM b USING a p CROSS JOIN a q RETURNING tableoid::regclass;
----
tableoid:regclass
b
