-- Activity is not counted, so these show what PostgreSQL's do while track_counts is off. Live rows and connections are known.

CREATE VIEW pg_stat_all_tables AS
SELECT t.oid AS relid, nspname AS schemaname, relname, n AS seq_scan, never AS last_seq_scan, n AS seq_tup_read,
    CASE WHEN relhasindex THEN n END AS idx_scan, never AS last_idx_scan, CASE WHEN relhasindex THEN n END AS idx_tup_fetch,
    n AS n_tup_ins, n AS n_tup_upd, n AS n_tup_del, n AS n_tup_hot_upd, n AS n_tup_newpage_upd,
    pg_stat_get_live_tuples(t.oid) AS n_live_tup, n AS n_dead_tup, n AS n_mod_since_analyze, n AS n_ins_since_vacuum,
    never AS last_vacuum, never AS last_autovacuum, never AS last_analyze, never AS last_autoanalyze,
    n AS vacuum_count, n AS autovacuum_count, n AS analyze_count, n AS autoanalyze_count
FROM pg_class t JOIN pg_namespace s ON s.oid = relnamespace, (SELECT 0::int8, NULL::timestamptz) uncounted (n, never)
WHERE relkind IN ('r', 'm', 'p');

CREATE VIEW pg_stat_sys_tables AS SELECT * FROM pg_stat_all_tables WHERE schemaname IN ('pg_catalog', 'information_schema');
CREATE VIEW pg_stat_user_tables AS SELECT * FROM pg_stat_all_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema');

CREATE VIEW pg_stat_xact_all_tables AS
SELECT relid, schemaname, relname, seq_scan, seq_tup_read, idx_scan, idx_tup_fetch, n_tup_ins, n_tup_upd, n_tup_del, n_tup_hot_upd,
    n_tup_newpage_upd
FROM pg_stat_all_tables;

CREATE VIEW pg_stat_xact_sys_tables AS SELECT * FROM pg_stat_xact_all_tables WHERE schemaname IN ('pg_catalog', 'information_schema');
CREATE VIEW pg_stat_xact_user_tables AS SELECT * FROM pg_stat_xact_all_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema');

CREATE VIEW pg_stat_all_indexes AS
SELECT indrelid AS relid, indexrelid, nspname AS schemaname, t.relname, i.relname AS indexrelname, 0::int8 AS idx_scan,
    NULL::timestamptz AS last_idx_scan, 0::int8 AS idx_tup_read, 0::int8 AS idx_tup_fetch
FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_class t ON t.oid = indrelid JOIN pg_namespace s ON s.oid = t.relnamespace
WHERE t.relkind IN ('r', 'm');

CREATE VIEW pg_stat_sys_indexes AS SELECT * FROM pg_stat_all_indexes WHERE schemaname IN ('pg_catalog', 'information_schema');
CREATE VIEW pg_stat_user_indexes AS SELECT * FROM pg_stat_all_indexes WHERE schemaname NOT IN ('pg_catalog', 'information_schema');

CREATE VIEW pg_statio_all_tables AS
SELECT t.oid AS relid, nspname AS schemaname, relname, 0::int8 AS heap_blks_read, 0::int8 AS heap_blks_hit,
    CASE WHEN relhasindex THEN 0::int8 END AS idx_blks_read, CASE WHEN relhasindex THEN 0::int8 END AS idx_blks_hit,
    NULL::int8 AS toast_blks_read, NULL::int8 AS toast_blks_hit, NULL::int8 AS tidx_blks_read, NULL::int8 AS tidx_blks_hit
FROM pg_class t JOIN pg_namespace s ON s.oid = relnamespace
WHERE relkind IN ('r', 'm');

CREATE VIEW pg_statio_sys_tables AS SELECT * FROM pg_statio_all_tables WHERE schemaname IN ('pg_catalog', 'information_schema');
CREATE VIEW pg_statio_user_tables AS SELECT * FROM pg_statio_all_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema');

CREATE VIEW pg_statio_all_indexes AS
SELECT relid, indexrelid, schemaname, relname, indexrelname, 0::int8 AS idx_blks_read, 0::int8 AS idx_blks_hit FROM pg_stat_all_indexes;

