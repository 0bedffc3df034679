-- A routine changes the session while it runs. Workers and foreign scans go on meanwhile, and must not see that.
CREATE TABLE visits (n int, guest name, at timestamptz);
----
CREATE TABLE

INSERT INTO visits SELECT g, 'beside_guest', '2020-01-01 12:00+00' FROM generate_series(1, 100) g;
----
INSERT 0 100

CREATE FUNCTION in_tokyo(n int) RETURNS int LANGUAGE plpgsql STABLE SET timezone = 'Asia/Tokyo' SET search_path = pg_catalog SET app.tenant = 'other'
  AS 'BEGIN PERFORM pg_sleep(0.0002); RETURN n; END';
----
CREATE FUNCTION

SET app.tenant = 'ours';
----
SET

SELECT count(in_tokyo(n)) FROM visits WHERE extract(hour FROM at) = 12;
----
count:int8
100

SELECT count(in_tokyo(n)) FROM visits WHERE at::text LIKE '%+00';
----
count:int8
100

SELECT count(in_tokyo(n)) FROM visits WHERE current_setting('app.tenant') || n LIKE 'ours%';
----
count:int8
100

SELECT count(in_tokyo(n)) FROM visits WHERE to_regclass('visits' || left(guest, 0)) IS NOT NULL;
----
count:int8
100

SELECT count(in_tokyo(n)) FROM visits WHERE n < 50 OR (SELECT current_setting('app.tenant')) = 'ours';
----
count:int8
100

SELECT count(in_tokyo(n)), min(hour), max(hour) FROM (SELECT n, extract(hour FROM at) FROM visits ORDER BY 2, 1) s (n, hour);
----
count:int8|min:numeric|max:numeric
100|12|12

CREATE TABLE copies (n int);
----
CREATE TABLE

CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.0002); RETURN new; END';
----
CREATE FUNCTION

CREATE TRIGGER linger BEFORE INSERT ON copies FOR EACH ROW EXECUTE FUNCTION linger();
----
CREATE TRIGGER

INSERT INTO copies SELECT n FROM visits WHERE n * pg_trigger_depth() = 0;
----
INSERT 0 100

-- The loop's query keeps the values that its variables had at the start.
CREATE FUNCTION walk() RETURNS int LANGUAGE plpgsql AS $$
DECLARE wanted text := 'beside' || '_guest'; seen int := 0; r record;
BEGIN
  FOR r IN SELECT n FROM visits WHERE guest = wanted LOOP
    wanted := 'someone' || in_tokyo(r.n);
    seen := seen + 1;
  END LOOP;
  RETURN seen;
END$$;
----
CREATE FUNCTION

SELECT walk();
----
walk:int4
100

-- A plan that is run again sees the settings of that run.
PREPARE noon AS SELECT count(*) FROM visits WHERE extract(hour FROM at) = 12 AND now() + n * interval '1 us' > transaction_timestamp();
----
PREPARE

EXECUTE noon;
----
count:int8
100

SET timezone = 'Asia/Tokyo';
----
SET

EXECUTE noon;
----
count:int8
0

RESET timezone;
----
RESET

BEGIN;
----
BEGIN

DECLARE c CURSOR FOR SELECT n FROM visits WHERE extract(hour FROM at) = 12;
----
DECLARE CURSOR

MOVE 1 IN c;
----
MOVE 1

SELECT count(in_tokyo(g)) FROM generate_series(1, 10) g;
----
count:int8
10

MOVE ALL IN c;
----
MOVE 99

COMMIT;
----
COMMIT

-- No worker may call a routine, however deep the subquery that has it.
SELECT count(*) FROM visits WHERE (SELECT (SELECT in_tokyo(g)) FROM generate_series(n, n) g) > 0;
----
count:int8
100

SELECT count(*) FROM visits, LATERAL (SELECT (SELECT in_tokyo(g)) FROM generate_series(n, n) g OFFSET 0) s (x) WHERE x > 0;
----
count:int8
100

-- What a statement sets for good, the rest of it sees.
SELECT set_config('app.tenant', 'beside_guest', true), (SELECT count(*) FROM visits WHERE guest = current_setting('app.tenant'));
----
set_config:text|count:int8
beside_guest|100

