CREATE EXTENSION IF NOT EXISTS plpgsql;
----
NOTICE 42710: extension "plpgsql" already exists, skipping
CREATE EXTENSION

CREATE SCHEMA "Tools";
----
CREATE SCHEMA

CREATE EXTENSION "uuid-ossp";
----
CREATE EXTENSION

CREATE EXTENSION pgcrypto WITH SCHEMA "Tools";
----
CREATE EXTENSION

CREATE EXTENSION pgcrypto;
----
ERROR 42710: extension "pgcrypto" already exists

CREATE TABLE tokens (id uuid DEFAULT uuid_generate_v4(), other uuid DEFAULT "Tools".gen_random_uuid());
----
CREATE TABLE

INSERT INTO tokens DEFAULT VALUES RETURNING id <> other, id <> uuid_nil();
----
?column?:bool|?column?:bool
t|t

SELECT "Tools".digest('abc', 'sha256'), "Tools".digest('\x00'::bytea, 'MD5');
----
digest:bytea|digest:bytea
\xba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad|\x93b885adfe0da089cdf634904fd59f71

CREATE SERVER nowhere FOREIGN DATA WRAPPER pgcrypto;
----
ERROR 42704: foreign-data wrapper "pgcrypto" does not exist

DROP FUNCTION uuid_nil();
----
ERROR 2BP01: cannot drop function uuid_nil() because extension uuid-ossp requires it

DROP EXTENSION "uuid-ossp";
----
ERROR 2BP01: cannot drop extension uuid-ossp because other objects depend on it

DROP TABLE tokens;
----
DROP TABLE

DROP EXTENSION "uuid-ossp";
----
DROP EXTENSION

SELECT uuid_nil();
----
ERROR 42883: function uuid_nil() does not exist

DROP SCHEMA "Tools";
----
ERROR 2BP01: cannot drop schema Tools because other objects depend on it

DROP EXTENSION pgcrypto;
----
DROP EXTENSION

SELECT * FROM pg_timezone_names WHERE name = 'Asia/Kolkata';
----
name:text|abbrev:text|utc_offset:interval|is_dst:bool
Asia/Kolkata|IST|05:30:00|f
