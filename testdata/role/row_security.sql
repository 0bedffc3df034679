CREATE ROLE rls_owner; CREATE ROLE rls_staff; CREATE ROLE rls_ann IN ROLE rls_staff; CREATE ROLE rls_bob; CREATE ROLE rls_audit BYPASSRLS;
----
CREATE ROLE
CREATE ROLE
CREATE ROLE
CREATE ROLE
CREATE ROLE

GRANT ALL ON SCHEMA public TO PUBLIC; ALTER DEFAULT PRIVILEGES FOR ROLE rls_owner GRANT ALL ON TABLES TO PUBLIC; SET ROLE rls_owner;
----
GRANT
ALTER DEFAULT PRIVILEGES
SET

CREATE TABLE doc (id int PRIMARY KEY, who name, level int CHECK (level < 50), body text);
----
CREATE TABLE

INSERT INTO doc VALUES (1, 'rls_ann', 1, '10'), (2, 'rls_ann', 9, 'secret'), (3, 'rls_bob', 0, 'hidden'), (4, 'rls_bob', 2, 'private'), (5, 'rls_ann', 2, '20');
----
INSERT 0 5

CREATE TABLE clearance (who name, level int); INSERT INTO clearance VALUES ('rls_ann', 5), ('rls_bob', 1);
----
CREATE TABLE
INSERT 0 2

CREATE FUNCTION peek(text) RETURNS bool LANGUAGE plpgsql STABLE COST 0.0001 AS $$ BEGIN IF $1 IN ('secret', 'hidden', 'private') THEN RAISE 'saw %', $1; END IF; RETURN true; END $$;
----
CREATE FUNCTION

ALTER TABLE doc ENABLE ROW LEVEL SECURITY;
----
ALTER TABLE

-- With no policy, nothing passes. The owner is exempt.
SELECT count(*), row_security_active('doc') FROM doc;
----
count:int8|row_security_active:bool
5|f

SET ROLE rls_ann;
----
SET

SELECT count(*), row_security_active('doc'), row_security_active('clearance'::regclass) FROM doc;
----
count:int8|row_security_active:bool|row_security_active:bool
0|t|f

INSERT INTO doc VALUES (6, 'rls_ann', 1, '');
----
ERROR 42501: new row violates row-level security policy for table "doc"

CREATE POLICY mine ON doc USING (true);
----
ERROR 42501: must be owner of table doc

SET ROLE rls_owner;
----
SET

CREATE POLICY mine ON doc USING (who = current_user);
----
CREATE POLICY

CREATE POLICY cleared ON doc AS RESTRICTIVE TO rls_staff, rls_bob USING (level <= (SELECT c.level FROM clearance c WHERE c.who = doc.who)) WITH CHECK (level BETWEEN 0 AND 60);
----
CREATE POLICY

CREATE POLICY mine ON doc USING (true);
----
ERROR 42710: policy "mine" for table "doc" already exists

CREATE POLICY bad ON doc FOR SELECT WITH CHECK (true);
----
ERROR 42601: WITH CHECK cannot be applied to SELECT or DELETE

CREATE POLICY bad ON doc FOR INSERT USING (true);
----
ERROR 42601: only WITH CHECK expression allowed for INSERT

CREATE POLICY bad ON doc USING (max(id) > 0);
----
ERROR 42803: aggregate functions are not allowed in policy expressions

CREATE POLICY bad ON doc USING (id);
----
ERROR 42804: argument of POLICY must be type boolean, not type integer

CREATE POLICY bad ON doc TO nobody USING (true);
----
ERROR 42704: role "nobody" does not exist

SELECT * FROM pg_policies ORDER BY policyname;
----
schemaname:name|tablename:name|policyname:name|permissive:text|roles:_name|cmd:text|qual:text|with_check:text
public|doc|cleared|RESTRICTIVE|{rls_bob,rls_staff}|ALL|"(level <= ( SELECT c.level\n   FROM clearance c\n  WHERE (c.who = doc.who)))"|((level >= 0) AND (level <= 60))
public|doc|mine|PERMISSIVE|{public}|ALL|(who = CURRENT_USER)|NULL

