CREATE ROLE g_owner;
----
CREATE ROLE

CREATE ROLE g_clerk;
----
CREATE ROLE

CREATE ROLE g_team;
----
CREATE ROLE

CREATE ROLE g_boss CREATEROLE NOINHERIT IN ROLE g_team;
----
CREATE ROLE

CREATE SCHEMA shop AUTHORIZATION g_owner;
----
CREATE SCHEMA

SET ROLE g_owner;
----
SET

SET search_path = shop;
----
SET

CREATE TABLE staff (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text, pay int, badge serial);
----
CREATE TABLE

CREATE TABLE desk (who int REFERENCES staff ON DELETE CASCADE);
----
CREATE TABLE

INSERT INTO staff (name, pay) VALUES ('al', 5), ('bo', 6);
----
INSERT 0 2

INSERT INTO desk VALUES (2);
----
INSERT 0 1

CREATE VIEW names AS SELECT id, name FROM staff;
----
CREATE VIEW

CREATE VIEW own_names WITH (security_invoker) AS SELECT id, name FROM staff;
----
CREATE VIEW

CREATE VIEW low WITH (security_barrier) AS SELECT pay FROM staff WHERE pay < 6;
----
CREATE VIEW

GRANT SELECT, UPDATE (name) ON names, own_names TO g_clerk;
----
GRANT

GRANT SELECT ON low TO PUBLIC;
----
GRANT

CREATE TABLE public.nope ();
----
ERROR 42501: permission denied for schema public

SET ROLE g_clerk;
----
SET

SELECT NULL::shop.staff;
----
ERROR 42501: permission denied for schema shop

SELECT * FROM shop.names;
----
ERROR 42501: permission denied for schema shop

SELECT * FROM names;
----
ERROR 42P01: relation "names" does not exist

RESET ROLE;
----
RESET

GRANT USAGE ON SCHEMA shop TO g_clerk, g_team;
----
GRANT

PREPARE pays AS SELECT sum(pay) FROM staff;
----
PREPARE

EXECUTE pays;
----
sum:int8
11

SET ROLE g_clerk;
----
SET

EXECUTE pays;
----
ERROR 42501: permission denied for table staff

SELECT * FROM names ORDER BY id;
----
id:int4|name:text
1|al
2|bo

SELECT * FROM own_names;
----
ERROR 42501: permission denied for table staff

SELECT * FROM low WHERE 1 / (pay - 6) < 0;
----
pay:int4
5

UPDATE names SET name = 'Al' WHERE id = 1;
----
UPDATE 1

DELETE FROM names;
----
ERROR 42501: permission denied for view names

SELECT count(*) FROM staff;
----
ERROR 42501: permission denied for table staff

TRUNCATE desk;
----
ERROR 42501: permission denied for table desk

DROP TABLE desk;
----
ERROR 42501: must be owner of table desk

ALTER TABLE desk ADD x int;
----
ERROR 42501: must be owner of table desk

CREATE INDEX ON desk (who);
----
ERROR 42501: must be owner of table desk

COMMENT ON TABLE desk IS 'x';
----
ERROR 42501: must be owner of table desk

CREATE TEMP TABLE c AS SELECT * FROM staff;
----
ERROR 42501: permission denied for table staff

CREATE TEMP TABLE c (LIKE staff);
----
ERROR 42501: permission denied for table staff

GRANT SELECT ON desk TO g_clerk;
----
ERROR 42501: permission denied for table desk

CREATE SCHEMA mine;
----
ERROR 42501: permission denied for database golden

CREATE ROLE g_other;
----
ERROR 42501: permission denied to create role

SET ROLE g_owner;
----
SET

GRANT SELECT (id, name), INSERT (name), UPDATE (pay), DELETE ON staff TO g_clerk;
----
GRANT

SET ROLE g_clerk;
----
SET

SELECT count(*) FROM staff;
----
count:int8
2

SELECT s FROM staff s;
----
ERROR 42501: permission denied for table staff

SELECT name FROM staff ORDER BY pay;
----
ERROR 42501: permission denied for table staff

SELECT 1 FROM staff a JOIN staff b USING (pay);
----
ERROR 42501: permission denied for table staff

UPDATE staff SET pay = pay + 1;
----
ERROR 42501: permission denied for table staff

UPDATE staff SET pay = 1 RETURNING pay;
----
ERROR 42501: permission denied for table staff

UPDATE staff SET pay = 1 WHERE id = 1 RETURNING name;
----
name:text
Al

MERGE INTO staff USING (SELECT 1 n) x ON id = n WHEN MATCHED THEN UPDATE SET name = '';
----
ERROR 42501: permission denied for table staff

INSERT INTO staff (name) VALUES ('cy');
----
ERROR 42501: permission denied for sequence staff_badge_seq

INSERT INTO staff (name, pay) VALUES ('cy', 1);
----
ERROR 42501: permission denied for table staff

DELETE FROM staff WHERE id = 2;
----
DELETE 1

SELECT * FROM low FOR UPDATE;
----
ERROR 42501: permission denied for view low

SET ROLE g_owner;
----
SET

GRANT USAGE ON ALL SEQUENCES IN SCHEMA shop TO g_clerk;
----
GRANT

GRANT SELECT ON desk TO g_clerk WITH GRANT OPTION;
----
GRANT

ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT SELECT ON TABLES TO g_team;
----
ALTER DEFAULT PRIVILEGES

CREATE TABLE fresh ();
----
CREATE TABLE

SET ROLE g_clerk;
----
SET

INSERT INTO staff (name) VALUES ('cy') RETURNING name;
----
name:text
cy

SELECT setval('staff_badge_seq', 9);
----
ERROR 42501: permission denied for sequence staff_badge_seq

