-- The first half of what data.zip holds. It ends with every row folded into a page.
CREATE TYPE mood AS ENUM ('sad', 'happy');
----
CREATE TYPE

ALTER TYPE mood ADD VALUE 'calm' BEFORE 'happy';
----
ALTER TYPE

CREATE DOMAIN positive AS int DEFAULT 1 NOT NULL CHECK (VALUE > 0);
----
CREATE DOMAIN

CREATE DOMAIN code AS varchar(4) CHECK (VALUE <> 'bad');
----
CREATE DOMAIN

CREATE TYPE pair AS (gone int, n numeric, label text, m mood);
----
CREATE TYPE

CREATE TABLE folded (
  id int PRIMARY KEY, b bool, i2 int2, i4 int4, i8 int8, f4 float4, f8 float8, n numeric, price numeric(8,2),
  t text, vc varchar(8), bp char(4), nm name, ch "char", by bytea, u uuid,
  d date, tm time, tz timetz, ts timestamp, tstz timestamptz, iv interval,
  j json, jb jsonb, jp jsonpath, ip inet, net cidr, o oid, x xid, ti tid, cur refcursor,
  rclass regclass, rtype regtype, rschema regnamespace, rrole regrole,
  r4 int4range, r8 int8range, rn numrange, rd daterange, rts tsrange, rtz tstzrange,
  ints int[], texts text[], numbers numeric[], moods mood[], pairs pair[], m mood, c code, p pair);
----
CREATE TABLE

INSERT INTO folded VALUES
  (1, true, 1, 2, 3, 1.5, 2.25, 12.340, 9.99, 'héllo', 'abc', 'ab', 'a name', 'x', '\x00ff', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
   '2020-02-29', '12:34:56.789', '12:34:56+05:30', '2020-02-29 12:34:56.789', '2020-02-29 12:34:56+02', '1 year 2 mons -3 days 04:05:06.7',
   '{"b": 1,  "a": 2}', '{"b": [1.50, null, true, false], "aa": {"c": "é"}}', 'strict $.a[*] ? (@.b > 1 && @.c like_regex "^x")', '10.1.2.3/8', '10.0.0.0/8', 7, '8', '(1,2)', 'portal',
   'pg_class', 'int4', 'pg_catalog', 'pg_read_all_data',
   '[1,5]', '(,9000000000)', '(1.5,2.50]', '[2020-01-01,2020-02-01)', '[2020-01-01 10:00,)', '[2020-01-01 10:00+00,2021-01-01 10:00+00]',
   '{1,NULL,3}', '{"a b","",NULL}', '{1.10,NaN,123456789012345678901234567890}', '{calm,sad}', '{"(1,2.5,x,happy)",NULL}', 'calm', 'ok', '(1,2.50,"a b",sad)'),
  (2, false, -32768, -2147483648, -9223372036854775808, '-Infinity', '-0', -123456789012345678901234567890.123456789, -999999.99, '', '', '', '', '', '', '00000000-0000-0000-0000-000000000000',
   '4713-01-01 BC', '00:00', '00:00-12', '-infinity', '-infinity', '-178000000 years',
   'null', '[]', '$', '::1', '2001:db8::/32', 0, '0', '(0,0)', '',
   'folded', 'mood', 'public', 'postgres',
   'empty', 'empty', '(,)', '[-infinity,infinity]', 'empty', '(,)',
   '{}', '{{a,b},{c,d}}', '{}', '{}', '{}', 'sad', '', '(,,,)'),
  (3, true, 32767, 2147483647, 9223372036854775807, 'NaN', 'Infinity', 'NaN', 0, E'tab\there', '12345678', 'abcd', 'z', 'z', '\x0000', 'ffffffff-ffff-ffff-ffff-ffffffffffff',
   'infinity', '24:00', '24:00+14', '294276-12-31 23:59:59.999999', 'infinity', '0',
   '[1e400]', '"text"', '$.a.size() + 1', '255.255.255.255', '0.0.0.0/0', 4294967295, '4294967295', '(4294967295,65535)', 'c',
   'pg_type', 'text[]', 'information_schema', 'pg_signal_backend',
   '(,)', '[1,2)', '[0,0]', 'empty', '(,2020-01-01]', 'empty',
   '[-1:0]={7,8}', '{é}', '{-Infinity}', '{happy,NULL}', '{"(,,,)"}', 'happy', 'abcd', '(0,1e30,"",calm)');
