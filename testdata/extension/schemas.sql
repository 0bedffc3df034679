SELECT extname, extversion, extnamespace::regnamespace, extrelocatable FROM pg_extension;
----
extname:name|extversion:text|extnamespace:regnamespace|extrelocatable:bool
plpgsql|1.0|pg_catalog|f

COMMENT ON EXTENSION plpgsql IS 'always there';
----
COMMENT

SELECT description FROM pg_description d JOIN pg_extension e ON e.oid = d.objoid;
----
description:text
always there

-- Nothing of an extension exists before it is installed.
SELECT 'a'::citext;
----
ERROR 42704: type "citext" does not exist

SELECT similarity('a', 'b');
----
ERROR 42883: function similarity(unknown, unknown) does not exist

SELECT 'a'::text % 'b';
----
ERROR 42883: operator does not exist: text % unknown

SHOW pg_trgm.similarity_threshold;
----
ERROR 42704: unrecognized configuration parameter "pg_trgm.similarity_threshold"

SELECT count(*) FROM pg_type WHERE typname = 'hstore';
----
count:int8
0

CREATE SCHEMA kit;
----
CREATE SCHEMA

CREATE EXTENSION citext SCHEMA kit;
----
CREATE EXTENSION

CREATE EXTENSION pg_trgm SCHEMA kit VERSION '1.6';
----
CREATE EXTENSION

CREATE EXTENSION hstore SCHEMA kit;
----
CREATE EXTENSION

SELECT name, default_version, installed_version FROM pg_available_extensions WHERE name IN ('citext', 'ltree', 'plpgsql') ORDER BY 1;
----
name:name|default_version:text|installed_version:text
citext|1.6|1.6
ltree|1.2|NULL
plpgsql|1.0|1.0

SELECT 'a'::citext;
----
ERROR 42704: type "citext" does not exist

SELECT similarity('a', 'b');
----
ERROR 42883: function similarity(unknown, unknown) does not exist

-- Off the path, the operator is that of text.
SELECT 'a'::kit.citext = 'A', 'a'::kit.citext OPERATOR(kit.=) 'A', kit.similarity('word', 'words'), pg_typeof('{}'::kit.citext[]);
----
?column?:bool|?column?:bool|similarity:float4|pg_typeof:regtype
f|t|0.5714286|kit.citext[]

SELECT 1 OPERATOR(kit.+) 1;
----
ERROR 42883: operator does not exist: integer kit.+ integer

SET search_path = public, kit;
----
SET

SELECT 'a'::citext = 'A', 'a'::citext OPERATOR(pg_catalog.=) 'A';
----
?column?:bool|?column?:bool
t|f

CREATE TABLE people (mail citext PRIMARY KEY CHECK (mail NOT IN ('root', 'admin')), tags hstore DEFAULT hstore('a', 'b'), name text CHECK (name <-> 'x' > 0));
----
CREATE TABLE

ALTER TABLE people ADD CHECK (mail <> 'nobody'::citext OR defined(tags, 'a'));
----
ALTER TABLE

CREATE INDEX people_tag ON people ((tags -> 'a'), (tags['b']));
----
CREATE INDEX

CREATE VIEW alike AS SELECT mail, mail LIKE 'A%' AS early, similarity(name, 'ann') FROM people WHERE mail IN (SELECT 'ANN@x'::citext);
----
CREATE VIEW

CREATE DOMAIN address AS citext CHECK (VALUE ~ '@X$');
----
CREATE DOMAIN

CREATE FUNCTION near(a text, b text) RETURNS bool RETURN a % b;
----
CREATE FUNCTION

INSERT INTO people (mail, name) VALUES ('Ann@x', 'anne');
----
INSERT 0 1

-- What is stored keeps its meaning on another path, and is printed with the schema.
SET search_path = public;
----
SET

INSERT INTO people (mail) VALUES ('ROOT');
----
ERROR 23514: new row for relation "people" violates check constraint "people_mail_check"

