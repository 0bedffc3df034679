CREATE TABLE t (a int, b text, c int, j json);
----
CREATE TABLE

CREATE STATISTICS all_kinds ON c, a FROM t;
----
CREATE STATISTICS

CREATE STATISTICS few (mcv, ndistinct) ON a, lower(b), (c + 1) FROM t;
----
CREATE STATISTICS

CREATE STATISTICS ON (a * 2) FROM t;
----
CREATE STATISTICS

CREATE STATISTICS IF NOT EXISTS few ON a, b FROM t;
----
NOTICE 42710: statistics object "few" already exists, skipping
CREATE STATISTICS

CREATE STATISTICS bad ON a FROM t;
----
ERROR 42P17: extended statistics require at least 2 columns

CREATE STATISTICS bad ON a, a FROM t;
----
ERROR 42701: duplicate column name in statistics definition

CREATE STATISTICS bad ON a, j FROM t;
----
ERROR 0A000: column "j" cannot be used in statistics because its type json has no default btree operator class

CREATE STATISTICS bad ON a, absent FROM t;
----
ERROR 42703: column "absent" does not exist

CREATE STATISTICS bad (odd) ON a, b FROM t;
----
ERROR 42601: unrecognized statistics kind "odd"

CREATE SCHEMA s; ALTER STATISTICS few SET SCHEMA s; ALTER STATISTICS s.few RENAME TO moved; ALTER STATISTICS s.moved OWNER TO CURRENT_USER; COMMENT ON STATISTICS s.moved IS 'why';
----
CREATE SCHEMA
ALTER STATISTICS
ALTER STATISTICS
ALTER STATISTICS
COMMENT

CREATE TABLE u (LIKE t INCLUDING ALL);
----
CREATE TABLE

ALTER TABLE t ALTER a TYPE bigint; ALTER TABLE t RENAME b TO bb; ALTER STATISTICS s.moved SET STATISTICS 50;
----
ALTER TABLE
ALTER TABLE
ALTER STATISTICS

SELECT stxname, stxkeys, stxkind, stxstattarget, pg_get_statisticsobjdef(oid), pg_get_statisticsobjdef_columns(oid), pg_statistics_obj_is_visible(oid), obj_description(oid) FROM pg_statistic_ext WHERE stxrelid = 't'::regclass ORDER BY 1;
----
stxname:name|stxkeys:int2vector|stxkind:_char|stxstattarget:int4|pg_get_statisticsobjdef:text|pg_get_statisticsobjdef_columns:text|pg_statistics_obj_is_visible:bool|obj_description:text
all_kinds|1 3|{d,f,m}|-1|CREATE STATISTICS public.all_kinds ON a, c FROM t|a, c|t|NULL
moved|1|{d,m,e}|50|CREATE STATISTICS s.moved (ndistinct, mcv) ON a, lower(bb), (c + 1) FROM t|a, lower(bb), (c + 1)|f|why
t_expr_stat|""|{e}|-1|CREATE STATISTICS public.t_expr_stat ON (a * 2) FROM t|(a * 2)|t|NULL

ALTER TABLE t DROP c; ALTER TABLE u DROP b;
----
ALTER TABLE
ALTER TABLE

SELECT stxname FROM pg_statistic_ext ORDER BY 1;
----
stxname:name
t_expr_stat
u_a_c_stat
u_expr_stat

DROP STATISTICS t_expr_stat;
----
DROP STATISTICS

DROP STATISTICS IF EXISTS t_expr_stat;
----
NOTICE 00000: statistics object "t_expr_stat" does not exist, skipping
DROP STATISTICS

DROP TABLE u;
----
DROP TABLE

SELECT count(*) FROM pg_statistic_ext;
----
count:int8
0