----
INSERT 0 3

INSERT INTO folded (id) VALUES (4);
----
INSERT 0 1

INSERT INTO folded (id, n, f8, jb) VALUES (5, 'Infinity', 5e-324, '-1e30'), (6, 0.000000000000000000000000000000000000001, -1.5, '{}');
----
INSERT 0 2

-- Stored rows outlive these changes to their type.
ALTER TYPE pair DROP ATTRIBUTE gone, ADD ATTRIBUTE added date;
----
ALTER TYPE

-- It gets the same rows, as records.
CREATE TABLE recent (LIKE folded);
----
CREATE TABLE

-- An index each way on every column that can have one.
DO $$ DECLARE c name; BEGIN
  FOR c IN SELECT attname FROM pg_attribute WHERE attrelid = 'folded'::regclass AND attnum > 1 AND attname NOT IN ('j', 'jp', 'x', 'cur') ORDER BY attnum LOOP
    EXECUTE format('CREATE INDEX ON folded (%I)', c);
    EXECUTE format('CREATE INDEX ON recent (%I DESC NULLS LAST)', c);
  END LOOP;
END $$;
----
DO

CREATE TABLE long_values (id int, t text, b bytea, a int[]);
----
CREATE TABLE

INSERT INTO long_values SELECT 1, repeat('long é ', 20000), decode(repeat('00ff', 40000), 'hex'), array_fill(7, ARRAY[5000]);
----
INSERT 0 1

-- Written in bulk, over two pages, with codes of every width and both kinds of string chunk.
CREATE TABLE bulk (id int PRIMARY KEY, same int, w1 int, shifted int, w4 int8, w8 int8, f float8, n numeric, few text, one text, each text, sparse int, doomed text);
----
CREATE TABLE

INSERT INTO bulk SELECT g, 7, g % 200, g % 50 * 1024, g % 9 * 100003, (g % 5 - 2) * 4000000000000000001, g % 7 / 4.0::float8, g % 11 * 1.25,
  'kind ' || g % 3, 'only', 'row ' || g, nullif(g % 4, 0), 'x' FROM generate_series(1, 2300) g;
----
INSERT 0 2300

ALTER TABLE bulk DROP COLUMN doomed, ADD COLUMN added text DEFAULT 'before', ADD COLUMN empty int;
----
ALTER TABLE

ALTER TABLE bulk ALTER added SET DEFAULT 'after';
----
ALTER TABLE

DELETE FROM bulk WHERE id % 100 = 0;
----
DELETE 23

UPDATE bulk SET added = 'folded', w1 = -1 WHERE id % 500 = 1;
----
UPDATE 5

CREATE TABLE people (
  id int GENERATED ALWAYS AS IDENTITY (START 10 INCREMENT 5) PRIMARY KEY, serial_id serial, email text NOT NULL, age positive, nick text COLLATE "C",
  doubled int GENERATED ALWAYS AS (age * 2) STORED, CONSTRAINT plausible CHECK (age < 150), UNIQUE NULLS NOT DISTINCT (nick)) WITH (fillfactor = 70);
----
CREATE TABLE

CREATE UNIQUE INDEX people_email ON people (lower(email));
----
CREATE INDEX

CREATE UNIQUE INDEX people_elder ON people (age) INCLUDE (nick) WHERE age > 60;
----
CREATE INDEX

CREATE INDEX people_order ON people (age DESC, email NULLS FIRST);
----
CREATE INDEX

CREATE INDEX people_hash ON people USING hash (email);
----
CREATE INDEX

INSERT INTO people (email, age, nick) VALUES ('Ann@example.com', 70, 'ann'), ('bob@example.com', 30, NULL), ('cy@example.com', 30, 'cy');
----
INSERT 0 3

CREATE TABLE pets (name text PRIMARY KEY, keeper int REFERENCES people ON DELETE CASCADE DEFERRABLE);
----
CREATE TABLE

