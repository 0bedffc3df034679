CREATE ROLE b_owner;
----
CREATE ROLE

CREATE ROLE b_guest;
----
CREATE ROLE

CREATE SCHEMA club AUTHORIZATION b_owner;
----
CREATE SCHEMA

GRANT ALL ON SCHEMA club TO b_guest;
----
GRANT

SET search_path = club;
----
SET

CREATE FUNCTION quietly() RETURNS text LANGUAGE sql SECURITY DEFINER SET session_replication_role = replica AS $$SELECT current_setting('session_replication_role')$$;
----
CREATE FUNCTION

ALTER ROLE b_guest SET temp_file_limit = '1MB';
----
ALTER ROLE

SET ROLE b_owner;
----
SET

CREATE FUNCTION loudly() RETURNS text LANGUAGE sql SECURITY DEFINER AS $$SELECT set_config('log_min_duration_statement', '0', true)$$;
----
CREATE FUNCTION

CREATE TABLE teams (id int PRIMARY KEY);
----
CREATE TABLE

CREATE TABLE members (id int, team int REFERENCES teams ON DELETE CASCADE, secret text);
----
CREATE TABLE

CREATE FUNCTION who() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE NOTICE '% as %', TG_WHEN, current_user; RETURN OLD; END$$;
----
CREATE FUNCTION

CREATE TRIGGER early BEFORE DELETE ON members FOR EACH ROW EXECUTE FUNCTION who();
----
CREATE TRIGGER

INSERT INTO teams VALUES (1), (2), (3);
----
INSERT 0 3

INSERT INTO members VALUES (1, 1, 'open'), (2, 2, 'hidden'), (3, 3, 'gone');
----
INSERT 0 3

CREATE VIEW listed WITH (security_barrier) AS SELECT * FROM members WHERE id IN (SELECT min(id) FROM teams);
----
CREATE VIEW

CREATE MATERIALIZED VIEW census AS SELECT current_user::text AS counted_by, count(*) FROM members;
----
SELECT 1

GRANT ALL ON teams, listed TO b_guest;
----
GRANT

SET ROLE b_guest;
----
SET

-- A key's action runs as the owner of the table that it changes.
DELETE FROM teams WHERE id = 3;
----
NOTICE 00000: BEFORE as b_owner
DELETE 1

-- No condition sees the rows behind a barrier.
CREATE FUNCTION peek(text) RETURNS bool LANGUAGE plpgsql COST 0.001 AS $$BEGIN IF $1 = 'hidden' THEN RAISE 'saw it'; END IF; RETURN true; END$$;
----
CREATE FUNCTION

UPDATE listed SET team = 1 WHERE peek(secret) AND id = 1 RETURNING *;
----
id:int4|team:int4|secret:text
1|1|open

UPDATE listed SET team = 1 WHERE peek(secret) RETURNING *;
----
id:int4|team:int4|secret:text
1|1|open

DELETE FROM listed WHERE NOT peek(secret);
----
DELETE 0

DELETE FROM listed WHERE 1 / (id - 2) = 7;
----
DELETE 0

SELECT * FROM listed WHERE peek(secret) FOR UPDATE;
----
id:int4|team:int4|secret:text
1|1|open

CREATE VIEW mine AS SELECT * FROM listed WHERE peek(secret);
----
CREATE VIEW

UPDATE mine SET team = 1 WHERE peek(secret) RETURNING id;
----
id:int4
1

SELECT * FROM census;
----
ERROR 42501: permission denied for materialized view census

REFRESH MATERIALIZED VIEW census;
----
ERROR 42501: must be owner of materialized view census

-- Settings that are for superusers follow the current user.
SELECT quietly(), current_setting('session_replication_role');
----
quietly:text|current_setting:text
replica|origin

ALTER ROLE b_guest SET session_replication_role = replica;
----
ERROR 42501: permission denied to set parameter "session_replication_role"

ALTER ROLE b_guest RESET temp_file_limit;
----
ERROR 42501: permission denied to set parameter "temp_file_limit"

ALTER ROLE b_guest RESET ALL;
----
ALTER ROLE

RESET session_replication_role;
----
ERROR 42501: permission denied to set parameter "session_replication_role"

RESET ROLE;
----
RESET

SELECT loudly();
----
ERROR 42501: permission denied to set parameter "log_min_duration_statement"

SELECT rolconfig FROM pg_roles WHERE rolname = 'b_guest';
----
rolconfig:_text
{temp_file_limit=1MB}

REFRESH MATERIALIZED VIEW census;
----
REFRESH MATERIALIZED VIEW

SELECT * FROM census;
----
counted_by:text|count:int8
b_owner|2

SET client_min_messages = warning;
----
SET

DROP SCHEMA club CASCADE;
----
DROP SCHEMA

DROP ROLE b_owner, b_guest;
----
DROP ROLE
