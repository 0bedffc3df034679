CREATE TABLE used (id int PRIMARY KEY, n int) PARTITION BY RANGE (id);
----
CREATE TABLE

CREATE TABLE used_low PARTITION OF used FOR VALUES FROM (0) TO (100);
----
CREATE TABLE

CREATE TABLE used_high PARTITION OF used DEFAULT;
----
CREATE TABLE

INSERT INTO used SELECT generate_series(1, 10), 0;
----
INSERT 0 10

-- Work that is rolled back counts too.
BEGIN; DELETE FROM used WHERE id < 3; ROLLBACK;
----
BEGIN
DELETE 2
ROLLBACK

-- A row that changes partition is deleted and inserted.
UPDATE used SET id = 100 WHERE id = 10;
----
UPDATE 1

UPDATE used SET n = 1 WHERE id < 5;
----
UPDATE 4

ANALYZE used_low;
----
ANALYZE

SELECT pg_stat_force_next_flush();
----
pg_stat_force_next_flush:void
""

SELECT relname, n_tup_ins, n_tup_upd, n_tup_del, analyze_count, last_analyze <= now(), vacuum_count FROM pg_stat_user_tables ORDER BY 1;
----
relname:name|n_tup_ins:int8|n_tup_upd:int8|n_tup_del:int8|analyze_count:int8|?column?:bool|vacuum_count:int8
used|0|0|0|0|NULL|0
used_high|1|0|0|0|NULL|0
used_low|10|4|3|1|t|0

SELECT pg_stat_reset();
----
pg_stat_reset:void
""

SET enable_seqscan = off;
----
SET

SELECT n FROM used WHERE id = 3;
----
n:int4
1

RESET enable_seqscan;
----
RESET

SELECT sum(n) FROM used_low;
----
sum:int8
4

INSERT INTO used VALUES (100, 1), (101, 1) ON CONFLICT (id) DO UPDATE SET n = 2;
----
INSERT 0 2

SELECT pg_stat_force_next_flush();
----
pg_stat_force_next_flush:void
""

-- local
SELECT seq_scan, seq_tup_read, idx_scan, idx_tup_fetch, last_seq_scan >= last_idx_scan, n_tup_ins FROM pg_stat_user_tables WHERE relname = 'used_low';
----
seq_scan:int8|seq_tup_read:int8|idx_scan:int8|idx_tup_fetch:int8|?column?:bool|n_tup_ins:int8
1|9|1|1|t|0

-- local
SELECT idx_scan, idx_tup_read, idx_tup_fetch FROM pg_stat_user_indexes WHERE relname = 'used_low';
----
idx_scan:int8|idx_tup_read:int8|idx_tup_fetch:int8
1|1|1

-- local
SELECT n_tup_ins, n_tup_upd FROM pg_stat_user_tables WHERE relname = 'used_high';
----
n_tup_ins:int8|n_tup_upd:int8
1|1

BEGIN; DELETE FROM used_high;
----
BEGIN
DELETE 2

SELECT n_tup_ins, n_tup_del FROM pg_stat_xact_user_tables WHERE relname = 'used_high';
----
n_tup_ins:int8|n_tup_del:int8
0|2

ROLLBACK;
----
ROLLBACK

SELECT pg_stat_force_next_flush();
----
pg_stat_force_next_flush:void
""

SELECT xact_commit > 5, xact_rollback, tup_deleted, active_time > 0, stats_reset <= now() FROM pg_stat_database WHERE datname = current_database();
----
?column?:bool|xact_rollback:int8|tup_deleted:int8|?column?:bool|?column?:bool
t|1|2|t|t
