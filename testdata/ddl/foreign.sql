CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw;
----
ERROR 42704: foreign-data wrapper "postgres_fdw" does not exist

CREATE EXTENSION postgres_fdw;
----
CREATE EXTENSION

CREATE EXTENSION IF NOT EXISTS postgres_fdw;
----
NOTICE 42710: extension "postgres_fdw" already exists, skipping
CREATE EXTENSION

CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw OPTIONS (dbname 'a', dbname 'b');
----
ERROR 42710: option "dbname" provided more than once

CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw OPTIONS (colour 'red');
----
ERROR HV00D: invalid option "colour"

CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw OPTIONS (dbname 'a');
----
CREATE SERVER

CREATE SERVER IF NOT EXISTS far FOREIGN DATA WRAPPER postgres_fdw;
----
NOTICE 42710: server "far" already exists, skipping
CREATE SERVER

ALTER SERVER far OPTIONS (SET fetch_size '5');
----
ERROR 42704: option "fetch_size" not found

ALTER SERVER far OPTIONS (ADD fetch_size '5', DROP dbname);
----
ALTER SERVER

ALTER SERVER far OPTIONS (DROP dbname);
----
ERROR 42704: option "dbname" not found

CREATE USER MAPPING FOR CURRENT_USER SERVER far OPTIONS (user 'a');
----
CREATE USER MAPPING

CREATE USER MAPPING FOR postgres SERVER far;
----
ERROR 42710: user mapping for "postgres" already exists for server "far"

CREATE USER MAPPING FOR nobody SERVER far;
----
ERROR 42704: role "nobody" does not exist

ALTER USER MAPPING FOR postgres SERVER far OPTIONS (SET user 'b');
----
ALTER USER MAPPING

ALTER USER MAPPING FOR PUBLIC SERVER far OPTIONS (user 'b');
----
ERROR 42704: user mapping for "public" does not exist for server "far"

DROP USER MAPPING IF EXISTS FOR PUBLIC SERVER far;
----
NOTICE 00000: user mapping for "public" does not exist for server "far", skipping
DROP USER MAPPING

CREATE FOREIGN TABLE f (a int) SERVER near;
----
ERROR 42704: server "near" does not exist

CREATE FOREIGN TABLE f (a int PRIMARY KEY) SERVER far;
----
ERROR 0A000: primary key constraints are not supported on foreign tables

-- The table's server need not exist yet.
CREATE FOREIGN TABLE f (a int OPTIONS (column_name 'b')) SERVER far OPTIONS (table_name 't');
----
CREATE FOREIGN TABLE

ALTER FOREIGN TABLE f OPTIONS (SET table_name 'u'), ALTER a OPTIONS (DROP column_name), ALTER a SET NOT NULL, ADD CHECK (a > 0);
----
ALTER FOREIGN TABLE

CREATE INDEX ON f (a);
----
ERROR 42809: cannot create index on relation "f"

CREATE TABLE p (a int) PARTITION BY LIST (a);
----
CREATE TABLE

CREATE FOREIGN TABLE p1 PARTITION OF p FOR VALUES IN (1) SERVER far;
----
CREATE FOREIGN TABLE

ALTER TABLE p ATTACH PARTITION f FOR VALUES IN (2);
----
ALTER TABLE

-- ours
CREATE INDEX ON p (a);
----
NOTICE 00000: index "p_a_idx" is not built for foreign table "f"
NOTICE 00000: index "p_a_idx" is not built for foreign table "p1"
CREATE INDEX

DROP TABLE f;
----
ERROR 42809: "f" is not a table

DROP FOREIGN TABLE f;
----
DROP FOREIGN TABLE

ALTER SERVER far RENAME TO further;
----
ALTER SERVER

DROP SERVER further;
----
ERROR 2BP01: cannot drop server further because other objects depend on it

DROP EXTENSION postgres_fdw CASCADE;
----
NOTICE 00000: drop cascades to 3 other objects
DROP EXTENSION

SELECT * FROM p;
----
a:int4
