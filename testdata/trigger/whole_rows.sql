CREATE TABLE note (id int, body text, extra json);
----
CREATE TABLE

CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN new.body = upper(new.body); RETURN new; END$$;
----
CREATE FUNCTION

-- Rows with a json can be compared, as long as an earlier column differs.
CREATE TRIGGER changed BEFORE UPDATE ON note FOR EACH ROW WHEN (old.* IS DISTINCT FROM new.*) EXECUTE FUNCTION shout();
----
CREATE TRIGGER

SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE tgname = 'changed';
----
pg_get_triggerdef:text
CREATE TRIGGER changed BEFORE UPDATE ON public.note FOR EACH ROW WHEN ((old.* IS DISTINCT FROM new.*)) EXECUTE FUNCTION shout()

INSERT INTO note VALUES (1, 'a', '{}');
----
INSERT 0 1

UPDATE note SET body = 'b' RETURNING body;
----
body:text
B

UPDATE note SET extra = '[]';
----
ERROR 42883: could not identify an equality operator for type json

SELECT a = b, a <> b FROM note a, (SELECT (2, NULL, NULL)::note AS b) other;
----
?column?:bool|?column?:bool
f|t

CREATE VIEW bodies AS SELECT id * 10 AS tens, body FROM note;
----
CREATE VIEW

COPY bodies FROM STDIN;
20	x
\.
----
ERROR 42809: cannot copy to view "bodies"

CREATE FUNCTION add_note() RETURNS trigger LANGUAGE plpgsql AS
$$BEGIN INSERT INTO note VALUES (new.tens / 10, new.body); RETURN new; END$$;
----
CREATE FUNCTION

CREATE TRIGGER adding INSTEAD OF INSERT ON bodies FOR EACH ROW EXECUTE FUNCTION add_note();
----
CREATE TRIGGER

ALTER VIEW bodies ALTER body SET DEFAULT 'none';
----
ALTER VIEW

COPY bodies (tens) FROM STDIN WHERE tens < 40;
20
30
40
\.
----
COPY 2

SELECT id, body FROM note ORDER BY id;
----
id:int4|body:text
1|B
2|none
3|none

CREATE FUNCTION same(x anyelement) RETURNS anyelement LANGUAGE plpgsql AS $$DECLARE y x%TYPE = x; BEGIN RETURN y; END$$;
----
CREATE FUNCTION

SELECT same(1), same('a'::text);
----
same:int4|same:text
1|a
