CREATE TABLE log (n serial, event text, tag text, detail text);
----
CREATE TABLE

CREATE FUNCTION note() RETURNS event_trigger LANGUAGE plpgsql AS $$
DECLARE r record;
BEGIN
  IF tg_event = 'sql_drop' THEN
    INSERT INTO log (event, tag, detail)
    SELECT tg_event, tg_tag, concat_ws('|', classid::regclass, original, normal, object_type, schema_name, object_name, object_identity, address_names, address_args)
    FROM pg_event_trigger_dropped_objects() WHERE object_type NOT IN ('type', 'rule', 'toast table') AND schema_name <> 'pg_toast' ORDER BY 3;
  ELSE
    FOR r IN SELECT * FROM pg_event_trigger_ddl_commands() LOOP
      INSERT INTO log (event, tag, detail) VALUES (tg_event, tg_tag, concat_ws('|', r.classid::regclass, r.command_tag, r.object_type, r.schema_name, r.object_identity));
    END LOOP;
  END IF;
END$$;
----
CREATE FUNCTION

CREATE EVENT TRIGGER ended ON ddl_command_end EXECUTE FUNCTION note();
----
CREATE EVENT TRIGGER

CREATE EVENT TRIGGER dropped ON sql_drop EXECUTE PROCEDURE note();
----
CREATE EVENT TRIGGER

CREATE SCHEMA "My app";
----
CREATE SCHEMA

CREATE TABLE "My app".t (id int PRIMARY KEY, a int, b int);
----
CREATE TABLE

ALTER TABLE "My app".t ADD c int, ADD UNIQUE (a);
----
ALTER TABLE

CREATE INDEX by_b ON "My app".t (b);
----
CREATE INDEX

CREATE VIEW v AS SELECT id FROM "My app".t;
----
CREATE VIEW

CREATE OR REPLACE VIEW v AS SELECT id, 1 AS one FROM "My app".t;
----
CREATE VIEW

CREATE FUNCTION f(int, text) RETURNS int RETURN 1;
----
CREATE FUNCTION

CREATE TABLE copy AS SELECT 1 AS n;
----
SELECT 1

COMMENT ON TABLE copy IS 'x';
----
COMMENT

GRANT SELECT ON copy TO PUBLIC;
----
GRANT

TRUNCATE copy;
----
TRUNCATE TABLE

ALTER TABLE "My app".t DROP b;
----
ALTER TABLE

DROP FUNCTION f;
----
DROP FUNCTION

DROP TABLE "My app".t CASCADE;
----
NOTICE 00000: drop cascades to view v
DROP TABLE

DROP TABLE IF EXISTS nothing;
----
NOTICE 00000: table "nothing" does not exist, skipping
DROP TABLE

SELECT event, tag, detail FROM log GROUP BY 1, 2, 3 ORDER BY min(n);
----
event:text|tag:text|detail:text
ddl_command_end|CREATE SCHEMA|"pg_namespace|CREATE SCHEMA|schema|\"My app\""
ddl_command_end|CREATE TABLE|"pg_class|CREATE TABLE|table|My app|\"My app\".t"
ddl_command_end|CREATE TABLE|"pg_class|CREATE INDEX|index|My app|\"My app\".t_pkey"
ddl_command_end|ALTER TABLE|"pg_class|ALTER TABLE|table|My app|\"My app\".t"
ddl_command_end|CREATE INDEX|"pg_class|CREATE INDEX|index|My app|\"My app\".by_b"
ddl_command_end|CREATE VIEW|"pg_class|CREATE VIEW|view|public|public.v"
ddl_command_end|CREATE FUNCTION|"pg_proc|CREATE FUNCTION|function|public|public.f(integer,pg_catalog.text)"
ddl_command_end|CREATE TABLE AS|"pg_class|CREATE TABLE AS|table|public|public.copy"
ddl_command_end|COMMENT|"pg_class|COMMENT|table|public|public.copy"
ddl_command_end|GRANT|"GRANT|TABLE"
sql_drop|ALTER TABLE|"pg_class|f|f|index|My app|by_b|\"My app\".by_b|{\"My app\",by_b}|{}"
sql_drop|ALTER TABLE|"pg_class|t|f|table column|My app|\"My app\".t.b|{\"My app\",t,b}|{}"
sql_drop|DROP FUNCTION|"pg_proc|t|f|function|public|public.f(integer,pg_catalog.text)|{public,f}|{integer,pg_catalog.text}"
sql_drop|DROP TABLE|"pg_class|f|f|index|My app|t_a_key|\"My app\".t_a_key|{\"My app\",t_a_key}|{}"
sql_drop|DROP TABLE|"pg_class|f|f|index|My app|t_pkey|\"My app\".t_pkey|{\"My app\",t_pkey}|{}"
sql_drop|DROP TABLE|"pg_class|f|t|view|public|v|public.v|{public,v}|{}"
sql_drop|DROP TABLE|"pg_class|t|f|table|My app|t|\"My app\".t|{\"My app\",t}|{}"
sql_drop|DROP TABLE|"pg_constraint|f|f|table constraint|My app|t_a_key on \"My app\".t|{\"My app\",t,t_a_key}|{}"
sql_drop|DROP TABLE|"pg_constraint|f|f|table constraint|My app|t_pkey on \"My app\".t|{\"My app\",t,t_pkey}|{}"

