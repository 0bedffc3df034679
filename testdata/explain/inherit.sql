SET max_parallel_workers_per_gather = 0;
----
SET

CREATE TABLE log (day int);
----
CREATE TABLE

CREATE TABLE log_early (CHECK (day < 10)) INHERITS (log);
----
CREATE TABLE

CREATE TABLE log_late (CHECK (day >= 10 AND day < 20)) INHERITS (log);
----
CREATE TABLE

-- A check that is not valid says nothing of the rows.
CREATE TABLE log_loose () INHERITS (log);
----
CREATE TABLE

INSERT INTO log_loose VALUES (15);
----
INSERT 0 1

ALTER TABLE log_loose ADD CHECK (day = 0) NOT VALID;
----
ALTER TABLE

SELECT * FROM log WHERE day = 15;
----
day:int4
15

-- ours
EXPLAIN (COSTS OFF) SELECT * FROM log WHERE day IN (15, 30);
----
QUERY PLAN:text
Append
  ->  Seq Scan on log
        Filter: (day IN (15, 30))
  ->  Seq Scan on log_late log
        Filter: (day IN (15, 30))
  ->  Seq Scan on log_loose log
        Filter: (day IN (15, 30))
