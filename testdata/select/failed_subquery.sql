CREATE TABLE split (k int) PARTITION BY HASH (k);
----
CREATE TABLE

CREATE TABLE split0 PARTITION OF split FOR VALUES WITH (MODULUS 2, REMAINDER 0);
----
CREATE TABLE

CREATE TABLE split1 PARTITION OF split FOR VALUES WITH (MODULUS 2, REMAINDER 1);
----
CREATE TABLE

INSERT INTO split SELECT generate_series(0, 9);
----
INSERT 0 10

-- Pruning tries these subqueries first. The filter must not take what they had got through for all of their rows.
SELECT * FROM split WHERE k = (SELECT count(*)::int FROM split a WHERE (a.k IN (SELECT 1 / (k - 5) FROM split)) IS TRUE);
----
ERROR 22012: division by zero

SELECT * FROM split WHERE k = (SELECT count(*)::int FROM split a WHERE (a.k + 9 < ANY (SELECT 1 / (k - 5) FROM split)) IS TRUE);
----
ERROR 22012: division by zero

WITH c AS MATERIALIZED (SELECT 1 / (k - 5) FROM split) SELECT * FROM split WHERE k = (SELECT count(*)::int FROM c);
----
ERROR 22012: division by zero