GRANT SELECT ON desk TO g_team;
----
GRANT

SELECT table_name::text FROM information_schema.tables WHERE table_schema = 'shop' ORDER BY 1;
----
table_name:text
desk
low
names
own_names
staff

SELECT column_name::text, privilege_type::text FROM information_schema.column_privileges WHERE table_name = 'staff' ORDER BY 1, 2;
----
column_name:text|privilege_type:text
id|SELECT
name|INSERT
name|SELECT
pay|UPDATE

RESET ROLE;
----
RESET

CREATE FUNCTION payroll() RETURNS text SECURITY DEFINER LANGUAGE sql AS 'SELECT current_user || sum(pay) FROM shop.staff';
----
CREATE FUNCTION

CREATE FUNCTION escape() RETURNS text SECURITY DEFINER LANGUAGE sql AS $$ SELECT set_config('role', 'none', false) $$;
----
CREATE FUNCTION

ALTER FUNCTION payroll OWNER TO g_owner;
----
ALTER FUNCTION

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA shop FROM PUBLIC;
----
REVOKE

GRANT EXECUTE ON FUNCTION payroll, escape TO g_clerk;
----
GRANT

SET ROLE g_clerk;
----
SET

SELECT payroll(), current_user;
----
payroll:text|current_user:name
g_owner1|g_clerk

SELECT escape();
----
ERROR 42501: cannot set parameter "role" within security-definer function

DROP FUNCTION payroll;
----
ERROR 42501: must be owner of function payroll

SET ROLE g_team;
----
SET

SELECT payroll();
----
ERROR 42501: permission denied for function payroll

RESET ROLE;
----
RESET

SELECT proname, proacl::text, has_function_privilege('g_team', oid, 'execute') FROM pg_proc WHERE proname = 'payroll';
----
proname:name|proacl:text|has_function_privilege:bool
payroll|{g_owner=X/g_owner,g_clerk=X/g_owner}|f

SELECT relname, relacl::text FROM pg_class WHERE relnamespace = 'shop'::regnamespace ORDER BY 1;
----
relname:name|relacl:text
desk|{g_owner=arwdDxt/g_owner,g_clerk=r*/g_owner,g_team=r/g_clerk}
fresh|{g_owner=arwdDxt/g_owner,g_team=r/g_owner}
low|{g_owner=arwdDxt/g_owner,=r/g_owner}
names|{g_owner=arwdDxt/g_owner,g_clerk=r/g_owner}
own_names|{g_owner=arwdDxt/g_owner,g_clerk=r/g_owner}
staff|{g_owner=arwdDxt/g_owner,g_clerk=d/g_owner}
staff_badge_seq|{g_owner=rwU/g_owner,g_clerk=U/g_owner}
staff_id_seq|{g_owner=rwU/g_owner,g_clerk=U/g_owner}
staff_pkey|NULL

SELECT has_table_privilege('g_team', 'desk', 'select'), has_table_privilege('g_boss', 'desk', 'select'), has_column_privilege('g_clerk', 'staff', 'pay', 'select'), pg_has_role('g_boss', 'g_team', 'member'), pg_has_role('g_boss', 'g_team', 'usage');
----
has_table_privilege:bool|has_table_privilege:bool|has_column_privilege:bool|pg_has_role:bool|pg_has_role:bool
t|f|f|t|f

REVOKE SELECT ON desk FROM g_clerk;
----
ERROR 2BP01: dependent privileges exist

REVOKE SELECT ON desk FROM g_clerk CASCADE;
----
REVOKE

SELECT has_table_privilege('g_team', 'desk', 'select');
----
has_table_privilege:bool
f

GRANT g_boss TO g_team;
----
ERROR 0LP01: role "g_boss" is a member of role "g_team"

SET SESSION AUTHORIZATION g_boss;
----
SET

CREATE ROLE g_other SUPERUSER;
----
ERROR 42501: permission denied to create role

CREATE ROLE g_other;
----
CREATE ROLE

GRANT g_other TO g_clerk;
----
GRANT ROLE

GRANT g_owner TO g_boss;
----
ERROR 42501: permission denied to grant role "g_owner"

DROP ROLE g_clerk;
----
ERROR 42501: permission denied to drop role

DROP ROLE g_other;
----
DROP ROLE

SET ROLE g_owner;
----
ERROR 42501: permission denied to set role "g_owner"

SET ROLE g_team;
----
SET

SELECT session_user, current_user;
----
session_user:name|current_user:name
g_boss|g_team

RESET SESSION AUTHORIZATION;
----
RESET

ALTER TABLE staff OWNER TO g_team;
----
ALTER TABLE

SELECT relname, relowner::regrole::text, relacl::text FROM pg_class WHERE relname LIKE 'staff%' ORDER BY 1;
----
relname:name|relowner:text|relacl:text
staff|g_team|{g_team=arwdDxt/g_team,g_clerk=d/g_team}
staff_badge_seq|g_team|{g_team=rwU/g_team,g_clerk=U/g_team}
staff_id_seq|g_team|{g_team=rwU/g_team,g_clerk=U/g_team}
staff_pkey|g_team|NULL

DROP ROLE g_owner;
----
ERROR 2BP01: role "g_owner" cannot be dropped because some objects depend on it

REASSIGN OWNED BY g_owner TO g_boss;
----
REASSIGN OWNED

DROP OWNED BY g_owner, g_clerk;
----
DROP OWNED

DROP ROLE g_owner, g_clerk;
----
DROP ROLE

DROP OWNED BY g_boss, g_team CASCADE;
----
NOTICE 00000: drop cascades to function escape()
DROP OWNED

DROP ROLE g_boss, g_team;
----
DROP ROLE
