-- Each server warns, in its own words, that it cannot replicate.
SET client_min_messages = error;
----
SET

CREATE TABLE a (id int PRIMARY KEY, s text, n int);
----
CREATE TABLE

CREATE TABLE p (id int) PARTITION BY LIST (id);
----
CREATE TABLE

CREATE TABLE p1 PARTITION OF p DEFAULT;
----
CREATE TABLE

CREATE SCHEMA other;
----
CREATE SCHEMA

CREATE TABLE other.b (id int);
----
CREATE TABLE

CREATE PUBLICATION everything FOR ALL TABLES WITH (publish = 'insert, truncate', publish_via_partition_root);
----
CREATE PUBLICATION

CREATE PUBLICATION some_rows FOR TABLE a (s, id) WHERE (id > 5), p;
----
CREATE PUBLICATION

CREATE PUBLICATION later;
----
CREATE PUBLICATION

ALTER PUBLICATION later ADD TABLES IN SCHEMA other, TABLE ONLY a;
----
ALTER PUBLICATION

ALTER PUBLICATION later ADD TABLE a;
----
ERROR 42710: relation "a" is already member of publication "later"

ALTER PUBLICATION later DROP TABLE p;
----
ERROR 42704: relation "p" is not part of the publication

ALTER PUBLICATION everything ADD TABLE p;
----
ERROR 55000: publication "everything" is defined as FOR ALL TABLES

ALTER PUBLICATION later SET (publish = 'update');
----
ALTER PUBLICATION

ALTER PUBLICATION later SET (publish = 'select');
----
ERROR 42601: unrecognized value for publication option "publish": "select"

ALTER PUBLICATION later RENAME TO mixed;
----
ALTER PUBLICATION

SELECT pubname, puballtables, pubinsert, pubupdate, pubdelete, pubtruncate, pubviaroot FROM pg_publication ORDER BY 1;
----
pubname:name|puballtables:bool|pubinsert:bool|pubupdate:bool|pubdelete:bool|pubtruncate:bool|pubviaroot:bool
everything|t|t|f|f|t|t
mixed|f|f|t|f|f|f
some_rows|f|t|t|t|t|f

SELECT * FROM pg_publication_tables ORDER BY 1, 2, 3;
----
pubname:name|schemaname:name|tablename:name|attnames:_name|rowfilter:text
everything|other|b|{id}|NULL
everything|public|a|{id,s,n}|NULL
everything|public|p|{id}|NULL
mixed|other|b|{id}|NULL
mixed|public|a|{id,s,n}|NULL
some_rows|public|a|{id,s}|(id > 5)
some_rows|public|p1|{id}|NULL

SELECT prrelid::regclass::text, pg_get_expr(prqual, prrelid), prattrs FROM pg_publication_rel ORDER BY 1, 2;
----
prrelid:text|pg_get_expr:text|prattrs:int2vector
a|(id > 5)|1 2
a|NULL|NULL
p|NULL|NULL

ALTER TABLE a DROP s;
----
ERROR 2BP01: cannot drop column s of table a because other objects depend on it

ALTER TABLE a DROP n;
----
ALTER TABLE

DROP TABLE p;
----
DROP TABLE

ALTER PUBLICATION mixed SET TABLE other.b;
----
ALTER PUBLICATION

SELECT pubname, tablename FROM pg_publication_tables WHERE pubname <> 'everything' ORDER BY 1, 2;
----
pubname:name|tablename:name
mixed|b
some_rows|a

CREATE VIEW v AS SELECT 1;
----
CREATE VIEW

CREATE PUBLICATION bad FOR TABLE v;
----
ERROR 22023: cannot add relation "v" to publication

CREATE PUBLICATION bad FOR TABLE a WHERE (id > random());
----
ERROR 0A000: invalid publication WHERE expression

DROP PUBLICATION everything, some_rows, mixed;
----
DROP PUBLICATION

SELECT (SELECT count(*) FROM pg_publication_rel), (SELECT count(*) FROM pg_publication_namespace);
----
count:int8|count:int8
0|0
