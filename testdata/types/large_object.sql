SELECT lo_from_bytea(7001, 'hello world');
----
lo_from_bytea:oid
7001

SELECT lo_create(7001);
----
ERROR 23505: duplicate key value violates unique constraint "pg_largeobject_metadata_oid_index"

SELECT lo_get(7001), lo_get(7001, 6, 100), lo_get(7001, 50, 1);
----
lo_get:bytea|lo_get:bytea|lo_get:bytea
\x68656c6c6f20776f726c64|\x776f726c64|\x

SELECT lo_put(7001, 5000, 'far');
----
lo_put:void
""

SELECT length(lo_get(7001)), lo_get(7001, 4998, 10), lo_get(7001, 9, 4);
----
length:int4|lo_get:bytea|lo_get:bytea
5003|\x0000666172|\x6c640000

SELECT pageno, length(data) FROM pg_largeobject ORDER BY 1;
----
pageno:int4|length:int4
0|11
2|907

SELECT lo_unlink(lo_creat(-1));
----
lo_unlink:int4
1

SELECT lo_get(1);
----
ERROR 42704: large object 1 does not exist

SELECT lo_from_bytea(7002, decode(repeat('0123456789', 3000), 'hex'));
----
lo_from_bytea:oid
7002

SELECT md5(lo_get(7002)) = md5(decode(repeat('0123456789', 3000), 'hex')) AS same;
----
same:bool
t

-- A descriptor that only reads keeps the view that it was opened with.
BEGIN;
----
BEGIN

SELECT lo_open(7001, 262144), lo_open(7001, 131072);
----
lo_open:int4|lo_open:int4
0|1

SELECT lo_lseek(1, 2040, 0), lowrite(1, 'across two pages'), lo_tell(1), lo_lseek64(1, -16, 1), loread(1, 6);
----
lo_lseek:int4|lowrite:int4|lo_tell:int4|lo_lseek64:int8|loread:bytea
2040|16|2056|2040|\x6163726f7373

SELECT lo_lseek(0, 2040, 0), loread(0, 6), lo_lseek(0, 0, 2);
----
lo_lseek:int4|loread:bytea|lo_lseek:int4
2040|\x000000000000|5003

SELECT lo_truncate(1, 2050), lo_lseek(1, -3, 2), loread(1, 100), lo_truncate64(1, 4294967296), lo_lseek64(1, 0, 2);
----
lo_truncate:int4|lo_lseek:int4|loread:bytea|lo_truncate64:int4|lo_lseek64:int8
0|2047|\x74776f|0|4294967296

SAVEPOINT s;
----
SAVEPOINT

SELECT lo_tell(1);
----
ERROR 22003: lo_tell result out of range for large-object descriptor 1

ROLLBACK TO s;
----
ROLLBACK

SELECT lowrite(0, 'x');
----
ERROR 55000: large object descriptor 0 was not opened for writing

ROLLBACK TO s;
----
ROLLBACK

SELECT lo_open(7001, 262144), lo_close(0);
----
lo_open:int4|lo_close:int4
2|0

ROLLBACK TO s;
----
ROLLBACK

SELECT lo_tell(2);
----
ERROR 42704: invalid large-object descriptor: 2

ROLLBACK;
----
ROLLBACK

SELECT length(lo_get(7001));
----
length:int4
5003

SELECT loread(0, 1);
----
ERROR 42704: invalid large-object descriptor: 0

BEGIN READ ONLY;
----
BEGIN

SELECT lo_put(7001, 0, 'x');
----
ERROR 25006: cannot execute lo_put() in a read-only transaction

ROLLBACK;
----
ROLLBACK

-- session: old
BEGIN ISOLATION LEVEL REPEATABLE READ;
----
BEGIN

-- session: old
SELECT count(*) FROM pg_largeobject_metadata;
----
count:int8
2

SELECT lo_unlink(7002);
----
lo_unlink:int4
1

-- session: old
SELECT length(lo_get(7002));
----
length:int4
15000

-- session: old
COMMIT;
----
COMMIT

CREATE ROLE lo_reader;
----
CREATE ROLE

CREATE ROLE lo_heir;
----
CREATE ROLE

SET ROLE lo_reader;
----
SET

SELECT lo_get(7001);
----
ERROR 42501: permission denied for large object 7001

-- ours
SELECT * FROM pg_largeobject;
----
ERROR 42501: permission denied for view pg_largeobject

SELECT lo_create(7003);
----
lo_create:oid
7003

RESET ROLE;
----
RESET

GRANT SELECT ON LARGE OBJECT 7001 TO lo_reader;
----
GRANT

GRANT INSERT ON LARGE OBJECT 7001 TO lo_reader;
----
ERROR 0LP01: invalid privilege type INSERT for large object

SET ROLE lo_reader;
----
SET

SELECT lo_get(7001, 0, 5);
----
lo_get:bytea
\x68656c6c6f

SELECT lo_put(7001, 0, 'x');
----
ERROR 42501: permission denied for large object 7001

SELECT lo_unlink(7001);
----
ERROR 42501: must be owner of large object 7001

ALTER LARGE OBJECT 7001 OWNER TO lo_reader;
----
ERROR 42501: must be owner of large object 7001

RESET ROLE;
----
RESET

ALTER LARGE OBJECT 7001 OWNER TO lo_heir;
----
ALTER LARGE OBJECT

SELECT oid, lomowner::regrole, lomacl FROM pg_largeobject_metadata ORDER BY 1;
----
oid:oid|lomowner:regrole|lomacl:_aclitem
7001|lo_heir|{lo_heir=rw/lo_heir,lo_reader=r/lo_heir}
7003|lo_reader|NULL

REASSIGN OWNED BY lo_reader TO lo_heir;
----
REASSIGN OWNED

DROP ROLE lo_reader;
----
ERROR 2BP01: role "lo_reader" cannot be dropped because some objects depend on it

DROP OWNED BY lo_reader;
----
DROP OWNED

SELECT oid, lomowner::regrole FROM pg_largeobject_metadata ORDER BY 1;
----
oid:oid|lomowner:regrole
7001|lo_heir
7003|lo_heir

DROP OWNED BY lo_heir;
----
DROP OWNED

DROP ROLE lo_reader, lo_heir;
----
DROP ROLE

SELECT count(*) FROM pg_largeobject;
----
count:int8
0