SELECT pg_describe_object(classid, objid, objsubid) AS object, pg_describe_object(refclassid, refobjid, refobjsubid) AS needs, deptype FROM pg_depend WHERE classid = 'pg_policy'::regclass GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;
----
object:text|needs:text|deptype:char
policy cleared on table doc|column level of table clearance|n
policy cleared on table doc|column level of table doc|n
policy cleared on table doc|column who of table clearance|n
policy cleared on table doc|column who of table doc|n
policy cleared on table doc|table doc|a
policy mine on table doc|column who of table doc|n
policy mine on table doc|table doc|a

SET ROLE rls_ann;
----
SET

-- No condition of the user's may see a hidden row, wherever the planner would like to put it.
SELECT id FROM doc WHERE peek(body) ORDER BY 1;
----
id:int4
1
5

SELECT id FROM doc WHERE body::int > 10;
----
id:int4
5

SELECT id FROM doc WHERE 10 / level > 5;
----
id:int4
1

SELECT d.id FROM (VALUES (1), (2), (3)) v (n) JOIN doc d ON d.id = n AND peek(d.body || repeat('', n)) ORDER BY 1;
----
id:int4
1

SELECT n FROM (VALUES (10), (30)) v (n) WHERE EXISTS (SELECT FROM doc WHERE body::int = n);
----
n:int4
10

SELECT n, (SELECT count(*) FROM doc WHERE id >= n AND body::int > n) FROM generate_series(1, 3) n ORDER BY 1;
----
n:int4|count:int8
1|2
2|1
3|1

SELECT id FROM doc WHERE (SELECT peek(body) FROM clearance LIMIT 1) ORDER BY 1;
----
id:int4
1
5

SELECT a.id, b.id FROM doc a FULL JOIN doc b ON a.body::int = 2 * b.body::int ORDER BY 1, 2;
----
id:int4|id:int4
1|NULL
5|1
NULL|5

SELECT max(id), min(body), count(*) FROM doc;
----
max:int4|min:text|count:int8
5|10|2

WITH d AS MATERIALIZED (TABLE doc) SELECT id FROM d WHERE peek(body) ORDER BY 1;
----
id:int4
1
5

COPY doc TO STDOUT;
----
1	rls_ann	1	10
5	rls_ann	2	20
COPY 2

-- A cached plan follows the role and the setting.
PREPARE ids AS SELECT id FROM doc ORDER BY 1;
----
PREPARE

EXECUTE ids;
----
id:int4
1
5

SET ROLE rls_bob;
----
SET

EXECUTE ids;
----
id:int4
3

SET row_security = off;
----
SET

EXECUTE ids;
----
ERROR 42501: query would be affected by row-level security policy for table "doc"

SET ROLE rls_audit;
----
SET

EXECUTE ids;
----
id:int4
1
2
3
4
5

RESET row_security; SET ROLE rls_ann;
----
RESET
SET

INSERT INTO doc VALUES (6, 'rls_bob', 1, '');
----
ERROR 42501: new row violates row-level security policy for table "doc"

INSERT INTO doc VALUES (6, 'rls_ann', 70, '');
----
ERROR 42501: new row violates row-level security policy "cleared" for table "doc"

-- A row may be written that cannot be read back. Errors show no values.
INSERT INTO doc VALUES (6, 'rls_ann', 7, '') RETURNING id;
----
ERROR 42501: new row violates row-level security policy "cleared" for table "doc"

INSERT INTO doc VALUES (6, 'rls_ann', 7, '') RETURNING 1;
----
?column?:int4
1

INSERT INTO doc VALUES (3, 'rls_ann', 1, '');
----
ERROR 23505: duplicate key value violates unique constraint "doc_pkey"

DO $$ DECLARE detail text; BEGIN UPDATE doc SET level = 55; EXCEPTION WHEN check_violation THEN GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL; RAISE 'detail: "%"', detail; END $$;
----
ERROR P0001: detail: ""

