-- What is not counted, such as blocks, is 0.

CREATE VIEW pg_stat_all_tables AS
SELECT t.oid AS relid, nspname AS schemaname, relname, pg_stat_get_numscans(t.oid) AS seq_scan, pg_stat_get_lastscan(t.oid) AS last_seq_scan,
    pg_stat_get_tuples_returned(t.oid) AS seq_tup_read, idx_scan, last_idx_scan, idx_tup_fetch,
    pg_stat_get_tuples_inserted(t.oid) AS n_tup_ins, pg_stat_get_tuples_updated(t.oid) AS n_tup_upd, pg_stat_get_tuples_deleted(t.oid) AS n_tup_del,
    n AS n_tup_hot_upd, n AS n_tup_newpage_upd, pg_stat_get_live_tuples(t.oid) AS n_live_tup, pg_stat_get_dead_tuples(t.oid) AS n_dead_tup,
    n AS n_mod_since_analyze, n AS n_ins_since_vacuum, pg_stat_get_last_vacuum_time(t.oid) AS last_vacuum, never AS last_autovacuum,
    pg_stat_get_last_analyze_time(t.oid) AS last_analyze, never AS last_autoanalyze, pg_stat_get_vacuum_count(t.oid) AS vacuum_count,
    n AS autovacuum_count, pg_stat_get_analyze_count(t.oid) AS analyze_count, n AS autoanalyze_count
FROM pg_class t JOIN pg_namespace s ON s.oid = relnamespace
    LEFT JOIN (SELECT indrelid, sum(pg_stat_get_numscans(indexrelid))::int8, max(pg_stat_get_lastscan(indexrelid)),
        sum(pg_stat_get_tuples_fetched(indexrelid))::int8 FROM pg_index GROUP BY 1) i (indrelid, idx_scan, last_idx_scan, idx_tup_fetch) ON indrelid = t.oid,
    (SELECT 0::int8, NULL::timestamptz) uncounted (n, never)
WHERE relkind IN ('r', 'm', 'p');

CREATE VIEW pg_stat_sys_tables AS SELECT * FROM pg_stat_all_tables WHERE schemaname IN ('pg_catalog', 'information_schema');
CREATE VIEW pg_stat_user_tables AS SELECT * FROM pg_stat_all_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema');

CREATE VIEW pg_stat_xact_all_tables AS
SELECT t.oid AS relid, nspname AS schemaname, relname, pg_stat_get_xact_numscans(t.oid) AS seq_scan,
    pg_stat_get_xact_tuples_returned(t.oid) AS seq_tup_read, idx_scan, idx_tup_fetch, pg_stat_get_xact_tuples_inserted(t.oid) AS n_tup_ins,
    pg_stat_get_xact_tuples_updated(t.oid) AS n_tup_upd, pg_stat_get_xact_tuples_deleted(t.oid) AS n_tup_del,
    0::int8 AS n_tup_hot_upd, 0::int8 AS n_tup_newpage_upd
FROM pg_class t JOIN pg_namespace s ON s.oid = relnamespace
    LEFT JOIN (SELECT indrelid, sum(pg_stat_get_xact_numscans(indexrelid))::int8, sum(pg_stat_get_xact_tuples_fetched(indexrelid))::int8
        FROM pg_index GROUP BY 1) i (indrelid, idx_scan, idx_tup_fetch) ON indrelid = t.oid
WHERE relkind IN ('r', 'm', 'p');

CREATE VIEW pg_stat_xact_sys_tables AS SELECT * FROM pg_stat_xact_all_tables WHERE schemaname IN ('pg_catalog', 'information_schema');
CREATE VIEW pg_stat_xact_user_tables AS SELECT * FROM pg_stat_xact_all_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema');

CREATE VIEW pg_stat_all_indexes AS
SELECT indrelid AS relid, indexrelid, nspname AS schemaname, t.relname, i.relname AS indexrelname, pg_stat_get_numscans(indexrelid) AS idx_scan,
    pg_stat_get_lastscan(indexrelid) AS last_idx_scan, pg_stat_get_tuples_returned(indexrelid) AS idx_tup_read,
    pg_stat_get_tuples_fetched(indexrelid) AS idx_tup_fetch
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
SELECT d.oid AS datid, d.datname, pg_stat_get_db_numbackends(d.oid) AS numbackends, pg_stat_get_db_xact_commit(d.oid) AS xact_commit,
    pg_stat_get_db_xact_rollback(d.oid) AS xact_rollback, n AS blks_read, n AS blks_hit, pg_stat_get_db_tuples_returned(d.oid) AS tup_returned,
    pg_stat_get_db_tuples_fetched(d.oid) AS tup_fetched, pg_stat_get_db_tuples_inserted(d.oid) AS tup_inserted,
    pg_stat_get_db_tuples_updated(d.oid) AS tup_updated, pg_stat_get_db_tuples_deleted(d.oid) AS tup_deleted, n AS conflicts,
    pg_stat_get_db_temp_files(d.oid) AS temp_files, pg_stat_get_db_temp_bytes(d.oid) AS temp_bytes, pg_stat_get_db_deadlocks(d.oid) AS deadlocks,
    NULL::int8 AS checksum_failures, never AS checksum_last_failure, ms AS blk_read_time, ms AS blk_write_time,
    pg_stat_get_db_session_time(d.oid) AS session_time, pg_stat_get_db_active_time(d.oid) AS active_time,
    pg_stat_get_db_idle_in_transaction_time(d.oid) AS idle_in_transaction_time, pg_stat_get_db_sessions(d.oid) AS sessions,
    n AS sessions_abandoned, n AS sessions_fatal, pg_stat_get_db_sessions_killed(d.oid) AS sessions_killed,
    pg_stat_get_db_stat_reset_time(d.oid) AS stats_reset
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
