-- Past 512 kB, the elements of an array are counted before they are read.
SELECT cardinality(array_agg(md5(g::text))) FROM generate_series(1, 20000) g;
----
cardinality:int4
20000

SELECT count(*), count(DISTINCT x) FROM unnest(ARRAY(SELECT md5(g::text) FROM generate_series(1, 20000) g)) x;
----
count:int8|count:int8
20000|20000

CREATE TABLE keep AS SELECT md5(g::text) AS id FROM generate_series(1, 15000) g;
----
SELECT 15000

CREATE TABLE t AS SELECT md5(g::text) AS id FROM generate_series(14901, 15003) g;
----
SELECT 103

DELETE FROM t WHERE id <> ALL ((SELECT array_agg(id) FROM keep)::text[]);
----
DELETE 3