UPDATE doc SET body = body || '0' WHERE peek(body) AND id < 5 RETURNING *;
----
id:int4|who:name|level:int4|body:text
1|rls_ann|1|100

UPDATE doc SET who = 'rls_bob';
----
ERROR 42501: new row violates row-level security policy for table "doc"

UPDATE doc SET level = 8 WHERE id = 1;
----
ERROR 42501: new row violates row-level security policy "cleared" for table "doc"

DELETE FROM doc WHERE id IN (2, 3);
----
DELETE 0

INSERT INTO doc VALUES (3, 'rls_ann', 1, '') ON CONFLICT DO NOTHING;
----
INSERT 0 0

INSERT INTO doc VALUES (3, 'rls_ann', 1, '') ON CONFLICT (id) DO UPDATE SET level = 1;
----
ERROR 42501: new row violates row-level security policy (USING expression) for table "doc"

INSERT INTO doc VALUES (2, 'rls_ann', 1, '') ON CONFLICT (id) DO UPDATE SET level = 1;
----
ERROR 42501: new row violates row-level security policy "cleared" (USING expression) for table "doc"

INSERT INTO doc VALUES (3, 'rls_ann', 1, '') ON CONFLICT (id) DO UPDATE SET level = 1 WHERE excluded.level = 0;
----
INSERT 0 0

INSERT INTO doc VALUES (1, 'rls_ann', 1, '') ON CONFLICT (id) DO UPDATE SET who = 'rls_bob';
----
ERROR 42501: new row violates row-level security policy for table "doc"

INSERT INTO doc VALUES (1, 'rls_ann', 3, '') ON CONFLICT (id) DO UPDATE SET level = excluded.level RETURNING *;
----
id:int4|who:name|level:int4|body:text
1|rls_ann|3|100

-- ours
INSERT INTO doc VALUES (3, 'rls_ann', 1, '') ON CONFLICT (id) DO UPDATE SET level = 1 WHERE peek(doc.body);
----
ERROR 42501: new row violates row-level security policy (USING expression) for table "doc"

-- Foreign keys see all rows.
CREATE TABLE note (doc int REFERENCES doc ON DELETE CASCADE); INSERT INTO note VALUES (3), (5);
----
CREATE TABLE
INSERT 0 2

SET ROLE rls_owner;
----
SET

CREATE TABLE part (k int, who name, doc int REFERENCES doc) PARTITION BY RANGE (k); CREATE TABLE part1 PARTITION OF part FOR VALUES FROM (0) TO (10);
----
CREATE TABLE
CREATE TABLE

CREATE TABLE part2 (doc int, who name, k int); ALTER TABLE part ATTACH PARTITION part2 FOR VALUES FROM (10) TO (20);
----
CREATE TABLE
ALTER TABLE

INSERT INTO part VALUES (1, 'rls_ann'), (2, 'rls_bob'), (11, 'rls_ann'), (12, 'rls_bob'), (13, 'all');
----
INSERT 0 5

ALTER TABLE part ENABLE ROW LEVEL SECURITY; CREATE POLICY reads ON part FOR SELECT USING (who IN (current_user, 'all') AND EXISTS (SELECT FROM clearance WHERE level <> k));
----
ALTER TABLE
CREATE POLICY

CREATE POLICY changes ON part FOR UPDATE USING (who = current_user) WITH CHECK (k <> 15); CREATE POLICY removes ON part FOR DELETE USING (k < 10); CREATE POLICY adds ON part FOR INSERT WITH CHECK (who = current_user);
----
CREATE POLICY
CREATE POLICY
CREATE POLICY

CREATE FUNCTION sign() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN new.who = coalesce(new.who, current_user); RETURN new; END $$; CREATE TRIGGER sign BEFORE INSERT ON part FOR EACH ROW EXECUTE FUNCTION sign();
----
CREATE FUNCTION
CREATE TRIGGER

CREATE VIEW as_owner AS SELECT id, who FROM doc; CREATE VIEW as_invoker WITH (security_invoker) AS SELECT id, who FROM doc;
----
CREATE VIEW
CREATE VIEW

