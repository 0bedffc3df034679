CREATE TABLE stock (id int PRIMARY KEY, part text, count int);
----
CREATE TABLE

INSERT INTO stock VALUES (1, 'nut', 5), (2, 'bolt', 0), (3, 'pin', 7);
----
INSERT 0 3

CREATE FUNCTION flow(n int) RETURNS text LANGUAGE plpgsql AS $$
  DECLARE s text := ''; k ALIAS FOR $1; e int;
  BEGIN
  <<outer>> FOR i IN REVERSE k..1 BY 2 LOOP
  FOREACH e IN ARRAY ARRAY[1, 2, 3] LOOP CONTINUE outer WHEN e = 3; EXIT outer WHEN i < 3; s := s || i * e || ' '; END LOOP;
  END LOOP;
  WHILE k > 0 LOOP k := k - 4; END LOOP;
  CASE k WHEN 0, -1 THEN RETURN s || 'near'; WHEN -2 THEN RETURN 'far'; END CASE;
  END $$;
----
CREATE FUNCTION

SELECT flow(7), flow(2);
----
flow:text|flow:text
7 14 5 10 3 6 near|far

SELECT flow(1);
----
ERROR 20000: case not found

CREATE FUNCTION parts() RETURNS text LANGUAGE plpgsql AS $$
  DECLARE r stock%ROWTYPE; a int[]; x record; p stock.part%TYPE;
  BEGIN
  SELECT * INTO STRICT r FROM stock WHERE id = 1; r.count := r.count + 0.6; a[2] := '4'; a[3] := r.count;
  FOR x IN SELECT part FROM stock ORDER BY id LOOP p := x.part; END LOOP;
  SELECT 1 AS other INTO x; x.other := 8;
  RETURN concat(r, a, p, x, FOUND);
  END $$;
----
CREATE FUNCTION

SELECT parts(), parts();
----
parts:text|parts:text
(1,nut,6)[2:3]={4,6}pin(8)t|(1,nut,6)[2:3]={4,6}pin(8)t

CREATE FUNCTION listing(least_count int) RETURNS TABLE (name text, n int) LANGUAGE plpgsql AS $$
  BEGIN
  RETURN QUERY SELECT part, count FROM stock WHERE count >= least_count;
  RETURN QUERY EXECUTE 'SELECT $1, $2' USING 'extra', 1;
  GET DIAGNOSTICS n = ROW_COUNT; name := 'last'; RETURN NEXT;
  END $$;
----
CREATE FUNCTION

SELECT * FROM listing(6);
----
name:text|n:int4
pin|7
extra|1
last|1

-- A handler undoes the block's writes, and not its variables.
CREATE FUNCTION careful(k int) RETURNS text LANGUAGE plpgsql AS $$
  DECLARE steps int := 0; what text;
  BEGIN
  UPDATE stock SET count = 99; steps := 1; INSERT INTO stock VALUES (k);
  RAISE EXCEPTION 'no % at 100%%', k USING ERRCODE = '22012', HINT = 'h';
  EXCEPTION
  WHEN unique_violation THEN GET STACKED DIAGNOSTICS what = CONSTRAINT_NAME; RETURN concat(SQLSTATE, what, steps);
  WHEN data_exception THEN RETURN SQLERRM;
  END $$;
----
CREATE FUNCTION

SELECT careful(1), careful(9);
----
careful:text|careful:text
23505stock_pkey1|no 9 at 100%

SELECT sum(count), count(*) FROM stock;
----
sum:int8|count:int8
12|3

DO $$ BEGIN PERFORM 1 / 0; EXCEPTION WHEN OTHERS THEN RAISE; END $$;
----
ERROR 22012: division by zero

DO $$ DECLARE n int; BEGIN SELECT id INTO STRICT n FROM stock; END $$;
----
ERROR P0003: query returned more than one row

DO $$ DECLARE n int NOT NULL := 1; BEGIN n := NULL; END $$;
----
ERROR 22004: null value cannot be assigned to variable "n" declared NOT NULL

DO $$ DECLARE n CONSTANT int := 1; BEGIN n := 2; END $$;
----
ERROR 22005: variable "n" is declared CONSTANT

