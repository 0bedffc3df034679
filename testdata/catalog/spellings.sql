-- A definition is printed as it was written, since tools compare the text with their own.
CREATE TABLE spelt (
    a varchar(20) DEFAULT NULL COMPRESSION pglz, b text STORAGE MAIN, d date, at timestamp DEFAULT (now() AT TIME ZONE 'utc'),
    zoned timestamptz DEFAULT transaction_timestamp(), plain timestamp DEFAULT timezone('utc', now()), id int NOT NULL,
    CHECK (d <= at AND at::timestamptz < zoned AND d < zoned),
    CHECK (trim(a) <> trim(leading 'x' from b) AND btrim(a) <> substring(a from 2 for 3) AND substring(a from 'x+') IS NFKC NORMALIZED),
    CHECK (position('a' in a) > 0 AND overlay(b placing 'x' from 1) <> normalize(a, NFC) AND (at, at) OVERLAPS (at, at)),
    CHECK (extract(year from d) > 1 AND (at + '1 day') AT TIME ZONE a > zoned)
);
----
ERROR 42601: syntax error at or near "COMPRESSION"

SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'spelt'::regclass ORDER BY adnum;
----
ERROR 42P01: relation "spelt" does not exist

SELECT pg_get_constraintdef(oid), pg_get_constraintdef(oid, true) FROM pg_constraint WHERE conrelid = 'spelt'::regclass ORDER BY 1;
----
ERROR 42P01: relation "spelt" does not exist

CREATE VIEW spelt_view AS SELECT trim(a), substring(b similar 'a' escape '#'), d = at AS same, zoned AT TIME ZONE 'utc' AS utc FROM spelt;
----
ERROR 42P01: relation "spelt" does not exist

SELECT pg_get_viewdef('spelt_view');
----
ERROR 42P01: relation "spelt_view" does not exist

-- The spelling is no part of the meaning.
SELECT btrim(a) FROM spelt GROUP BY trim(a);
----
ERROR 42P01: relation "spelt" does not exist

CREATE INDEX spelt_trimmed ON spelt (trim(a), (zoned AT TIME ZONE 'utc'));
----
ERROR 42P01: relation "spelt" does not exist

ALTER TABLE spelt ALTER b SET STATISTICS 500, ALTER a SET STORAGE EXTERNAL, ALTER d SET (n_distinct = -0.5);
----
ERROR 42P01: relation "spelt" does not exist

CREATE TABLE spelt_all (LIKE spelt INCLUDING ALL);
----
ERROR 42P01: relation "spelt" does not exist

CREATE TABLE spelt_bare (LIKE spelt);
----
ERROR 42P01: relation "spelt" does not exist

CREATE TABLE spelt_child () INHERITS (spelt);
----
ERROR 42P01: relation "spelt" does not exist

SELECT indexdef FROM pg_indexes WHERE tablename LIKE 'spelt%' ORDER BY 1;
----
indexdef:text

ALTER TABLE spelt_all ALTER b TYPE varchar;
----
ERROR 42P01: relation "spelt_all" does not exist

SELECT attrelid::regclass::text, attname, attstorage, attcompression, attstattarget, attoptions
FROM pg_attribute WHERE attrelid IN (SELECT oid FROM pg_class WHERE relname LIKE 'spelt%' AND relkind = 'r') AND attnum BETWEEN 1 AND 3 ORDER BY 1, 2;
----
attrelid:text|attname:name|attstorage:char|attcompression:char|attstattarget:int2|attoptions:_text

ALTER TABLE spelt ALTER d SET COMPRESSION pglz;
----
ERROR 42P01: relation "spelt" does not exist

ALTER TABLE spelt ALTER d SET (colour = 1);
----
ERROR 42P01: relation "spelt" does not exist

CREATE UNIQUE INDEX spelt_id ON spelt (id);
----
ERROR 42P01: relation "spelt" does not exist

CREATE UNIQUE INDEX spelt_day ON spelt (d);
----
ERROR 42P01: relation "spelt" does not exist

ALTER TABLE spelt REPLICA IDENTITY USING INDEX spelt_day;
----
ERROR 42P01: relation "spelt" does not exist

ALTER TABLE spelt REPLICA IDENTITY USING INDEX spelt_trimmed;
----
ERROR 42P01: relation "spelt" does not exist

ALTER TABLE spelt REPLICA IDENTITY USING INDEX spelt_id;
----
ERROR 42P01: relation "spelt" does not exist

SELECT relreplident, indexrelid::regclass FROM pg_class c JOIN pg_index ON indrelid = c.oid WHERE relname = 'spelt' AND indisreplident;
----
relreplident:char|indexrelid:regclass

CREATE UNLOGGED TABLE scratch (id serial);
----
CREATE TABLE

SELECT relpersistence FROM pg_class WHERE relname = 'scratch_id_seq';
----
relpersistence:char
u

ALTER TABLE scratch SET LOGGED;
----
ALTER TABLE

SELECT relpersistence FROM pg_class WHERE relname = 'scratch_id_seq';
----
relpersistence:char
p
