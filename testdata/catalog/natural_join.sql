CREATE TABLE l (k int, "Odd" int, a int);
----
CREATE TABLE

CREATE TABLE r (k int, "Odd" int, b int);
----
CREATE TABLE

CREATE TABLE apart (z int);
----
CREATE TABLE

CREATE VIEW shared AS SELECT a, b FROM l NATURAL JOIN r;
----
CREATE VIEW

CREATE VIEW unshared AS SELECT a, z FROM l NATURAL JOIN apart NATURAL LEFT JOIN (SELECT 1 AS one) s;
----
CREATE VIEW

SELECT pg_get_viewdef('shared'), pg_get_viewdef('unshared');
----
pg_get_viewdef:text|pg_get_viewdef:text
" SELECT l.a,\n    r.b\n   FROM (l\n     JOIN r USING (k, \"Odd\"));"|" SELECT l.a,\n    apart.z\n   FROM ((l\n     CROSS JOIN apart)\n     LEFT JOIN ( SELECT 1 AS one) s ON TRUE);"

ALTER TABLE l ADD c int;
----
ALTER TABLE

ALTER TABLE r ADD c int;
----
ALTER TABLE

SELECT substring(pg_get_viewdef('shared') FROM 'USING.*');
----
substring:text
USING (k, "Odd"));