SELECT *, 'a@x'::address, near('word', 'words') FROM alike;
----
mail:user-defined|early:bool|similarity:float4|address:user-defined|near:bool
Ann@x|t|0.5|a@x|t

SELECT pg_get_viewdef('alike'), pg_get_indexdef('people_tag'::regclass);
----
pg_get_viewdef:text|pg_get_indexdef:text
" SELECT mail,\n    (mail OPERATOR(kit.~~) 'A%'::kit.citext) AS early,\n    kit.similarity(name, 'ann'::text) AS similarity\n   FROM people\n  WHERE (mail OPERATOR(kit.=) ANY ( SELECT 'ANN@x'::kit.citext AS citext));"|CREATE INDEX people_tag ON public.people USING btree (((tags OPERATOR(kit.->) 'a'::text)), (tags['b'::text]))

SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'people'::regclass ORDER BY conname;
----
pg_get_constraintdef:text
CHECK (((mail OPERATOR(kit.<>) 'nobody'::kit.citext) OR kit.defined(tags, 'a'::text)))
CHECK ((mail OPERATOR(kit.<>) ALL (ARRAY['root'::kit.citext, 'admin'::kit.citext])))
CHECK (((name OPERATOR(kit.<->) 'x'::text) > (0)::double precision))
PRIMARY KEY (mail)

SELECT format_type(atttypid, atttypmod), pg_type_is_visible(atttypid) FROM pg_attribute WHERE attrelid = 'people'::regclass AND attnum > 0 ORDER BY attnum;
----
format_type:text|pg_type_is_visible:bool
kit.citext|f
kit.hstore|f
text|t

SELECT 'kit.similarity(text, text)'::regprocedure, to_regprocedure('similarity(text, text)');
----
regprocedure:regprocedure|to_regprocedure:regprocedure
kit.similarity(text,text)|NULL

SELECT count(*) FROM pg_depend JOIN pg_extension e ON e.oid = refobjid WHERE deptype = 'e' AND objid = 'kit.citext'::regtype AND extname = 'citext';
----
count:int8
1

CREATE TYPE kit.hstore AS ENUM ();
----
ERROR 42710: type "hstore" already exists

CREATE FUNCTION kit.similarity(text, text) RETURNS int RETURN 1;
----
ERROR 42723: function "similarity" already exists with same argument types

CREATE FUNCTION similarity(text, text) RETURNS int RETURN 7;
----
CREATE FUNCTION

SET search_path = public, kit;
----
SET

SELECT similarity('a', 'b');
----
similarity:int4
7

SET search_path = public;
----
SET

ALTER EXTENSION pg_trgm SET SCHEMA public;
----
ERROR 42723: function similarity(text, text) already exists in schema "public"

DROP FUNCTION similarity;
----
DROP FUNCTION

ALTER EXTENSION pg_trgm SET SCHEMA public;
----
ALTER EXTENSION

ALTER EXTENSION pg_trgm UPDATE;
----
NOTICE 00000: version "1.6" of extension "pg_trgm" is already installed
ALTER EXTENSION

SELECT similarity, similarity('a', 'a') FROM alike;
----
similarity:float4|similarity:float4
0.5|1

DROP TYPE kit.citext;
----
ERROR 2BP01: cannot drop type kit.citext because extension citext requires it

DROP EXTENSION hstore;
----
ERROR 2BP01: cannot drop extension hstore because other objects depend on it

DROP EXTENSION pg_trgm;
----
ERROR 2BP01: cannot drop extension pg_trgm because other objects depend on it

DROP EXTENSION pg_trgm CASCADE;
----
NOTICE 00000: drop cascades to 3 other objects
DROP EXTENSION

DROP SCHEMA kit CASCADE;
----
NOTICE 00000: drop cascades to 5 other objects
DROP SCHEMA

SELECT * FROM people;
----
name:text
anne

SELECT extname FROM pg_extension;
----
extname:name
plpgsql