CREATE FUNCTION forbid() RETURNS event_trigger LANGUAGE plpgsql AS $$BEGIN RAISE EXCEPTION '% is forbidden', tg_tag; END$$;
----
CREATE FUNCTION

CREATE EVENT TRIGGER guard ON ddl_command_start WHEN tag IN ('drop table', 'CREATE VIEW') EXECUTE FUNCTION forbid();
----
CREATE EVENT TRIGGER

DROP TABLE copy;
----
ERROR P0001: DROP TABLE is forbidden

DO $$BEGIN CREATE VIEW w AS SELECT 1; END$$;
----
ERROR P0001: CREATE VIEW is forbidden

ALTER EVENT TRIGGER guard ENABLE REPLICA;
----
ALTER EVENT TRIGGER

DROP TABLE copy;
----
DROP TABLE

ALTER EVENT TRIGGER guard RENAME TO idle;
----
ALTER EVENT TRIGGER

COMMENT ON EVENT TRIGGER idle IS 'off';
----
COMMENT

SELECT evtname, evtevent, evtfoid::regproc, evtenabled, evttags, obj_description(oid, 'pg_event_trigger') FROM pg_event_trigger ORDER BY 1;
----
evtname:name|evtevent:name|evtfoid:regproc|evtenabled:char|evttags:_text|obj_description:text
dropped|sql_drop|note|O|NULL|NULL
ended|ddl_command_end|note|O|NULL|NULL
idle|ddl_command_start|forbid|R|{"DROP TABLE","CREATE VIEW"}|off

-- A failure at the end undoes the command.
CREATE EVENT TRIGGER late ON ddl_command_end EXECUTE FUNCTION forbid();
----
CREATE EVENT TRIGGER

CREATE TABLE never ();
----
ERROR P0001: CREATE TABLE is forbidden

DROP EVENT TRIGGER late;
----
DROP EVENT TRIGGER

SELECT to_regclass('never');
----
to_regclass:regclass
NULL

DROP FUNCTION note;
----
ERROR 2BP01: cannot drop function note() because other objects depend on it

DROP FUNCTION note CASCADE;
----
NOTICE 00000: drop cascades to 2 other objects
DROP FUNCTION

SELECT forbid();
----
ERROR 0A000: trigger functions can only be called as triggers

SELECT * FROM pg_event_trigger_dropped_objects();
----
ERROR 39P03: pg_event_trigger_dropped_objects() can only be called in a sql_drop event trigger function

CREATE EVENT TRIGGER idle ON sql_drop EXECUTE FUNCTION forbid();
----
ERROR 42710: event trigger "idle" already exists

CREATE EVENT TRIGGER bad ON elephant EXECUTE FUNCTION forbid();
----
ERROR 42601: unrecognized event name "elephant"

CREATE EVENT TRIGGER bad ON sql_drop WHEN tag IN ('sandwich') EXECUTE FUNCTION forbid();
----
ERROR 42601: filter value "sandwich" not recognized for filter variable "tag"

CREATE EVENT TRIGGER bad ON sql_drop WHEN tag IN ('DROP ROLE') EXECUTE FUNCTION forbid();
----
ERROR 0A000: event triggers are not supported for DROP ROLE

CREATE FUNCTION in_sql() RETURNS event_trigger LANGUAGE sql AS 'SELECT 1';
----
ERROR 42P13: SQL functions cannot return type event_trigger

DROP EVENT TRIGGER idle;
----
DROP EVENT TRIGGER
