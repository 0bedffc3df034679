-- A volatile function sees the rows that its statement has written so far, and no later ones.
CREATE TABLE invoice (who text, no int); CREATE FUNCTION next_no() RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT coalesce(max(no), 0) + 1 FROM invoice); END $$;
----
CREATE TABLE
CREATE FUNCTION

INSERT INTO invoice VALUES ('a', next_no()), ('b', next_no()), ('c', next_no()) RETURNING no;
----
no:int4
1
2
3

ALTER TABLE invoice ALTER no SET DEFAULT next_no();
----
ALTER TABLE

INSERT INTO invoice (who) SELECT 'x' FROM generate_series(1, 3) RETURNING no;
----
no:int4
4
5
6

INSERT INTO invoice SELECT 'y', next_no() FROM generate_series(1, 3) RETURNING no;
----
no:int4
7
8
9

COPY invoice (who) FROM STDIN;
p
q
\.
----
COPY 2

SELECT who, no FROM invoice WHERE who IN ('p', 'q');
----
who:text|no:int4
p|10
q|11

INSERT INTO invoice VALUES ('r', 20), ('r', 30), ('r', 40) RETURNING next_no();
----
next_no:int4
21
31
41

UPDATE invoice SET no = next_no() WHERE who = 'x' RETURNING no;
----
no:int4
41
42
43

CREATE FUNCTION invoices() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM invoice';
----
CREATE FUNCTION

DELETE FROM invoice WHERE who = 'r' RETURNING invoices();
----
invoices:int8
13
12
11

-- It stops when 9 are left.
DELETE FROM invoice WHERE invoices() > 9;
----
DELETE 2

TRUNCATE invoice;
----
TRUNCATE TABLE

MERGE INTO invoice USING generate_series(1, 3) g ON no = -g WHEN NOT MATCHED THEN INSERT VALUES ('m', next_no());
----
MERGE 3

MERGE INTO invoice USING generate_series(1, 3) g ON no = g WHEN MATCHED THEN UPDATE SET no = next_no();
----
MERGE 3

SELECT no FROM invoice;
----
no:int4
4
5
6

WITH added AS (INSERT INTO invoice (who) VALUES ('w'), ('w') RETURNING no) SELECT no FROM added;
----
no:int4
7
8

-- A stable function does not see them, unless a volatile one has called it.
CREATE FUNCTION stable_count() RETURNS bigint STABLE LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT count(*) FROM invoice); END $$;
----
CREATE FUNCTION

CREATE FUNCTION through_stable() RETURNS bigint LANGUAGE plpgsql AS $$ DECLARE n bigint; BEGIN SELECT stable_count() INTO n FROM generate_series(1, 1); RETURN n; END $$;
----
CREATE FUNCTION

INSERT INTO invoice SELECT stable_count(), through_stable() FROM generate_series(1, 3) RETURNING *;
----
who:text|no:int4
5|5
5|6
5|7

CREATE TABLE seat (n int); CREATE FUNCTION seats() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM seat';
----
CREATE TABLE
CREATE FUNCTION

ALTER TABLE seat ADD CONSTRAINT room CHECK (seats() < 2);
----
ALTER TABLE

INSERT INTO seat VALUES (1), (2), (3);
----
ERROR 23514: new row for relation "seat" violates check constraint "room"

INSERT INTO seat VALUES (1), (2);
----
INSERT 0 2

-- A function that first looks late in a long load, and then rolls back its own work, leaves the load whole.
CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (1); CREATE TABLE big (n int PRIMARY KEY, seen bigint, parent int REFERENCES parent);
----
CREATE TABLE
INSERT 0 1
CREATE TABLE

CREATE FUNCTION look(n int) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE seen bigint;
BEGIN
  IF n % 300 = 0 THEN
    BEGIN
      SELECT count(*) INTO seen FROM big;
      RAISE division_by_zero;
    EXCEPTION WHEN others THEN NULL;
    END;
  END IF;
  RETURN seen;
END $$;
----
CREATE FUNCTION

INSERT INTO big SELECT CASE g WHEN 290 THEN 1 ELSE g END, look(g), 1 FROM generate_series(1, 700) g;
----
ERROR 23505: duplicate key value violates unique constraint "big_pkey"

INSERT INTO big SELECT g, look(g), CASE g WHEN 290 THEN 2 ELSE 1 END FROM generate_series(1, 700) g;
----
ERROR 23503: insert or update on table "big" violates foreign key constraint "big_parent_fkey"

INSERT INTO big SELECT g, look(g), 1 FROM generate_series(1, 700) g;
----
INSERT 0 700

SELECT count(*), array_agg(seen ORDER BY n) FILTER (WHERE seen > 0) FROM big;
----
count:int8|array_agg:_int8
700|{299,599}

CREATE TABLE wrapped (n int);
----
CREATE TABLE

CREATE FUNCTION wrapped_next() RETURNS int VOLATILE LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT coalesce(max(n), 0) + 1 FROM wrapped); END $$;
----
CREATE FUNCTION

CREATE FUNCTION wrapped_stable(int) RETURNS int STABLE LANGUAGE plpgsql AS $$ BEGIN RETURN wrapped_next(); END $$;
----
CREATE FUNCTION

CREATE FUNCTION wrapped_count(int) RETURNS int STABLE LANGUAGE plpgsql AS $$ BEGIN RETURN (SELECT count(*) FROM wrapped); END $$;
----
CREATE FUNCTION

-- A volatile function sees the statement's writes though a stable one calls it.
INSERT INTO wrapped SELECT wrapped_stable(g) FROM generate_series(1, 3) g RETURNING n;
----
n:int4
1
2
3

UPDATE wrapped SET n = wrapped_stable(n) RETURNING n;
----
n:int4
4
5
6

-- The stable function's own queries do not.
INSERT INTO wrapped SELECT wrapped_count(g) FROM generate_series(1, 3) g RETURNING n;
----
n:int4
3
3
3