CREATE VIEW pg_statio_sys_indexes AS SELECT * FROM pg_statio_all_indexes WHERE schemaname IN ('pg_catalog', 'information_schema');
CREATE VIEW pg_statio_user_indexes AS SELECT * FROM pg_statio_all_indexes WHERE schemaname NOT IN ('pg_catalog', 'information_schema');

CREATE VIEW pg_statio_all_sequences AS
SELECT t.oid AS relid, nspname AS schemaname, relname, 0::int8 AS blks_read, 0::int8 AS blks_hit
FROM pg_class t JOIN pg_namespace s ON s.oid = relnamespace
WHERE relkind = 'S';

CREATE VIEW pg_statio_sys_sequences AS SELECT * FROM pg_statio_all_sequences WHERE schemaname IN ('pg_catalog', 'information_schema');
CREATE VIEW pg_statio_user_sequences AS SELECT * FROM pg_statio_all_sequences WHERE schemaname NOT IN ('pg_catalog', 'information_schema');

-- The row for OID 0 is that of shared objects.
CREATE VIEW pg_stat_database AS
SELECT d.oid AS datid, d.datname, pg_stat_get_db_numbackends(d.oid) AS numbackends, n AS xact_commit, n AS xact_rollback,
    n AS blks_read, n AS blks_hit, n AS tup_returned, n AS tup_fetched, n AS tup_inserted, n AS tup_updated, n AS tup_deleted,
    n AS conflicts, n AS temp_files, n AS temp_bytes, n AS deadlocks, NULL::int8 AS checksum_failures, never AS checksum_last_failure,
    ms AS blk_read_time, ms AS blk_write_time, ms AS session_time, ms AS active_time, ms AS idle_in_transaction_time,
    n AS sessions, n AS sessions_abandoned, n AS sessions_fatal, n AS sessions_killed, never AS stats_reset
FROM (SELECT 0::oid AS oid, NULL::name AS datname UNION ALL SELECT oid, datname FROM pg_database) d,
    (SELECT 0::int8, 0::float8, NULL::timestamptz) uncounted (n, ms, never);

CREATE VIEW pg_stat_database_conflicts AS
SELECT oid AS datid, datname, 0::int8 AS confl_tablespace, 0::int8 AS confl_lock, 0::int8 AS confl_snapshot,
    0::int8 AS confl_bufferpin, 0::int8 AS confl_deadlock, 0::int8 AS confl_active_logicalslot
FROM pg_database;

CREATE VIEW pg_stat_bgwriter AS
SELECT 0::int8 AS checkpoints_timed, 0::int8 AS checkpoints_req, 0::float8 AS checkpoint_write_time, 0::float8 AS checkpoint_sync_time,
    0::int8 AS buffers_checkpoint, 0::int8 AS buffers_clean, 0::int8 AS maxwritten_clean, 0::int8 AS buffers_backend,
    0::int8 AS buffers_backend_fsync, 0::int8 AS buffers_alloc, NULL::timestamptz AS stats_reset;

CREATE VIEW pg_stat_archiver AS
SELECT 0::int8 AS archived_count, NULL::text AS last_archived_wal, NULL::timestamptz AS last_archived_time,
    0::int8 AS failed_count, NULL::text AS last_failed_wal, NULL::timestamptz AS last_failed_time, NULL::timestamptz AS stats_reset;

CREATE VIEW pg_stat_wal AS
SELECT 0::int8 AS wal_records, 0::int8 AS wal_fpi, 0::numeric AS wal_bytes, 0::int8 AS wal_buffers_full, 0::int8 AS wal_write,
    0::int8 AS wal_sync, 0::float8 AS wal_write_time, 0::float8 AS wal_sync_time, NULL::timestamptz AS stats_reset;

-- No connection uses GSSAPI.
CREATE VIEW pg_stat_gssapi AS
SELECT pid, false AS gss_authenticated, NULL::text AS principal, false AS encrypted, false AS credentials_delegated
FROM pg_stat_activity WHERE client_port IS NOT NULL;