SET ROLE rls_ann;
----
SET

SELECT k FROM part ORDER BY 1;
----
k:int4
1
11
13

-- A partition that is named has only its own policies.
SELECT k FROM part2 ORDER BY 1;
----
k:int4
11
12
13

SELECT k FROM part ORDER BY 1 FOR SHARE;
----
k:int4
1
11

-- The check follows the triggers.
INSERT INTO part VALUES (14) RETURNING *;
----
k:int4|who:name|doc:int4
14|rls_ann|NULL

INSERT INTO part VALUES (16, NULL, 99);
----
ERROR 23503: insert or update on table "part2" violates foreign key constraint "part_doc_fkey"

UPDATE part SET k = 15 WHERE k = 1;
----
ERROR 42501: new row violates row-level security policy for table "part"

UPDATE part SET k = 17 WHERE k = 1 RETURNING *;
----
k:int4|who:name|doc:int4
17|rls_ann|NULL

-- A write that reads nothing is not bound by the policies for SELECT.
BEGIN; DELETE FROM part WHERE k > 0; DELETE FROM part; ROLLBACK;
----
BEGIN
DELETE 0
DELETE 1
ROLLBACK

MERGE INTO part USING (VALUES (11), (12)) v (n) ON k = n WHEN MATCHED THEN UPDATE SET doc = 1 WHEN NOT MATCHED THEN INSERT VALUES (n);
----
MERGE 2

MERGE INTO part USING (VALUES (13)) v (n) ON k = n WHEN MATCHED THEN UPDATE SET doc = 1;
----
ERROR 42501: target row violates row-level security policy (USING expression) for table "part"

MERGE INTO part USING (VALUES (13)) v (n) ON k = n WHEN MATCHED AND doc > 0 THEN DELETE;
----
MERGE 0

MERGE INTO part USING (VALUES (11)) v (n) ON k = n WHEN MATCHED THEN DELETE;
----
ERROR 42501: target row violates row-level security policy (USING expression) for table "part"

MERGE INTO part USING (VALUES (11)) v (n) ON k = n WHEN MATCHED THEN UPDATE SET k = 15;
----
ERROR 42501: new row violates row-level security policy for table "part"

MERGE INTO part USING (VALUES (3)) v (n) ON k = n WHEN NOT MATCHED THEN INSERT VALUES (n, 'rls_bob');
----
ERROR 42501: new row violates row-level security policy for table "part"

SELECT * FROM part ORDER BY 1;
----
k:int4|who:name|doc:int4
11|rls_ann|1
12|rls_ann|NULL
13|all|NULL
14|rls_ann|NULL
17|rls_ann|NULL

SELECT (SELECT count(*) FROM as_owner), (SELECT count(*) FROM as_invoker);
----
count:int8|count:int8
6|2

UPDATE as_invoker SET who = 'rls_bob';
----
ERROR 42501: new row violates row-level security policy for table "doc"

SET ROLE rls_owner; ALTER TABLE doc FORCE ROW LEVEL SECURITY;
----
SET
ALTER TABLE

SELECT count(*) FROM doc;
----
count:int8
0

SET row_security = off; SELECT count(*) FROM doc;
----
SET
ERROR 42501: query would be affected by row-level security policy for table "doc"

RESET ROLE;
----
RESET

SELECT (SELECT count(*) FROM as_owner), (SELECT count(*) FROM as_invoker);
----
count:int8|count:int8
0|6

INSERT INTO as_owner VALUES (9, 'x');
----
ERROR 42501: new row violates row-level security policy for table "doc"

-- A page's dictionary and its sample hold hidden values too. A policy and a comparison can use an index.
CREATE TABLE big (id int PRIMARY KEY, who name, body text); INSERT INTO big SELECT i, CASE WHEN i % 2 = 0 THEN 'rls_ann' END, CASE WHEN i % 2 = 0 THEN 'x' ELSE 'secret' END FROM generate_series(1, 5000) i;
----
CREATE TABLE
INSERT 0 5000

