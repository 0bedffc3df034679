CREATE TABLE task (id int PRIMARY KEY, owner text DEFAULT 'ann', hours int);
----
CREATE TABLE

CREATE VIEW mine AS SELECT hours AS h, id, hours * 60 AS minutes FROM task WHERE owner = 'ann';
----
CREATE VIEW

CREATE VIEW quick AS SELECT * FROM mine WHERE minutes < 200 WITH LOCAL CHECK OPTION;
----
CREATE VIEW

INSERT INTO task VALUES (1, 'bob', 1);
----
INSERT 0 1

INSERT INTO mine VALUES (2, 2), (9, 3) RETURNING *;
----
h:int4|id:int4|minutes:int4
2|2|120
9|3|540

INSERT INTO mine VALUES (1, 4, 60);
----
ERROR 0A000: cannot insert into column "minutes" of view "mine"

INSERT INTO quick (id, h) VALUES (4, 3);
----
INSERT 0 1

INSERT INTO quick (id, h) VALUES (5, 4);
----
ERROR 44000: new row violates check option for view "quick"

UPDATE quick SET h = h - 1 WHERE minutes > 0 RETURNING quick.*, (SELECT minutes + 1);
----
h:int4|id:int4|minutes:int4|?column?:int4
1|2|60|61
2|4|120|121

UPDATE quick SET h = 10;
----
ERROR 44000: new row violates check option for view "quick"

UPDATE mine SET minutes = 1;
----
ERROR 0A000: cannot update column "minutes" of view "mine"

INSERT INTO mine AS m (id, h) VALUES (3, 2) ON CONFLICT (id) DO UPDATE SET h = excluded.minutes + m.h RETURNING minutes;
----
minutes:int4
7740

ALTER VIEW mine ALTER h SET DEFAULT 2;
----
ALTER VIEW

WITH added AS (INSERT INTO quick (id) VALUES (6)) SELECT 1 AS one;
----
one:int4
1

DELETE FROM mine USING (VALUES (1), (2)) v(n) WHERE id = n;
----
DELETE 1

SELECT * FROM task ORDER BY id;
----
id:int4|owner:text|hours:int4
1|bob|1
3|ann|129
4|ann|2
6|ann|2

ALTER TABLE task ALTER owner SET DEFAULT 'bob';
----
ALTER TABLE

INSERT INTO quick (id) VALUES (7);
----
INSERT 0 1

ALTER VIEW quick SET (check_option = cascaded);
----
ALTER VIEW

INSERT INTO quick (id) VALUES (8);
----
ERROR 44000: new row violates check option for view "mine"

CREATE VIEW total AS SELECT count(*) FROM task;
----
CREATE VIEW

DELETE FROM total;
----
ERROR 55000: cannot delete from view "total"

CREATE VIEW once AS SELECT DISTINCT id FROM task WITH CHECK OPTION;
----
ERROR 0A000: WITH CHECK OPTION is supported only on automatically updatable views

-- Only the rows that the outer query returns are locked.
BEGIN;
----
BEGIN

SELECT * FROM quick JOIN (SELECT id, upper(owner) FROM task) t USING (id), LATERAL (SELECT minutes + 1 AS more) l WHERE id = 4 FOR UPDATE OF quick, t;
----
id:int4|h:int4|minutes:int4|upper:text|more:int4
4|2|120|ANN|121

-- session: other
SELECT id FROM (SELECT * FROM task ORDER BY id LIMIT 3) t ORDER BY id FOR UPDATE SKIP LOCKED;
----
id:int4
1
3
6

COMMIT;
----
COMMIT

SELECT * FROM total FOR UPDATE;
----
ERROR 0A000: FOR UPDATE is not allowed with aggregate functions
