-- What administration tools ask of a server.
CREATE TABLE watched (id int PRIMARY KEY, tags text[], every interval day to second(2), note text);
----
CREATE TABLE

CREATE INDEX watched_note ON watched (note DESC, every NULLS FIRST) INCLUDE (id);
----
CREATE INDEX

CREATE INDEX watched_tags ON watched USING gin (tags);
----
CREATE INDEX

CREATE TYPE spot AS (town varchar(9) COLLATE "C", floors int[]);
----
CREATE TYPE

SELECT relname, seq_scan IS NOT NULL, n_dead_tup, last_vacuum, pg_stat_get_tuples_deleted(relid), toast_blks_hit IS DISTINCT FROM -1
FROM pg_stat_user_tables JOIN pg_statio_user_tables USING (relid, schemaname, relname);
----
relname:name|?column?:bool|n_dead_tup:int8|last_vacuum:timestamptz|pg_stat_get_tuples_deleted:int8|?column?:bool
watched|t|0|NULL|0|t

SELECT indexrelname, idx_scan, pg_stat_get_numscans(indexrelid) FROM pg_stat_user_indexes JOIN pg_statio_user_indexes USING (indexrelid, indexrelname) ORDER BY 1;
----
indexrelname:name|idx_scan:int8|pg_stat_get_numscans:int8
watched_note|0|0
watched_pkey|0|0
watched_tags|0|0

SELECT numbackends > 0, deadlocks, confl_lock FROM pg_stat_database JOIN pg_stat_database_conflicts USING (datname) WHERE datname = current_database();
----
?column?:bool|deadlocks:int8|confl_lock:int8
t|0|0

SELECT gss_authenticated, encrypted, ssl, version FROM pg_stat_gssapi JOIN pg_stat_ssl USING (pid) WHERE pid = pg_backend_pid();
----
gss_authenticated:bool|encrypted:bool|ssl:bool|version:text
f|f|f|NULL

SELECT inet_client_addr() = client_addr, inet_client_port() = client_port, inet_server_port() <> client_port,
    pg_postmaster_start_time() <= backend_start, pg_conf_load_time() <= now()
FROM pg_stat_activity WHERE pid = pg_backend_pid();
----
?column?:bool|?column?:bool|?column?:bool|?column?:bool|?column?:bool
t|t|t|t|t

SELECT CASE WHEN pg_is_in_recovery() THEN pg_is_wal_replay_paused() ELSE false END, pg_last_xact_replay_timestamp();
----
case:bool|pg_last_xact_replay_timestamp:timestamptz
f|NULL

SELECT pg_is_wal_replay_paused();
----
ERROR 55000: recovery is not in progress

SELECT set_config('bytea_output', 'hex', false) FROM pg_show_all_settings() WHERE name = 'bytea_output';
----
set_config:text
hex

SELECT has_tablespace_privilege('pg_default', 'CREATE'), has_tablespace_privilege('public', 1663, 'CREATE'),
    has_language_privilege('public', 'plpgsql', 'USAGE'), pg_tablespace_size('pg_default') >= 0;
----
has_tablespace_privilege:bool|has_tablespace_privilege:bool|has_language_privilege:bool|?column?:bool
t|f|t|t

SELECT has_language_privilege('cobol', 'USAGE');
----
ERROR 42704: language "cobol" does not exist

SELECT p, pg_index_column_has_property('watched_note', 1, p), pg_index_column_has_property('watched_note', 2, p),
    pg_index_column_has_property('watched_note', 3, p), pg_index_column_has_property('watched_tags', 1, p)
FROM unnest('{asc,desc,nulls_first,nulls_last,orderable,distance_orderable,returnable,search_array,search_nulls,other}'::text[]) p ORDER BY 1;
----
p:text|pg_index_column_has_property:bool|pg_index_column_has_property:bool|pg_index_column_has_property:bool|pg_index_column_has_property:bool
asc|f|t|NULL|f
desc|t|f|NULL|f
distance_orderable|f|f|f|f
nulls_first|t|t|NULL|f
nulls_last|f|f|NULL|f
orderable|t|t|f|f
other|NULL|NULL|NULL|NULL
returnable|t|t|t|f
search_array|t|t|NULL|f
search_nulls|t|t|NULL|f