DO $$ DECLARE id int; BEGIN PERFORM id FROM stock; END $$;
----
ERROR 42702: column reference "id" is ambiguous

DO $$ #variable_conflict use_variable
  DECLARE id int := 50; BEGIN ASSERT (SELECT min(id) FROM stock) = 1, 'it was the variable'; END $$;
----
ERROR P0004: it was the variable

DO $$ BEGIN SELECT 1; END $$;
----
ERROR 42601: query has no destination for result data

DO $$ BEGIN IF true THEN NULL; END $$;
----
ERROR 42601: syntax error at end of input

CREATE FUNCTION walk() RETURNS text LANGUAGE plpgsql AS $$
  DECLARE c SCROLL CURSOR (low int) FOR SELECT id FROM stock WHERE id >= low ORDER BY id; u CURSOR FOR SELECT * FROM stock FOR UPDATE; a int; b int;
  BEGIN
  OPEN c (2); FETCH LAST FROM c INTO a; FETCH PRIOR FROM c INTO b; CLOSE c;
  FOR r IN u LOOP UPDATE stock SET count = r.id WHERE CURRENT OF u; END LOOP;
  RETURN concat(a, b, (SELECT sum(count) FROM stock));
  END $$;
----
CREATE FUNCTION

-- local
SELECT walk();
----
walk:text
326

CREATE FUNCTION opened(c refcursor) RETURNS refcursor LANGUAGE plpgsql AS $$ BEGIN OPEN c FOR SELECT part FROM stock ORDER BY id; RETURN c; END $$;
----
CREATE FUNCTION

BEGIN;
----
BEGIN

SELECT opened('mine');
----
opened:1790
mine

FETCH 2 FROM mine;
----
part:text
nut
bolt

COMMIT;
----
COMMIT

CREATE FUNCTION fib(n int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN IF n < 2 THEN RETURN n; END IF; RETURN fib(n - 1) + fib(n - 2); END $$;
----
CREATE FUNCTION

SELECT sum(fib(id * 4)) FROM stock;
----
sum:int8
168

CREATE PROCEDURE batches(INOUT done int) LANGUAGE plpgsql AS $$
  DECLARE r record;
  BEGIN
  FOR r IN SELECT id FROM stock ORDER BY id LOOP
  INSERT INTO stock VALUES (r.id + 10); done := done + 1;
  IF r.id = 2 THEN ROLLBACK; ELSE COMMIT; END IF;
  END LOOP;
  END $$;
----
CREATE PROCEDURE

DO $$ DECLARE n int := 0; BEGIN CALL batches(n); RAISE 'after %', n; END $$;
----
ERROR P0001: after 3

SELECT id FROM stock ORDER BY id;
----
id:int4
1
2
3
11
13

BEGIN;
----
BEGIN

DO $$ BEGIN COMMIT; END $$;
----
ERROR 2D000: invalid transaction termination

ROLLBACK;
----
ROLLBACK

CREATE FUNCTION vandal() RETURNS int LANGUAGE plpgsql AS $$ BEGIN DROP TABLE stock; RETURN 1; END $$;
----
CREATE FUNCTION

SELECT vandal() FROM stock;
----
ERROR 55006: cannot DROP TABLE "stock" because it is being used by active queries in this session

-- A loop's later passes count without vectors, and must still notice overflow, zero and NULL.
DO $$ DECLARE n int := 1; BEGIN LOOP n := n * 3 + 1; END LOOP; END $$;
----
ERROR 22003: integer out of range

DO $$ DECLARE n bigint := 1; BEGIN LOOP n := n + n; END LOOP; END $$;
----
ERROR 22003: bigint out of range

DO $$ DECLARE n int := 1; BEGIN FOR i IN -2..2 LOOP n := 100 / i; END LOOP; END $$;
----
ERROR 22012: division by zero

DO $$ DECLARE n int := 0; k int; BEGIN FOREACH k IN ARRAY ARRAY[1, 2, NULL] LOOP n := n - k % 5; END LOOP; RAISE 'n is %', n; END $$;
----
ERROR P0001: n is <NULL>
