CREATE FUNCTION near(a int, b int) RETURNS bool IMMUTABLE LANGUAGE sql AS 'SELECT abs(a - b) <= 1';
----
CREATE FUNCTION

CREATE FUNCTION twice(t text) RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN t || t; END';
----
CREATE FUNCTION

CREATE OPERATOR ~= (LEFTARG = int, RIGHTARG = int, FUNCTION = near, COMMUTATOR = ~=);
----
CREATE OPERATOR

CREATE OPERATOR ~= (LEFTARG = int, RIGHTARG = int, FUNCTION = near);
----
ERROR 42723: operator ~= already exists

CREATE OPERATOR !! (RIGHTARG = text, PROCEDURE = twice);
----
CREATE OPERATOR

CREATE OPERATOR +++ (LEFTARG = int, RIGHTARG = int, FUNCTION = int4pl);
----
ERROR 42601: syntax error at or near "+"

CREATE OPERATOR ## (LEFTARG = int, FUNCTION = near);
----
ERROR 42P13: operator right argument type must be specified

CREATE OPERATOR ## (LEFTARG = int, RIGHTARG = text, FUNCTION = near);
----
ERROR 42883: function near(integer, text) does not exist

SELECT 1 ~= 2 AS a, 1::int2 ~= '5' AS b, !! 'ab' AS c, 1 +++ 2 AS d, 1 OPERATOR(public.~=) 1 AS e;
----
a:bool|b:bool|c:text|d:int4|e:bool
t|f|abab|3|t

SELECT 1.5 ~= 2;
----
ERROR 42883: operator does not exist: numeric ~= integer

-- An operator with a built-in name takes only its own types.
CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE FUNCTION is_called(mood, text) RETURNS bool LANGUAGE sql AS 'SELECT $1::text = lower($2)'; CREATE OPERATOR = (LEFTARG = mood, RIGHTARG = text, FUNCTION = is_called);
----
CREATE TYPE
CREATE FUNCTION
CREATE OPERATOR

SELECT 'sad'::mood = 'SAD'::text AS a, 'sad'::mood = 'glad' AS b, 1 = 1 AS c, 'glad'::mood IN ('x'::text, 'Glad'::text) AS d;
----
a:bool|b:bool|c:bool|d:bool
t|f|t|t

-- ours
SELECT 1 ~= ANY (ARRAY[2]);
----
ERROR 0A000: a user-defined operator in ANY or ALL is not supported

CREATE TABLE t (n int CHECK (n ~= 5), m mood); CREATE INDEX ON t ((n ~= 4)); CREATE VIEW v AS SELECT !! n::text AS doubled FROM t WHERE n ~= 4 + 0;
----
CREATE TABLE
CREATE INDEX
CREATE VIEW

INSERT INTO t VALUES (4), (6);
----
INSERT 0 2

INSERT INTO t VALUES (7);
----
ERROR 23514: new row for relation "t" violates check constraint "t_n_check"

CREATE SCHEMA s; ALTER OPERATOR ~= (int, int) SET SCHEMA s; ALTER OPERATOR s.~= (int, int) OWNER TO CURRENT_USER; COMMENT ON OPERATOR !! (NONE, text) IS 'doubles';
----
CREATE SCHEMA
ALTER OPERATOR
ALTER OPERATOR
COMMENT

TABLE v;
----
doubled:text
44

SELECT pg_get_viewdef('v'), pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 't'::regclass;
----
pg_get_viewdef:text|pg_get_constraintdef:text
" SELECT (!! (n)::text) AS doubled\n   FROM t\n  WHERE (n OPERATOR(s.~=) (4 + 0));"|CHECK ((n OPERATOR(s.~=) 5))

SELECT oid::regoperator::text, oprkind, oprcode, oprcom::regoperator, pg_operator_is_visible(oid) FROM pg_operator WHERE oprnamespace <> 11 ORDER BY 1;
----
oid:text|oprkind:char|oprcode:regproc|oprcom:2204|pg_operator_is_visible:bool
!!(NONE,text)|l|twice|0|t
=(mood,text)|b|is_called|0|t
s.~=(integer,integer)|b|near|s.~=(integer,integer)|f

DROP FUNCTION twice;
----
ERROR 2BP01: cannot drop function twice(text) because other objects depend on it

DROP OPERATOR !! (NONE, text) CASCADE;
----
NOTICE 00000: drop cascades to view v
DROP OPERATOR

DROP OPERATOR !! (NONE, text);
----
ERROR 42883: operator does not exist: !! text

INSERT INTO t (m) VALUES ('glad'::varchar);
----
ERROR 42804: column "m" is of type mood but expression is of type character varying

CREATE CAST (varchar AS mood) WITH INOUT AS IMPLICIT;
----
CREATE CAST

CREATE CAST (varchar AS mood) WITH INOUT;
----
ERROR 42710: cast from type character varying to type mood already exists

INSERT INTO t (m) VALUES ('glad'::varchar) RETURNING m;
----
m:user-defined
glad

SELECT is_called('sad'::varchar, 'sad');
----
is_called:bool
t

CREATE FUNCTION score(mood) RETURNS int IMMUTABLE LANGUAGE sql AS $$ SELECT CASE $1 WHEN 'sad' THEN 4 ELSE 6 END $$;
----
CREATE FUNCTION

CREATE CAST (mood AS text) WITH FUNCTION score(mood);
----
ERROR 42P17: return data type of cast function must match or be binary-coercible to target data type

CREATE CAST (int AS bigint) WITH INOUT;
----
ERROR 42710: cast from type integer to type bigint already exists

CREATE CAST (mood AS int) WITH FUNCTION score(mood);
----
CREATE CAST

SELECT 'sad'::mood::int, ARRAY['sad', 'glad']::mood[]::int[] AS each;
----
int4:int4|each:_int4
4|{4,6}

UPDATE t SET n = m;
----
ERROR 42804: column "n" is of type integer but expression is of type mood

DROP CAST (mood AS int); CREATE CAST (mood AS int) WITH FUNCTION score(mood) AS ASSIGNMENT;
----
DROP CAST
CREATE CAST

UPDATE t SET n = m WHERE m IS NOT NULL RETURNING *;
----
n:int4|m:user-defined
6|glad

CREATE VIEW scores AS SELECT m::int AS score FROM t; ALTER TABLE t ADD CHECK (m::int > 0);
----
CREATE VIEW
ALTER TABLE

SELECT * FROM scores ORDER BY 1;
----
score:int4
6
6
6

SELECT castsource::regtype::text, casttarget::regtype, castfunc::regproc, castcontext, castmethod FROM pg_cast WHERE 'mood'::regtype IN (castsource, casttarget) ORDER BY 1;
----
castsource:text|casttarget:regtype|castfunc:regproc|castcontext:char|castmethod:char
character varying|mood|-|i|i
mood|integer|score|a|f

DROP CAST (mood AS bool);
----
ERROR 42704: cast from type mood to type boolean does not exist