INSERT INTO pets VALUES ('rex', 10), ('tom', 20);
----
INSERT 0 2

COMMENT ON TABLE people IS 'a table';
----
COMMENT

COMMENT ON COLUMN people.age IS 'a column';
----
COMMENT

CREATE TABLE ranged (d date, n numeric, PRIMARY KEY (d, n)) PARTITION BY RANGE (d, n);
----
CREATE TABLE

CREATE TABLE ranged_old PARTITION OF ranged FOR VALUES FROM (MINVALUE, MINVALUE) TO ('2020-01-01', 1.5);
----
CREATE TABLE

CREATE TABLE ranged_new PARTITION OF ranged FOR VALUES FROM ('2020-01-01', 1.5) TO ('2030-01-01', MAXVALUE);
----
CREATE TABLE

INSERT INTO ranged VALUES ('2020-01-01', 1.4), ('2020-01-01', 1.5);
----
INSERT 0 2

CREATE TABLE listed (s text) PARTITION BY LIST (lower(s));
----
CREATE TABLE

CREATE TABLE listed_a PARTITION OF listed FOR VALUES IN ('a', '', NULL);
----
CREATE TABLE

CREATE TABLE listed_rest PARTITION OF listed DEFAULT;
----
CREATE TABLE

INSERT INTO listed VALUES ('A'), (''), (NULL), ('b');
----
INSERT 0 4

CREATE TABLE hashed (i int8, s text, n numeric, u uuid, d date) PARTITION BY HASH (i, s, n, u, d);
----
CREATE TABLE

CREATE TABLE hashed_0 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
----
CREATE TABLE

CREATE TABLE hashed_1 PARTITION OF hashed FOR VALUES WITH (MODULUS 4, REMAINDER 1);
----
CREATE TABLE

CREATE TABLE hashed_3 PARTITION OF hashed FOR VALUES WITH (MODULUS 4, REMAINDER 3);
----
CREATE TABLE

INSERT INTO hashed SELECT g, 's' || g, g * 0.5, md5(g::text)::uuid, date '2020-01-01' + g FROM generate_series(1, 20) g;
----
INSERT 0 20

CREATE TABLE parent (n int CHECK (n > 0));
----
CREATE TABLE

CREATE TABLE child (extra text) INHERITS (parent);
----
CREATE TABLE

INSERT INTO child VALUES (1, 'inherited');
----
INSERT 0 1

CREATE SCHEMA app;
----
CREATE SCHEMA

CREATE SEQUENCE app.countdown AS smallint INCREMENT -2 MINVALUE 1 MAXVALUE 9 START 5 CYCLE;
----
CREATE SEQUENCE

CREATE SEQUENCE app.unused START 42;
----
CREATE SEQUENCE

SELECT nextval('app.countdown'), nextval('app.countdown');
----
nextval:int8|nextval:int8
5|3

CREATE FUNCTION app.add(a int, b int DEFAULT 10) RETURNS int LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 5 RETURN a + b;
----
CREATE FUNCTION

CREATE FUNCTION app.spread(VARIADIC ns int[]) RETURNS TABLE (n int) LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = app
  AS 'BEGIN RETURN QUERY SELECT add(v) FROM unnest(ns) v; END';
----
CREATE FUNCTION

CREATE PROCEDURE app.twice(INOUT n int) LANGUAGE plpgsql AS 'BEGIN n := n * 2; END';
----
CREATE PROCEDURE

CREATE AGGREGATE app.total(int) (SFUNC = app.add, STYPE = int, INITCOND = '100', FINALFUNC = abs);
----
CREATE AGGREGATE

CREATE TABLE audit (what text);
----
CREATE TABLE

CREATE FUNCTION app.note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit VALUES (concat_ws('' '', TG_WHEN, TG_LEVEL, TG_OP, TG_ARGV[0])); RETURN new; END';
----
CREATE FUNCTION

CREATE TRIGGER aged BEFORE UPDATE OF age ON people FOR EACH ROW WHEN (new.age > old.age) EXECUTE FUNCTION app.note('older');
----
CREATE TRIGGER