SELECT p, pg_index_has_property('watched_note', p), pg_index_has_property('watched_tags', p), pg_index_has_property('watched', p)
FROM unnest('{clusterable,index_scan,bitmap_scan,backward_scan}'::text[]) p ORDER BY 1;
----
p:text|pg_index_has_property:bool|pg_index_has_property:bool|pg_index_has_property:bool
backward_scan|t|f|NULL
bitmap_scan|t|t|NULL
clusterable|t|f|NULL
index_scan|t|f|NULL

SELECT amname, array_agg(pg_indexam_has_property(oid, p) ORDER BY p)
FROM pg_am, unnest('{can_order,can_unique,can_multi_col,can_exclude,can_include}'::text[]) p GROUP BY 1 ORDER BY 1;
----
amname:name|array_agg:_bool
brin|{f,f,t,f,f}
btree|{t,t,t,t,t}
gin|{f,f,t,f,f}
gist|{t,t,t,f,f}
hash|{t,f,f,f,f}
heap|{NULL,NULL,NULL,NULL,NULL}
spgist|{t,t,f,f,f}

-- Drivers find arrays by their input function.
SELECT typname FROM pg_type WHERE typinput = 'array_in(cstring,oid,integer)'::regprocedure AND typelem = 'spot'::regtype;
----
typname:name
_spot

SELECT typinput::regprocedure, typoutput::regprocedure, typreceive::regprocedure FROM pg_type WHERE typname IN ('int4', 'numeric', 'spot', 'int4range') ORDER BY typname;
----
typinput:regprocedure|typoutput:regprocedure|typreceive:regprocedure
int4in(cstring)|int4out(integer)|int4recv(internal)
range_in(cstring,oid,integer)|range_out(anyrange)|range_recv(internal,oid,integer)
numeric_in(cstring,oid,integer)|numeric_out(numeric)|numeric_recv(internal,oid,integer)
record_in(cstring,oid,integer)|record_out(record)|record_recv(internal,oid,integer)

-- A catalog has a row type.
SELECT pg_typeof(n), (n).nspname, (SELECT typrelid::regclass FROM pg_type WHERE oid = pg_typeof(n)) FROM pg_namespace n WHERE nspname = 'public';
----
pg_typeof:regtype|nspname:name|typrelid:regclass
pg_namespace|public|pg_namespace

SELECT attname, information_schema._pg_truetypid(a, t)::regtype, information_schema._pg_truetypmod(a.*, t.*),
    information_schema._pg_index_position('watched_note'::regclass, attnum), information_schema._pg_interval_type(atttypid, atttypmod)
FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid WHERE attrelid = 'watched'::regclass AND attnum > 0 ORDER BY attnum;
----
attname:name|_pg_truetypid:regtype|_pg_truetypmod:int4|_pg_index_position:int4|_pg_interval_type:text
id|integer|-1|3|NULL
tags|text[]|-1|NULL|NULL
every|interval|470286338|2|DAY TO SECOND(2)
note|text|-1|1|NULL

SELECT concat_ws(' ', object_name, object_type, collection_type_identifier, data_type, udt_name)
FROM information_schema.element_types WHERE object_schema = 'public' ORDER BY 1;
----
concat_ws:text
spot USER-DEFINED TYPE 2 integer int4
watched TABLE 2 text text

SELECT concat_ws(' ', udt_name, attribute_name, data_type, character_maximum_length, collation_name, attribute_udt_name)
FROM information_schema.attributes WHERE udt_schema = 'public' ORDER BY 1;
----
concat_ws:text
spot floors ARRAY _int4
spot town character varying 9 C varchar

CREATE VIEW noted AS SELECT note FROM watched WHERE id > 0;
----
CREATE VIEW

SELECT concat_ws(' ', view_name, table_name, column_name) FROM information_schema.view_column_usage WHERE view_schema = 'public' ORDER BY 1;
----
concat_ws:text
noted watched id
noted watched note

SELECT pg_size_bytes(' 1.5 MB '), pg_size_bytes('-1e3kb'), pg_size_bytes('.5'), pg_relation_filenode('watched') > 0, pg_relation_filenode('noted');
----
pg_size_bytes:int8|pg_size_bytes:int8|pg_size_bytes:int8|?column?:bool|pg_relation_filenode:oid
1572864|-1024000|1|t|NULL

SELECT pg_size_bytes('1 mile');
----
ERROR 22023: invalid size: "1 mile"

SELECT pg_size_bytes('9000 PB');
----
ERROR 22003: bigint out of range

SELECT current_setting('autovacuum_vacuum_threshold'), current_setting('autovacuum_vacuum_scale_factor');
----
current_setting:text|current_setting:text
50|0.2
