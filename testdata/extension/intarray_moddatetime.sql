CREATE EXTENSION intarray;
----
CREATE EXTENSION

CREATE EXTENSION moddatetime;
----
CREATE EXTENSION

CREATE TABLE post (id int, readers int[], changed timestamptz, local timestamp);
----
CREATE TABLE

CREATE INDEX ON post USING gin (readers gin__int_ops);
----
CREATE INDEX

CREATE INDEX ON post USING gist (readers);
----
CREATE INDEX

INSERT INTO post VALUES (1, '{3,1,3}'), (2, '{2}'), (3, '{}');
----
INSERT 0 3

SET enable_seqscan = off;
----
SET

SELECT id, readers | 2, readers & '{3,4}', readers - 3, readers + 9, #readers, uniq(sort(readers)), subarray(readers, -2) FROM post WHERE readers <@ '{1,3}' ORDER BY id;
----
id:int4|?column?:_int4|?column?:_int4|?column?:_int4|?column?:_int4|?column?:int4|uniq:_int4|subarray:_int4
1|{1,2,3}|{3}|{1}|{3,1,3,9}|3|{1,3}|{1,3}
3|{2}|{}|{}|{9}|0|{}|{}

SELECT id FROM post WHERE readers && '{2,3}' ORDER BY id;
----
id:int4
1
2

SELECT sort('{1,NULL}');
----
ERROR 22004: array must not contain nulls

CREATE TRIGGER a BEFORE UPDATE ON post FOR EACH ROW EXECUTE FUNCTION moddatetime(changed);
----
CREATE TRIGGER

CREATE TRIGGER b BEFORE UPDATE ON post FOR EACH ROW EXECUTE FUNCTION moddatetime('local');
----
CREATE TRIGGER

UPDATE post SET id = 4 WHERE id = 3 RETURNING id, changed = now(), local = localtimestamp;
----
id:int4|?column?:bool|?column?:bool
4|t|t

CREATE TRIGGER c BEFORE UPDATE ON post FOR EACH ROW EXECUTE FUNCTION moddatetime(id);
----
CREATE TRIGGER

UPDATE post SET id = 5;
----
ERROR 09000: attribute "id" of "post" must be type TIMESTAMP or TIMESTAMPTZ

CREATE SCHEMA extensions;
----
CREATE SCHEMA

ALTER EXTENSION moddatetime SET SCHEMA extensions;
----
ALTER EXTENSION

SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE tgname = 'a';
----
pg_get_triggerdef:text
CREATE TRIGGER a BEFORE UPDATE ON public.post FOR EACH ROW EXECUTE FUNCTION extensions.moddatetime('changed')

DROP FUNCTION extensions.moddatetime CASCADE;
----
ERROR 2BP01: cannot drop function extensions.moddatetime() because extension moddatetime requires it

DROP EXTENSION moddatetime CASCADE;
----
NOTICE 00000: drop cascades to 3 other objects
DROP EXTENSION

SELECT count(*) FROM pg_trigger WHERE tgrelid = 'post'::regclass;
----
count:int8
0
