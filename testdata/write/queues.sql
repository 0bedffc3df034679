-- Writes in WITH queries, which a shard can be sent whole unless another part of the statement would see them.
CREATE TABLE job (tenant int, id int, state text DEFAULT 'ready', PRIMARY KEY (tenant, id));
----
CREATE TABLE

CREATE TABLE done (tenant int, id int, PRIMARY KEY (tenant, id));
----
CREATE TABLE

INSERT INTO job SELECT n % 3, n FROM generate_series(1, 30) n;
----
INSERT 0 30

WITH taken AS (DELETE FROM job WHERE tenant = 1 AND id IN (SELECT id FROM job WHERE tenant = 1 ORDER BY id LIMIT 2 FOR UPDATE SKIP LOCKED) RETURNING tenant, id) INSERT INTO done SELECT * FROM taken;
----
INSERT 0 2

WITH next AS (SELECT id FROM job WHERE tenant = 2 ORDER BY id LIMIT 2 FOR UPDATE), run AS (UPDATE job SET state = 'running' FROM next WHERE tenant = 2 AND job.id = next.id RETURNING job.id) SELECT * FROM run ORDER BY id;
----
id:int4
2
5

-- A write is made whole, though nothing reads its rows.
WITH old AS (DELETE FROM job WHERE id > 26 RETURNING id) SELECT 1 FROM old LIMIT 0;
----
?column?:int4

WITH late AS (UPDATE job SET state = 'late' WHERE id > 22) SELECT count(*) FROM done;
----
count:int8
2

SELECT state, count(*) FROM job GROUP BY 1 ORDER BY 1;
----
state:text|count:int8
late|4
ready|18
running|2

-- No part sees another's changes.
WITH gone AS (DELETE FROM job WHERE tenant = 0 AND id < 10 RETURNING id) SELECT count(*), (SELECT count(*) FROM job WHERE tenant = 0) FROM gone;
----
count:int8|count:int8
3|8

WITH added AS (INSERT INTO done VALUES (1, 7) RETURNING id), gone AS (DELETE FROM job WHERE tenant = 1 AND id IN (SELECT id FROM done WHERE tenant = 1) RETURNING id) SELECT (SELECT count(*) FROM added), (SELECT count(*) FROM gone);
----
count:int8|count:int8
1|0

WITH next AS (SELECT id FROM job WHERE tenant = 1 ORDER BY id LIMIT 2), gone AS (DELETE FROM job USING next WHERE tenant = 1 AND job.id = next.id RETURNING job.id) SELECT (SELECT sum(id) FROM gone), (SELECT sum(id) FROM next);
----
sum:int8|sum:int8
17|17

-- An error in a later part undoes it.
WITH gone AS (DELETE FROM job WHERE tenant = 2 RETURNING id) SELECT 1 / (count(*) - count(*)) FROM gone;
----
ERROR 22012: division by zero

SELECT tenant, count(*) FROM job GROUP BY 1 ORDER BY 1;
----
tenant:int4|count:int8
0|5
1|5
2|9

-- An upsert's new rows have no xmax.
INSERT INTO job VALUES (2, 2, 'again'), (2, 99, 'new'), (0, 98, 'new') ON CONFLICT (tenant, id) DO UPDATE SET state = excluded.state RETURNING id, xmax = 0 AS inserted;
----
id:int4|inserted:bool
2|f
99|t
98|t

INSERT INTO job VALUES (2, 99, 'again') ON CONFLICT (tenant, id) DO UPDATE SET state = excluded.state RETURNING xmax = 0 AS inserted;
----
inserted:bool
f

-- A subquery may name the tenant, or none.
SELECT count(*) FROM job WHERE tenant = (SELECT max(tenant) FROM done WHERE tenant = 1);
----
count:int8
5

SELECT count(*) FROM job WHERE tenant = (SELECT tenant FROM done WHERE tenant = 1 AND id = 4);
----
count:int8
5

SELECT count(*) FROM job WHERE tenant = (SELECT tenant FROM done WHERE tenant = 2);
----
count:int8
0

SELECT count(*) FROM job WHERE tenant = (SELECT id - 2 FROM done WHERE tenant = 1 AND id = 4);
----
count:int8
10

UPDATE job SET state = 'named' WHERE tenant = (SELECT tenant FROM done WHERE tenant = 1 AND id = 4);
----
UPDATE 5
