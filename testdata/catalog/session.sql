SET statement_timeout = '2min';
----
SET

SET work_mem = '3MB';
----
SET

SELECT name, setting, unit, vartype, source FROM pg_settings WHERE name IN ('statement_timeout', 'work_mem') ORDER BY 1;
----
name:text|setting:text|unit:text|vartype:text|source:text
statement_timeout|120000|ms|integer|session
work_mem|3072|kB|integer|session

PREPARE doubled (int) AS SELECT $1 * 2.0;
----
PREPARE

SELECT name, statement, parameter_types, result_types, from_sql FROM pg_prepared_statements WHERE name = 'doubled';
----
name:text|statement:text|parameter_types:2211|result_types:2211|from_sql:bool
doubled|PREPARE doubled (int) AS SELECT $1 * 2.0;|{integer}|{numeric}|t

DECLARE kept SCROLL CURSOR WITH HOLD FOR SELECT 1;
----
DECLARE CURSOR

SELECT name, is_holdable, is_scrollable FROM pg_cursors WHERE name = 'kept';
----
name:text|is_holdable:bool|is_scrollable:bool
kept|t|t

SELECT pg_advisory_lock(7, 8);
----
pg_advisory_lock:void
""

SELECT locktype, classid, objid, objsubid, mode, granted FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid();
----
locktype:text|classid:oid|objid:oid|objsubid:int2|mode:text|granted:bool
advisory|7|8|2|ExclusiveLock|t

SELECT state, usename, datname = current_database(), query LIKE 'SELECT state%' FROM pg_stat_activity WHERE pid = pg_backend_pid();
----
state:text|usename:name|?column?:bool|?column?:bool
active|postgres|t|t

-- Tools read who may change a setting.
SELECT name, context FROM pg_settings WHERE name IN ('session_replication_role', 'temp_file_limit', 'log_min_duration_statement', 'work_mem') ORDER BY 1;
----
name:text|context:text
log_min_duration_statement|superuser
session_replication_role|superuser
temp_file_limit|superuser
work_mem|user
