CREATE TABLE t (v int);
----
CREATE TABLE

INSERT INTO t VALUES (1), (1), (2), (2), (2), (3);
----
INSERT 0 6

-- ctid tells equal rows apart.
-- local
DELETE FROM t USING t AS u WHERE t.v = u.v AND t.ctid > u.ctid;
----
DELETE 3

-- local
UPDATE t SET v = 9 WHERE ctid = (SELECT ctid FROM t ORDER BY v LIMIT 1 FOR UPDATE);
----
UPDATE 1

-- local
DELETE FROM t WHERE ctid IN (SELECT ctid FROM t WHERE v = 2);
----
DELETE 1

-- local
SELECT v, pg_typeof(ctid), length(oidsend(tableoid) || tidsend(ctid)) FROM t WHERE ctid = currtid2('t', ctid);
----
v:int4|pg_typeof:regtype|length:int4
3|tid|10
9|tid|10

SELECT oidsend(258), tidsend('(1,2)');
----
oidsend:bytea|tidsend:bytea
\x00000102|\x000000010002