CREATE TRIGGER removed AFTER DELETE ON people REFERENCING OLD TABLE AS gone FOR EACH STATEMENT EXECUTE FUNCTION app.note();
----
CREATE TRIGGER

CREATE TRIGGER emptied AFTER TRUNCATE ON child EXECUTE FUNCTION app.note();
----
CREATE TRIGGER

CREATE TRIGGER silent BEFORE INSERT ON people FOR EACH ROW EXECUTE FUNCTION app.note();
----
CREATE TRIGGER

ALTER TABLE people DISABLE TRIGGER silent;
----
ALTER TABLE

CREATE VIEW adults AS SELECT id, email, age, app.add(age) AS later FROM people WHERE age >= 18 WITH CHECK OPTION;
----
CREATE VIEW

CREATE VIEW moody AS SELECT f.id, (f.p).label, 'calm'::mood AS least FROM folded f JOIN recent r USING (id) WHERE f.m >= 'calm' AND f.d > '2000-01-01';
----
CREATE VIEW

CREATE TRIGGER diverted INSTEAD OF INSERT ON moody FOR EACH ROW EXECUTE FUNCTION app.note();
----
CREATE TRIGGER

CREATE VIEW system_names AS SELECT relname, 'array_in'::regproc AS proc, '+(int4,int4)'::regoperator AS op FROM pg_class WHERE oid = 'people'::regclass;
----
CREATE VIEW

CREATE VIEW system_views AS SELECT rolname, table_name::text FROM pg_roles, information_schema.tables WHERE rolname = 'ann' AND table_name = 'pets';
----
CREATE VIEW

CREATE TABLE system_objects AS SELECT 'lower(text)'::regprocedure AS proc, '<(date,date)'::regoperator AS op, 'pg_tables'::regclass AS view, '"C"'::regcollation AS coll;
----
SELECT 1

CREATE MATERIALIZED VIEW ages AS SELECT age, count(*) FROM people GROUP BY age;
----
SELECT 2

-- Views follow what they named.
ALTER TABLE people RENAME email TO address;
----
ALTER TABLE

CREATE ROLE readers;
----
CREATE ROLE

CREATE ROLE ann LOGIN CREATEDB CONNECTION LIMIT 3 PASSWORD 'fixture' VALID UNTIL '2999-01-01 00:00+00';
----
CREATE ROLE

GRANT readers TO ann WITH ADMIN OPTION;
----
GRANT ROLE

ALTER ROLE ann SET work_mem = '5MB';
----
ALTER ROLE

GRANT SELECT, DELETE, TRIGGER ON pets TO readers WITH GRANT OPTION;
----
GRANT

GRANT INSERT, TRUNCATE ON audit TO ann;
----
GRANT

GRANT UPDATE (age), REFERENCES (id) ON people TO ann;
----
GRANT

GRANT USAGE, CREATE ON SCHEMA app TO readers;
----
GRANT

REVOKE EXECUTE ON FUNCTION app.spread FROM PUBLIC;
----
REVOKE

ALTER DEFAULT PRIVILEGES IN SCHEMA app GRANT SELECT ON TABLES TO readers;
----
ALTER DEFAULT PRIVILEGES

ALTER TABLE listed OWNER TO ann;
----
ALTER TABLE

CREATE DATABASE other;
----
CREATE DATABASE

ALTER DATABASE other SET extra_float_digits = 2;
----
ALTER DATABASE

REVOKE TEMPORARY ON DATABASE other FROM PUBLIC;
----
REVOKE

-- Columns store the OIDs of types, and views those of system catalogs and the numbers of their columns.
DO $$ BEGIN
  CREATE TABLE system_types AS SELECT oid AS id, typname FROM pg_type WHERE oid < 16384;
  CREATE TABLE system_columns AS SELECT attrelid, relname, attnum, attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid WHERE attrelid < 16384 AND attnum > 0;
END $$;
----
DO

CREATE TABLE accounts (id int PRIMARY KEY, balance int);
----
CREATE TABLE

INSERT INTO accounts VALUES (1, 100), (2, 200), (3, 300);
----
INSERT 0 3

CREATE TABLE obsolete AS SELECT 1 AS n;
----
SELECT 1

VACUUM;
----
VACUUM