CREATE FUNCTION log_in(who text) RETURNS text LANGUAGE plpgsql AS $$BEGIN RETURN set_config('app.tenant', who, true); END$$;
----
CREATE FUNCTION

SELECT log_in('theirs'), (SELECT count(*) FROM visits WHERE current_setting('app.tenant') || n LIKE 'theirs%');
----
log_in:text|count:int8
theirs|100

WITH login AS (SELECT log_in('beside_guest'))
SELECT (SELECT count(*) FROM visits WHERE guest::text = current_setting('app.tenant')) FROM login;
----
count:int8
100

SELECT log_in('seven_7'), (SELECT min(n) FROM visits WHERE n = length(current_setting('app.tenant')));
----
log_in:text|min:int4
seven_7|7

SELECT set_config('app.tenant', g::text, true), current_setting('app.tenant') FROM generate_series(1, 3) g;
----
set_config:text|current_setting:text
1|1
2|2
3|3

CREATE FUNCTION make_table(name text) RETURNS text LANGUAGE plpgsql AS $$BEGIN EXECUTE format('CREATE TABLE %I ()', name); RETURN name; END$$;
----
CREATE FUNCTION

-- So does the side of a join that the leader reads for the workers.
SELECT count(made) FROM visits JOIN (SELECT g, to_regclass(make_table('made_' || g)) FROM generate_series(1, 2) g) s (g, made) ON g = n;
----
count:int8
2

SELECT current_setting('app.tenant') FROM generate_series(1, 3) g WHERE set_config('app.tenant', g::text, true) <> '';
----
current_setting:text
1
2
3

SELECT g, current_setting('app.tenant') FROM generate_series(1, 3) g, log_in('user_' || g);
----
g:int4|current_setting:text
1|user_1
2|user_2
3|user_3

SELECT log_in(repeat('x', g)), (SELECT count(*) FROM visits WHERE n <= length(current_setting('app.tenant')) + g) FROM generate_series(1, 3) g;
----
log_in:text|count:int8
x|2
xx|4
xxx|6

SELECT set_config('timezone', zone, true), at::text FROM visits, (VALUES ('Asia/Tokyo'), ('UTC')) z (zone) WHERE n = 1;
----
set_config:text|at:text
Asia/Tokyo|2020-01-01 21:00:00+09
UTC|2020-01-01 12:00:00+00

SELECT (SELECT log_in('user_' || g)), current_setting('app.tenant') FROM generate_series(1, 3) g;
----
log_in:text|current_setting:text
user_1|user_1
user_2|user_2
user_3|user_3

SELECT current_setting('app.tenant') FROM (SELECT log_in('user_' || g) FROM generate_series(1, 3) g) s;
----
current_setting:text
user_1
user_2
user_3

CREATE FUNCTION log_in_row() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN PERFORM log_in('user_' || new.n); RETURN new; END$$;
----
CREATE FUNCTION

CREATE TRIGGER log_in_row BEFORE INSERT ON copies FOR EACH ROW EXECUTE FUNCTION log_in_row();
----
CREATE TRIGGER

INSERT INTO copies SELECT generate_series(1, 3) RETURNING n, current_setting('app.tenant');
----
n:int4|current_setting:text
1|user_1
2|user_2
3|user_3

CREATE TABLE tallies (n int PRIMARY KEY, who text, visits bigint);
----
CREATE TABLE

BEGIN;
----
BEGIN

INSERT INTO tallies SELECT generate_series(11, 30);
----
INSERT 0 20

-- An upsert on a shard starts that shard's scans ahead of it, but not one that depends on what is yet to be set.
INSERT INTO tallies SELECT g, NULL, 0 FROM generate_series(1, 20) g
UNION ALL SELECT 0, log_in('beside_guest'), (SELECT count(*) FROM visits WHERE n <= length(current_setting('app.tenant')))
ON CONFLICT (n) DO UPDATE SET visits = excluded.visits;
----
INSERT 0 21

SELECT who, visits FROM tallies WHERE n = 0;
----
who:text|visits:int8
beside_guest|12

COMMIT;
----
COMMIT