ALTER TABLE big ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON big USING (who = current_user); GRANT SELECT ON big TO rls_ann; SET ROLE rls_ann;
----
ALTER TABLE
CREATE POLICY
GRANT
SET

SELECT count(*) FROM big WHERE peek(body);
----
count:int8
2500

-- ours
EXPLAIN (COSTS OFF) SELECT id FROM big WHERE peek(body) AND id = 4;
----
QUERY PLAN:text
Result
  Filter: peek(body)
  ->  Index Scan using big_pkey on big
        Index Cond: (id = 4)
        Filter: (who = "current_user"())

-- Children are read under their parent's policies.
SET ROLE rls_owner; CREATE TABLE base (n int); CREATE TABLE heir (extra text) INHERITS (base); INSERT INTO base VALUES (0), (1); INSERT INTO heir VALUES (0, 'a'), (2, 'b');
----
SET
CREATE TABLE
CREATE TABLE
INSERT 0 2
INSERT 0 2

ALTER TABLE base ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY p ON base USING (n <> 0 AND (base).n IN (SELECT generate_series(0, 5)));
----
ALTER TABLE
CREATE POLICY

WITH changed AS (UPDATE base SET n = n + 1 WHERE 4 / n > 0 RETURNING n) SELECT * FROM changed ORDER BY 1;
----
n:int4
2
3

UPDATE base SET n = 0 WHERE n = 3;
----
ERROR 42501: new row violates row-level security policy for table "base"

ALTER POLICY p ON base USING (n IN (SELECT n FROM base));
----
ALTER POLICY

TABLE base;
----
ERROR 42P17: infinite recursion detected in policy for relation "base"

-- A policy follows renames, and keeps what it needs.
ALTER TABLE clearance RENAME level TO rank; ALTER TABLE doc RENAME TO paper; ALTER TABLE paper RENAME who TO author; ALTER POLICY mine ON paper RENAME TO own;
----
ALTER TABLE
ALTER TABLE
ALTER TABLE
ALTER POLICY

ALTER POLICY own ON paper TO rls_ann, rls_bob WITH CHECK (author IS NOT NULL); COMMENT ON POLICY own ON paper IS 'theirs';
----
ALTER POLICY
COMMENT

SELECT policyname, roles, qual, with_check FROM pg_policies WHERE tablename = 'paper' ORDER BY 1;
----
policyname:name|roles:_name|qual:text|with_check:text
cleared|{rls_bob,rls_staff}|"(level <= ( SELECT c.rank AS level\n   FROM clearance c\n  WHERE (c.who = paper.author)))"|((level >= 0) AND (level <= 60))
own|{rls_ann,rls_bob}|(author = CURRENT_USER)|(author IS NOT NULL)

ALTER TABLE paper ALTER level TYPE bigint;
----
ERROR 0A000: cannot alter type of a column used in a policy definition

ALTER TABLE clearance DROP rank;
----
ERROR 2BP01: cannot drop column rank of table clearance because other objects depend on it

SET ROLE rls_ann;
----
SET

SELECT id FROM paper ORDER BY 1;
----
id:int4
1
5

RESET ROLE;
----
RESET

DROP ROLE rls_staff;
----
ERROR 2BP01: role "rls_staff" cannot be dropped because some objects depend on it

DROP OWNED BY rls_staff, rls_bob;
----
DROP OWNED

SELECT policyname, roles FROM pg_policies WHERE tablename = 'paper' ORDER BY 1;
----
policyname:name|roles:_name
own|{rls_ann}

DROP POLICY absent ON paper;
----
ERROR 42704: policy "absent" for table "paper" does not exist

DROP POLICY IF EXISTS absent ON absent;
----
NOTICE 00000: relation "absent" does not exist, skipping
DROP POLICY

DROP POLICY own ON paper;
----
DROP POLICY

DROP TABLE big; DROP OWNED BY rls_owner, rls_ann CASCADE; DROP ROLE rls_owner, rls_staff, rls_ann, rls_bob, rls_audit;
----
DROP TABLE
DROP OWNED
DROP ROLE
