CREATE TABLE wide (body text) WITH (fillfactor = 50, toast.autovacuum_enabled = false, toast.vacuum_truncate = off);
----
CREATE TABLE

ALTER TABLE wide SET (toast.autovacuum_vacuum_threshold = 5, autovacuum_enabled = true), RESET (toast.vacuum_truncate, toast.fillfactor), SET TABLESPACE pg_default;
----
ALTER TABLE

-- This is how pg_dump reads them.
SELECT c.reloptions, t.reloptions FROM pg_class c LEFT JOIN pg_class t ON c.reltoastrelid = t.oid AND t.relkind = 't' WHERE c.relname = 'wide';
----
reloptions:_text|reloptions:_text
{fillfactor=50,autovacuum_enabled=true}|{autovacuum_enabled=false,autovacuum_vacuum_threshold=5}

ALTER TABLE wide SET (toast.fillfactor = 50);
----
ERROR 22023: unrecognized parameter "fillfactor"

ALTER TABLE wide SET TABLESPACE nowhere;
----
ERROR 42704: tablespace "nowhere" does not exist

CREATE INDEX folded ON wide (body, lower(body));
----
CREATE INDEX

ALTER INDEX folded ALTER 2 SET STATISTICS 1000;
----
ALTER INDEX

ALTER INDEX folded ALTER 1 SET STATISTICS 1000;
----
ERROR 0A000: cannot alter statistics on non-expression column "body" of index "folded"

ALTER INDEX folded ALTER 3 SET STATISTICS 1000;
----
ERROR 42703: column number 3 of relation "folded" does not exist

SELECT attnum, attstattarget FROM pg_attribute WHERE attrelid = 'folded'::regclass ORDER BY 1;
----
attnum:int2|attstattarget:int2
1|-1
2|1000

-- ours
CREATE COLLATION natural_order (provider = icu, locale = '@colCaseFirst=lower;colNumeric=yes');
----
CREATE COLLATION

-- ours
SELECT s FROM unnest(ARRAY['a10', 'A9', 'a9', 'b']) s ORDER BY s COLLATE natural_order;
----
s:text
a9
A9
a10
b
