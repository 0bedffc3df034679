-- Whatever has been renamed, added or dropped, what is printed of a view defines the same view.
CREATE TABLE a (spare int, id int, x int); CREATE TABLE b (id int, y int); CREATE TABLE c (z int); INSERT INTO a VALUES (0, 1, 10), (0, 2, 20); INSERT INTO b VALUES (2, 200), (3, 300); INSERT INTO c VALUES (7);
----
CREATE TABLE
CREATE TABLE
CREATE TABLE
INSERT 0 2
INSERT 0 2
INSERT 0 1

CREATE FUNCTION all_b() RETURNS SETOF b LANGUAGE sql AS 'SELECT * FROM b';
----
CREATE FUNCTION

CREATE VIEW v_using AS SELECT id, x, y FROM a FULL JOIN b USING (id);
----
CREATE VIEW

CREATE VIEW v_natural AS SELECT id, x, y, z FROM a NATURAL JOIN b, c;
----
CREATE VIEW

CREATE VIEW v_list AS SELECT q, r FROM a t (p, q, r);
----
CREATE VIEW

CREATE VIEW v_join AS SELECT j.x, j.y FROM (a JOIN b ON a.id = b.id) j;
----
CREATE VIEW

CREATE VIEW v_join_list AS SELECT r, u FROM (a CROSS JOIN b) j (p, q, r, s, u);
----
CREATE VIEW

CREATE VIEW v_twins (one, two) AS SELECT * FROM (SELECT x AS n, id AS n FROM a) s;
----
CREATE VIEW

CREATE VIEW v_row AS SELECT c::text AS whole, (SELECT count(*) FROM a other WHERE other.x > c.z) AS n FROM c FOR SHARE OF c;
----
CREATE VIEW

CREATE VIEW v_with AS WITH other AS (SELECT 1 AS w) SELECT w, z FROM other, c;
----
CREATE VIEW

CREATE VIEW v_function AS SELECT f.y FROM all_b() f;
----
CREATE VIEW

CREATE FUNCTION answers(again bool) RETURNS TABLE (name name, answer text) LANGUAGE plpgsql AS $$
BEGIN
  FOR name IN SELECT viewname FROM pg_views WHERE viewname LIKE 'v\_%' ORDER BY 1 LOOP
    EXECUTE format('SELECT string_agg(v::text, '' '' ORDER BY v::text) FROM (%s) v', CASE WHEN again THEN rtrim(pg_get_viewdef(name::regclass), ';') ELSE 'TABLE ' || name END) INTO answer;
    RETURN NEXT;
  END LOOP;
END $$;
----
CREATE FUNCTION

SELECT * FROM answers(true);
----
name:name|answer:text
v_function|(200) (300)
v_join|(20,200)
v_join_list|(10,200) (10,300) (20,200) (20,300)
v_list|(1,10) (2,20)
v_natural|(2,20,200,7)
v_row|("(7)",2)
v_twins|(10,1) (20,2)
v_using|(1,10,) (2,20,200) (3,,300)
v_with|(1,7)

ALTER TABLE a RENAME id TO key; ALTER TABLE a DROP spare; ALTER TABLE a ADD y int; ALTER TABLE b RENAME y TO x; ALTER TABLE b ADD z int; ALTER TABLE c ADD id int; ALTER TABLE c RENAME TO other;
----
ALTER TABLE
ALTER TABLE
ALTER TABLE
ALTER TABLE
ALTER TABLE
ALTER TABLE
ALTER TABLE

SELECT * FROM answers(false);
----
name:name|answer:text
v_function|(200) (300)
v_join|(20,200)
v_join_list|(10,200) (10,300) (20,200) (20,300)
v_list|(1,10) (2,20)
v_natural|(2,20,200,7)
v_row|("(7,)",2)
v_twins|(10,1) (20,2)
v_using|(1,10,) (2,20,200) (3,,300)
v_with|(1,7)

SELECT * FROM answers(true);
----
name:name|answer:text
v_function|(200) (300)
v_join|(20,200)
v_join_list|(10,200) (10,300) (20,200) (20,300)
v_list|(1,10) (2,20)
v_natural|(2,20,200,7)
v_row|("(7,)",2)
v_twins|(10,1) (20,2)
v_using|(1,10,) (2,20,200) (3,,300)
v_with|(1,7)
