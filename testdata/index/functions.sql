-- An index may call a function that cannot be inlined.
CREATE FUNCTION slug(s text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$ DECLARE part text; result text := ''; BEGIN IF s = 'boom' THEN RAISE EXCEPTION 'no slug for %', s; END IF; FOREACH part IN ARRAY string_to_array(lower(coalesce(s, '')), ' ') LOOP result := result || '-' || part; END LOOP; RETURN nullif(substr(result, 2), ''); END $$;
----
CREATE FUNCTION

CREATE FUNCTION as_int(s text) RETURNS int LANGUAGE plpgsql IMMUTABLE STRICT AS $$ BEGIN RETURN s::int; EXCEPTION WHEN invalid_text_representation THEN RETURN NULL; END $$;
----
CREATE FUNCTION

CREATE FUNCTION odd(n int) RETURNS bool LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN n > 0 AND NOT odd(n - 1); END $$;
----
CREATE FUNCTION

CREATE FUNCTION tags(j jsonb) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$ SELECT array_agg(slug(e) ORDER BY e) FROM jsonb_array_elements_text(j) e $$;
----
CREATE FUNCTION

CREATE TABLE post (id int PRIMARY KEY, title text, code text, j jsonb);
----
CREATE TABLE

INSERT INTO post SELECT g, 'Post Number ' || g, CASE WHEN g % 3 = 0 THEN 'x' ELSE (g % 10)::text END, jsonb_build_array('Tag ' || g % 20, 'All') FROM generate_series(1, 300) g;
----
INSERT 0 300

CREATE UNIQUE INDEX post_slug ON post (slug(title)); CREATE INDEX post_code ON post (as_int(code), id) WHERE odd(id % 8); CREATE INDEX post_tags ON post USING gin (tags(j));
----
CREATE INDEX
CREATE INDEX
CREATE INDEX

-- ours
EXPLAIN (COSTS OFF) SELECT id FROM post WHERE slug(title) = 'post-number-7';
----
QUERY PLAN:text
Index Scan using post_slug on post
  Index Cond: (slug(title) = 'post-number-7'::text)

-- ours
EXPLAIN (COSTS OFF) SELECT id FROM post WHERE as_int(code) = 7 AND odd(id % 8);
----
QUERY PLAN:text
Index Scan using post_code on post
  Index Cond: (as_int(code) = 7)
  Filter: odd((id % 8))

-- ours
EXPLAIN (COSTS OFF) SELECT id FROM post WHERE tags(j) @> '{tag-3}';
----
QUERY PLAN:text
Index Scan using post_tags on post
  Index Cond: (tags(j) @> '{tag-3}'::text[])

SELECT id FROM post WHERE slug(title) = 'post-number-7';
----
id:int4
7

SELECT count(*), sum(id) FROM post WHERE as_int(code) = 7 AND odd(id % 8);
----
count:int8|sum:int8
20|2940

SELECT count(*), sum(id) FROM post WHERE tags(j) @> '{tag-3}';
----
count:int8|sum:int8
15|2145

SELECT id FROM post ORDER BY slug(title) DESC LIMIT 3;
----
id:int4
99
98
97

SELECT g, id FROM generate_series(4, 5) g JOIN post ON slug(title) = 'post-number-' || g ORDER BY 1;
----
g:int4|id:int4
4|4
5|5

INSERT INTO post VALUES (301, 'POST NUMBER 7');
----
ERROR 23505: duplicate key value violates unique constraint "post_slug"

INSERT INTO post VALUES (301, 'POST NUMBER 7') ON CONFLICT (slug(title)) DO UPDATE SET code = '77', j = '["New One"]' RETURNING id;
----
id:int4
7

UPDATE post SET title = title || ' b' WHERE id < 10; DELETE FROM post WHERE id = 3;
----
UPDATE 9
DELETE 1

VACUUM post;
----
VACUUM

SELECT id FROM post WHERE slug(title) IN ('post-number-7', 'post-number-8-b', 'post-number-3-b') OR tags(j) @> '{new-one}' ORDER BY 1;
----
id:int4
7
8

SELECT id FROM post WHERE as_int(code) = 77 AND odd(id % 8);
----
id:int4
7

-- Its error is the statement's, and can be caught.
INSERT INTO post VALUES (302, 'boom');
----
ERROR P0001: no slug for boom

DO $$ BEGIN UPDATE post SET title = 'boom' WHERE id = 1; EXCEPTION WHEN raise_exception THEN UPDATE post SET title = 'caught' WHERE id = 1; END $$;
----
DO

SELECT id FROM post WHERE slug(title) = 'caught';
----
id:int4
1

UPDATE post SET code = 'boom' WHERE id = 2;
----
UPDATE 1

-- local
CREATE INDEX ON post (slug(code));
----
ERROR P0001: no slug for boom

CREATE UNIQUE INDEX post_same ON post (as_int(code)) WHERE id IN (1, 11);
----
ERROR 23505: could not create unique index "post_same"

-- Readers, writers and sweeps all take up a new definition.
CREATE OR REPLACE FUNCTION slug(s text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RETURN replace(lower(s), ' ', '-'); END $$;
----
CREATE FUNCTION

INSERT INTO post VALUES (302, 'boom');
----
INSERT 0 1

VACUUM post;
----
VACUUM

INSERT INTO post VALUES (303, 'BOOM');
----
ERROR 23505: duplicate key value violates unique constraint "post_slug"

SELECT id FROM post WHERE slug(title) = 'boom';
----
id:int4
302

-- VACUUM keeps the entries of rows that a broken function fails on.
CREATE OR REPLACE FUNCTION slug(s text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN RAISE EXCEPTION 'broken'; END $$;
----
CREATE FUNCTION

VACUUM post;
----
VACUUM

CREATE OR REPLACE FUNCTION slug(s text) RETURNS text LANGUAGE sql IMMUTABLE AS $$ SELECT replace(lower(s), ' ', '-') $$;
----
CREATE FUNCTION

SELECT id FROM post WHERE slug(title) = 'post-number-70';
----
id:int4
70

REINDEX TABLE CONCURRENTLY post;
----
REINDEX

ALTER TABLE post ALTER code TYPE varchar(9);
----
ALTER TABLE

SELECT id FROM post WHERE as_int(code) = 77 AND odd(id % 8);
----
id:int4
7

DROP FUNCTION as_int;
----
ERROR 2BP01: cannot drop function as_int(text) because other objects depend on it

-- It runs under the settings that the index was made under.
CREATE SCHEMA lib; CREATE FUNCTION lib.helper(at timestamptz) RETURNS date LANGUAGE sql STABLE AS 'SELECT at::date'; SET search_path = public, lib; SET TimeZone = 'Asia/Tokyo';
----
CREATE SCHEMA
CREATE FUNCTION
SET
SET

CREATE FUNCTION day_of(at timestamptz) RETURNS date LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN helper(at); END';
----
CREATE FUNCTION

CREATE TABLE visit (at timestamptz) PARTITION BY RANGE (at); CREATE INDEX ON visit (day_of(at)); CREATE TABLE visit_all PARTITION OF visit DEFAULT; CREATE UNIQUE INDEX one_a_day ON visit_all (day_of(at));
----
CREATE TABLE
CREATE INDEX
CREATE TABLE
CREATE INDEX

INSERT INTO visit VALUES ('2020-01-01 20:00Z'), ('2020-01-01 10:00Z');
----
INSERT 0 2

INSERT INTO visit VALUES ('2020-01-02 01:00Z');
----
ERROR 23505: duplicate key value violates unique constraint "one_a_day"

RESET search_path; RESET TimeZone;
----
RESET
RESET

CREATE FUNCTION span(n int) RETURNS int4range LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN int4range(n, n + 10); END'; CREATE TABLE slot (n int, EXCLUDE USING gist (span(n) WITH &&));
----
CREATE FUNCTION
CREATE TABLE

INSERT INTO slot VALUES (1), (11);
----
INSERT 0 2

INSERT INTO slot VALUES (20);
----
ERROR 23P01: conflicting key value violates exclusion constraint "slot_span_excl"

CREATE FUNCTION unsure(n int) RETURNS int LANGUAGE plpgsql STABLE AS 'BEGIN RETURN n; END';
----
CREATE FUNCTION

CREATE INDEX ON slot (unsure(n));
----
ERROR 42P17: functions in index expression must be marked IMMUTABLE

CREATE FUNCTION peek(n int) RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS 'BEGIN RETURN (SELECT count(*) FROM post); END';
----
CREATE FUNCTION

-- ours
CREATE INDEX ON slot (peek(n));
----
ERROR 0A000: using a table in a function that an index calls is not supported

-- A statement's timeout reaches into it.
CREATE FUNCTION spin(n int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS 'BEGIN LOOP END LOOP; END';
----
CREATE FUNCTION

SET statement_timeout = '50ms';
----
SET

-- local
CREATE INDEX ON slot (spin(n));
----
ERROR 57014: canceling statement due to statement timeout
