CREATE TABLE ids (name text, id xid8);
----
CREATE TABLE

SELECT txid_current_if_assigned(), pg_current_xact_id_if_assigned();
----
txid_current_if_assigned:int8|pg_current_xact_id_if_assigned:xid8
NULL|NULL

INSERT INTO ids VALUES ('first', pg_current_xact_id());
----
INSERT 0 1

SELECT pg_current_xact_id() > id AS later, txid_current() = pg_current_xact_id()::text::int8 AS same, pg_xact_status(id), txid_status(txid_current()) FROM ids;
----
later:bool|same:bool|pg_xact_status:text|txid_status:text
t|t|committed|in progress

-- session: writer
BEGIN;
----
BEGIN

-- session: writer
INSERT INTO ids VALUES ('slow', pg_current_xact_id());
----
INSERT 0 1

INSERT INTO ids VALUES ('quick', pg_current_xact_id());
----
INSERT 0 1

BEGIN ISOLATION LEVEL REPEATABLE READ;
----
BEGIN

SELECT count(*) FROM ids;
----
count:int8
2

-- session: writer
COMMIT;
----
COMMIT

CREATE TABLE taken AS SELECT pg_current_snapshot() AS s;
----
SELECT 1

COMMIT;
----
COMMIT

SELECT name, pg_visible_in_snapshot(id, s), id IN (SELECT pg_snapshot_xip(s)) AS listed FROM ids, taken ORDER BY id;
----
name:text|pg_visible_in_snapshot:bool|listed:bool
first|t|f
slow|f|t
quick|t|f

SELECT '10:20:12,12,15'::pg_snapshot, txid_snapshot_xmin('10:20:'), txid_snapshot_xmax('10:20:'), txid_snapshot_xip('10:20:12,15');
----
pg_snapshot:5038|txid_snapshot_xmin:int8|txid_snapshot_xmax:int8|txid_snapshot_xip:int8
10:20:12,15|10|20|12
10:20:12,15|10|20|15

SELECT i, txid_visible_in_snapshot(i, '10:13:11') FROM generate_series(9, 13) i;
----
i:int4|txid_visible_in_snapshot:bool
9|t
10|t
11|f
12|t
13|f

SELECT '20:10:'::pg_snapshot;
----
ERROR 22P02: invalid input syntax for type pg_snapshot: "20:10:"

SELECT '10:20:15,12'::txid_snapshot;
----
ERROR 22P02: invalid input syntax for type pg_snapshot: "10:20:15,12"

SELECT '4294967301'::xid8::xid, '7'::xid = 7, '7'::xid <> '8'::xid, max(id) > min(id) AS ordered FROM ids;
----
xid:xid|?column?:bool|?column?:bool|ordered:bool
5|t|t|t

SET TRANSACTION SNAPSHOT '00000001-0000FFFF-1';
----
WARNING 25P01: SET TRANSACTION can only be used in transaction blocks
ERROR 0A000: a snapshot-importing transaction must have isolation level SERIALIZABLE or REPEATABLE READ

BEGIN ISOLATION LEVEL REPEATABLE READ;
----
BEGIN

SET TRANSACTION SNAPSHOT 'no/such';
----
ERROR 22023: invalid snapshot identifier: "no/such"

ROLLBACK;
----
ROLLBACK

BEGIN ISOLATION LEVEL REPEATABLE READ;
----
BEGIN

SELECT length(pg_export_snapshot()) > 0 AS named;
----
named:bool
t

SET TRANSACTION SNAPSHOT '00000001-0000FFFF-1';
----
ERROR 25001: SET TRANSACTION SNAPSHOT must be called before any query

ROLLBACK;
----
ROLLBACK

BEGIN;
----
BEGIN

SAVEPOINT s;
----
SAVEPOINT

SELECT pg_export_snapshot();
----
ERROR 25001: cannot export a snapshot from a subtransaction

ROLLBACK;
----
ROLLBACK
