CREATE TABLE t (k int); INSERT INTO t SELECT generate_series(1, 7);
----
CREATE TABLE
INSERT 0 7

DECLARE c CURSOR FOR SELECT 1;
----
ERROR 25P01: DECLARE CURSOR can only be used in transaction blocks

BEGIN; DECLARE c NO SCROLL CURSOR FOR SELECT k FROM t ORDER BY k; DECLARE held CURSOR WITH HOLD FOR SELECT k FROM t ORDER BY k;
----
BEGIN
DECLARE CURSOR
DECLARE CURSOR

-- A cursor reads the table as it was when declared.
DELETE FROM t WHERE k < 4;
----
DELETE 3

FETCH 2 c;
----
k:int4
1
2

MOVE 2 c;
----
MOVE 2

FETCH c;
----
k:int4
5

FETCH held;
----
k:int4
1

SAVEPOINT a; DECLARE brief CURSOR FOR SELECT 1;
----
SAVEPOINT
DECLARE CURSOR

TRUNCATE t;
----
ERROR 55006: cannot TRUNCATE "t" because it is being used by active queries in this session

ROLLBACK TO a;
----
ROLLBACK

FETCH brief;
----
ERROR 34000: cursor "brief" does not exist

ROLLBACK TO a;
----
ROLLBACK

FETCH ALL c;
----
k:int4
6
7

FETCH c;
----
k:int4

COMMIT;
----
COMMIT

FETCH c;
----
ERROR 34000: cursor "c" does not exist

DROP TABLE t;
----
DROP TABLE

FETCH 2 held;
----
k:int4
2
3

CLOSE held;
----
CLOSE CURSOR

CLOSE held;
----
ERROR 34000: cursor "held" does not exist

-- A locking cursor skips the rows that its own transaction has changed since, and locks only those that it has fetched.
CREATE TABLE chore (id int PRIMARY KEY, state text);
----
CREATE TABLE

INSERT INTO chore SELECT n, 'new' FROM generate_series(1, 6) n;
----
INSERT 0 6

BEGIN;
----
BEGIN

UPDATE chore SET state = 'before' WHERE id = 4;
----
UPDATE 1

DECLARE chores CURSOR FOR SELECT id, state FROM chore ORDER BY id FOR UPDATE;
----
DECLARE CURSOR

FETCH chores;
----
id:int4|state:text
1|new

-- session: other
UPDATE chore SET state = 'theirs' WHERE id = 5;
----
UPDATE 1

UPDATE chore SET state = 'after' WHERE id = 2;
----
UPDATE 1

DELETE FROM chore WHERE id = 3;
----
DELETE 1

INSERT INTO chore VALUES (7, 'after');
----
INSERT 0 1

FETCH ALL FROM chores;
----
id:int4|state:text
4|before
5|theirs
6|new

DECLARE unfetched CURSOR FOR SELECT state FROM chore WHERE id = 6 FOR SHARE;
----
DECLARE CURSOR

SAVEPOINT inside;
----
SAVEPOINT

UPDATE chore SET state = 'after';
----
UPDATE 6

FETCH ALL FROM unfetched;
----
state:text

ROLLBACK;
----
ROLLBACK

-- So does one whose lock is in a subquery, or whose select list reads another table.
BEGIN;
----
BEGIN

DECLARE nested CURSOR FOR SELECT * FROM (SELECT id, state FROM chore WHERE id < 6 ORDER BY id FOR UPDATE) locked;
----
DECLARE CURSOR

DECLARE counted CURSOR FOR SELECT id, (SELECT count(*) FROM chore) FROM chore WHERE id < 6 ORDER BY id FOR UPDATE;
----
DECLARE CURSOR

FETCH nested;
----
id:int4|state:text
1|new

UPDATE chore SET state = 'after' WHERE id = 3;
----
UPDATE 1

DELETE FROM chore WHERE id = 4;
----
DELETE 1

FETCH ALL FROM nested;
----
id:int4|state:text
2|new
5|theirs

FETCH ALL FROM counted;
----
id:int4|count:int8
1|6
2|6
5|6

ROLLBACK;
----
ROLLBACK

-- A routine's loop leaves unlocked the rows that it has not come near.
INSERT INTO chore SELECT n, 'new' FROM generate_series(7, 100) n;
----
INSERT 0 94

CREATE FUNCTION claim() RETURNS int LANGUAGE plpgsql AS $$
DECLARE r record;
BEGIN
  FOR r IN SELECT id FROM chore ORDER BY id FOR UPDATE SKIP LOCKED LOOP
    UPDATE chore SET state = 'claimed' WHERE id = r.id;
    RETURN r.id;
  END LOOP;
  RETURN NULL;
END $$;
----
CREATE FUNCTION

BEGIN;
----
BEGIN

SELECT claim();
----
claim:int4
1

-- session: other
SELECT claim() BETWEEN 2 AND 11;
----
?column?:bool
t

ROLLBACK;
----
ROLLBACK

-- FOR KEY SHARE passes an update that leaves the keys alone, and so yields the snapshot's row. It follows one that does not.
CREATE TABLE badge (id int PRIMARY KEY, code text UNIQUE, holder text);
----
CREATE TABLE

INSERT INTO badge VALUES (1, 'a', 'old'), (2, 'b', 'old'), (3, 'c', 'old'), (4, 'd', 'old');
----
INSERT 0 4

BEGIN; DECLARE shared CURSOR FOR SELECT id, holder FROM badge WHERE holder <> 'left' ORDER BY id FOR KEY SHARE; FETCH 1 FROM shared;
----
BEGIN
DECLARE CURSOR
id:int4|holder:text
1|old

-- session: other
UPDATE badge SET holder = 'new' WHERE id = 2; UPDATE badge SET holder = 'new', code = 'z' WHERE id = 3; UPDATE badge SET holder = 'left' WHERE id = 4;
----
UPDATE 1
UPDATE 1
UPDATE 1

FETCH ALL FROM shared;
----
id:int4|holder:text
2|old
3|new
4|old

ROLLBACK;
----
ROLLBACK
