-- However a view reaches a field of a row, what is printed of it reads the same field after renames.
CREATE TYPE pair AS (x int, y int); CREATE TABLE t (id int, a int, c pair, spare text); INSERT INTO t VALUES (1, 2, (3, 4), 's');
----
CREATE TYPE
CREATE TABLE
INSERT 0 1

CREATE FUNCTION all_t() RETURNS SETOF t LANGUAGE sql AS 'SELECT * FROM t'; CREATE FUNCTION fn(t) RETURNS int RETURN $1.a * 10;
----
CREATE FUNCTION
CREATE FUNCTION

CREATE VIEW v_picked AS SELECT (t).a, (t.*).id, (t).c.x FROM t; CREATE VIEW v_called AS SELECT a(t), t.fn, (t).fn AS again, y(c) FROM t;
----
CREATE VIEW
CREATE VIEW

CREATE VIEW v_all AS SELECT (t).* FROM t; CREATE VIEW v_outer AS SELECT (SELECT (t).a FROM t u), (SELECT ROW(t.*)::text) AS r FROM t;
----
CREATE VIEW
CREATE VIEW

CREATE VIEW v_nullable AS SELECT (u).a, id(u) FROM t LEFT JOIN t u ON true; CREATE VIEW v_grouped AS SELECT (t).a, count(t) FROM t GROUP BY a;
----
CREATE VIEW
CREATE VIEW

CREATE VIEW v_whole AS SELECT t, t.*::t AS u, ROW(t, 1)::text AS r, (SELECT s FROM (SELECT 1) s)::text AS s FROM t;
----
CREATE VIEW

CREATE VIEW v_rows_from AS SELECT * FROM ROWS FROM (all_t(), generate_series(1, 2)) WITH ORDINALITY;
----
CREATE VIEW

CREATE VIEW v_unnests AS SELECT u.a, u.x FROM t, unnest(ARRAY[t], ARRAY[t.c]) u;
----
CREATE VIEW

CREATE VIEW v_sets AS SELECT (json_each_text('{"k": 1}')).*, key(json_each('{"l": 2}')) AS l, (all_t()).c.y;
----
CREATE VIEW

CREATE VIEW v_search AS WITH RECURSIVE r (n) AS (SELECT a FROM t UNION ALL SELECT n + id FROM r, t WHERE n < 4) SEARCH DEPTH FIRST BY n SET o SELECT n, o::text FROM r;
----
CREATE VIEW

CREATE VIEW v_cycle AS WITH RECURSIVE r (n) AS (SELECT a FROM t UNION ALL SELECT (n + 1) % 3 FROM r) SEARCH BREADTH FIRST BY n SET o CYCLE n SET seen TO 1 DEFAULT 0 USING path SELECT n, seen, path::text FROM r;
----
CREATE VIEW

CREATE FUNCTION answers(reprinted bool) RETURNS TABLE (name name, answer text) LANGUAGE plpgsql AS $$ BEGIN FOR name IN SELECT relname FROM pg_class WHERE relname LIKE 'v\_%' ORDER BY 1 LOOP EXECUTE format('SELECT string_agg(q::text, '' '' ORDER BY q::text) FROM (%s) q', CASE WHEN reprinted THEN rtrim(pg_get_viewdef(name::text::regclass), ';') ELSE 'TABLE ' || name END) INTO answer; RETURN NEXT; END LOOP; END $$;
----
CREATE FUNCTION

ALTER TABLE t RENAME a TO tmp; ALTER TABLE t RENAME id TO a; ALTER TABLE t RENAME tmp TO id; ALTER TABLE t RENAME spare TO t; ALTER TYPE pair RENAME ATTRIBUTE x TO z; ALTER TYPE pair RENAME ATTRIBUTE y TO x;
----
ALTER TABLE
ALTER TABLE
ALTER TABLE
ALTER TABLE
ALTER TYPE
ALTER TYPE

SELECT * FROM answers(false);
----
name:name|answer:text
v_all|(1,2,"(3,4)",s)
v_called|(2,20,20,4)
v_cycle|(0,0,"{(2),(0)}") (1,0,"{(2),(0),(1)}") (2,0,"{(2)}") (2,1,"{(2),(0),(1),(2)}")
v_grouped|(2,1)
v_nullable|(2,1)
v_outer|(2,"(1,2,""(3,4)"",s)")
v_picked|(2,1,3)
v_rows_from|(,,,,2,2) (1,2,"(3,4)",s,1,1)
v_search|(2,"{(2)}") (3,"{(2),(3)}") (4,"{(2),(3),(4)}")
v_sets|(k,1,l,4)
v_unnests|(2,3)
v_whole|("(1,2,""(3,4)"",s)","(1,2,""(3,4)"",s)","(""(1,2,""""(3,4)"""",s)"",1)","(1)")

SELECT * FROM answers(true);
----
name:name|answer:text
v_all|(1,2,"(3,4)",s)
v_called|(2,20,20,4)
v_cycle|(0,0,"{(2),(0)}") (1,0,"{(2),(0),(1)}") (2,0,"{(2)}") (2,1,"{(2),(0),(1),(2)}")
v_grouped|(2,1)
v_nullable|(2,1)
v_outer|(2,"(1,2,""(3,4)"",s)")
v_picked|(2,1,3)
v_rows_from|(,,,,2,2) (1,2,"(3,4)",s,1,1)
v_search|(2,"{(2)}") (3,"{(2),(3)}") (4,"{(2),(3),(4)}")
v_sets|(k,1,l,4)
v_unnests|(2,3)
v_whole|("(1,2,""(3,4)"",s)","(1,2,""(3,4)"",s)","(""(1,2,""""(3,4)"""",s)"",1)","(1)")

SELECT pg_get_viewdef('v_picked');
----
pg_get_viewdef:text
" SELECT id AS a,\n    a AS id,\n    (c).z AS x\n   FROM t;"
