CREATE SCHEMA aside;
----
CREATE SCHEMA

CREATE TYPE aside.hue AS ENUM ('red');
----
CREATE TYPE

CREATE TABLE aside."Odd" (a int);
----
CREATE TABLE

SELECT 'int4'::regtype, 'character varying(3)'::regtype, 'timestamptz[]'::regtype, '"char"'::regtype, 'aside.hue[]'::regtype, 0::regtype, 99999::regtype;
----
regtype:regtype|regtype:regtype|regtype:regtype|regtype:regtype|regtype:regtype|regtype:regtype|regtype:regtype
integer|character varying|timestamp with time zone[]|"\"char\""|aside.hue[]|-|99999

SELECT 'nope'::regtype;
----
ERROR 42704: type "nope" does not exist

SELECT to_regtype('nope'), to_regclass('aside.nope'), to_regclass('aside."Odd"'), to_regnamespace('nope'), to_regrole('postgres'), to_regproc('abs');
----
to_regtype:regtype|to_regclass:regclass|to_regclass:regclass|to_regnamespace:regnamespace|to_regrole:regrole|to_regproc:regproc
NULL|NULL|aside."Odd"|NULL|postgres|NULL

SELECT 'version'::regproc, 'abs(int)'::regprocedure, '+(int,int)'::regoperator, '-(none,int8)'::regoperator, 'aside'::regnamespace, '"C"'::regcollation;
----
regproc:regproc|regprocedure:regprocedure|regoperator:2204|regoperator:2204|regnamespace:regnamespace|regcollation:4191
version|abs(integer)|+(integer,integer)|-(NONE,bigint)|aside|"\"C\""

SELECT 'abs'::regproc;
----
ERROR 42725: more than one function named "abs"

SELECT 'abs(text)'::regprocedure;
----
ERROR 42883: function "abs(text)" does not exist

SELECT 'nobody'::regrole;
----
ERROR 42704: role "nobody" does not exist

-- The search path decides which names need their schema.
SELECT pg_table_is_visible('aside."Odd"'::regclass), pg_type_is_visible('aside.hue'::regtype), pg_table_is_visible(1), format_type('aside.hue'::regtype, NULL);
----
pg_table_is_visible:bool|pg_type_is_visible:bool|pg_table_is_visible:bool|format_type:text
f|f|NULL|aside.hue

SET search_path = aside;
----
SET

SELECT pg_table_is_visible('aside."Odd"'::regclass), pg_type_is_visible('aside.hue'::regtype), format_type('aside.hue'::regtype, NULL);
----
pg_table_is_visible:bool|pg_type_is_visible:bool|format_type:text
t|t|hue

RESET search_path;
----
RESET

SELECT format_type(1042, NULL), format_type(1042, -1), format_type(1015, 9), format_type(1700, 655366), format_type(1184, 2), format_type(22, -1), format_type(1, 1), format_type(NULL, 1);
----
format_type:text|format_type:text|format_type:text|format_type:text|format_type:text|format_type:text|format_type:text|format_type:text
character|bpchar|character varying(5)[]|numeric(10,2)|timestamp(2) with time zone|int2vector|???|NULL

-- A modifier that no declaration could give is harmless.
SELECT count(format_type(oid, m)) > 0 FROM pg_type, unnest('{0,1,3,7,70000}'::int[]) m WHERE oid IN (23, 1042, 1043, 1083, 1114, 1700);
----
?column?:bool
t

-- The catalogs describe themselves.
SELECT c.oid, c.tableoid::regclass, relkind, attname, atttypid::regtype FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE relname = 'pg_rewrite' AND attnum > 0 ORDER BY attnum;
----
oid:oid|tableoid:regclass|relkind:char|attname:name|atttypid:regtype
2618|pg_class|r|oid|oid
2618|pg_class|r|rulename|name
2618|pg_class|r|ev_class|oid
2618|pg_class|r|ev_type|"\"char\""
2618|pg_class|r|ev_enabled|"\"char\""
2618|pg_class|r|is_instead|boolean
2618|pg_class|r|ev_qual|pg_node_tree
2618|pg_class|r|ev_action|pg_node_tree

SELECT count(*) FROM pg_policy;
----
count:int8
0

DROP TABLE pg_class;
----
ERROR 42501: permission denied: "pg_class" is a system catalog

SELECT has_table_privilege('aside."Odd"', 'select, insert'), has_schema_privilege('postgres', 'aside', 'USAGE'), has_database_privilege(current_database(), 'temp');
----
has_table_privilege:bool|has_schema_privilege:bool|has_database_privilege:bool
t|t|t

SELECT has_table_privilege('aside."Odd"', 'fly');
----
ERROR 22023: unrecognized privilege type: "fly"

SELECT acldefault('r', 10), acldefault('T', 10), (SELECT count(*) FROM aclexplode(acldefault('s', 10)));
----
acldefault:_aclitem|acldefault:_aclitem|count:int8
{postgres=arwdDxt/postgres}|{=U/postgres,postgres=U/postgres}|3

SELECT * FROM pg_options_to_table('{a=1=2,b}');
----
option_name:text|option_value:text
a|1=2
b|NULL

SELECT v, v[0], array_lower(v, 1), 3 = ANY (v), v::int2[], ''::oidvector, '(1,2)'::tid, '7'::xid, ('abc'::name)[1] FROM (SELECT '1 3'::int2vector) t (v);
----
v:int2vector|v:int2|array_lower:int4|?column?:bool|v:_int2|oidvector:oidvector|tid:tid|xid:xid|name:char
1 3|1|0|t|[0:1]={1,3}|""|(1,2)|7|b
