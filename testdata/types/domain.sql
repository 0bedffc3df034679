CREATE DOMAIN qty AS int NOT NULL DEFAULT 1 CHECK (VALUE > 0);
----
CREATE DOMAIN

CREATE DOMAIN few AS qty CONSTRAINT under_ten CHECK (CASE VALUE WHEN 0 THEN false ELSE VALUE < 10 END);
----
CREATE DOMAIN

CREATE DOMAIN code AS varchar(3) CHECK (VALUE ~ '^[a-z]');
----
CREATE DOMAIN

CREATE DOMAIN pair AS int[] CHECK (cardinality(VALUE) = 2);
----
CREATE DOMAIN

CREATE TABLE lines (q qty, f few, c code, p pair, many few[]);
----
CREATE TABLE

INSERT INTO lines (c, p[1], p[2], many) VALUES ('abc', 4, 5, '{1,2}');
----
INSERT 0 1

SELECT q, f, c, p, many::int[], q - 5, coalesce(q, -1), f = ANY (many) FROM lines;
----
q:int4|f:int4|c:varchar|p:_int4|many:_int4|?column?:int4|coalesce:int4|?column?:bool
1|1|abc|{4,5}|{1,2}|-4|1|t

INSERT INTO lines (q) VALUES (NULL);
----
ERROR 23502: domain qty does not allow null values

INSERT INTO lines (f) VALUES (0);
----
ERROR 23514: value for domain few violates check constraint "qty_check"

INSERT INTO lines (f) VALUES (10);
----
ERROR 23514: value for domain few violates check constraint "under_ten"

INSERT INTO lines (c) VALUES ('abcd');
----
ERROR 22001: value too long for type character varying(3)

INSERT INTO lines (many) VALUES ('{1,20}');
----
ERROR 23514: value for domain few violates check constraint "under_ten"

UPDATE lines SET p[3] = 1;
----
ERROR 23514: value for domain pair violates check constraint "pair_check"

UPDATE lines SET many[1] = 30;
----
ERROR 23514: value for domain few violates check constraint "under_ten"

SELECT 'abcd'::code, ARRAY[1, 2]::pair, qty(3);
----
code:varchar|array:_int4|qty:int4
abc|{1,2}|3

SELECT '{0}'::text::qty[];
----
ERROR 23514: value for domain qty violates check constraint "qty_check"

ALTER DOMAIN code ADD CONSTRAINT short CHECK (length(VALUE) < 3);
----
ERROR 23514: column "c" of table "lines" contains values that violate the new constraint

ALTER DOMAIN code ADD CONSTRAINT short CHECK (length(VALUE) < 3) NOT VALID;
----
ALTER DOMAIN

SELECT 'xyz'::code;
----
ERROR 23514: value for domain code violates check constraint "short"

ALTER DOMAIN code DROP CONSTRAINT short;
----
ALTER DOMAIN

ALTER DOMAIN code SET DEFAULT 'new';
----
ALTER DOMAIN

ALTER DOMAIN few ADD CHECK (VALUE > 5);
----
ERROR 0A000: cannot alter type "few" because column "lines.many" uses it

INSERT INTO lines DEFAULT VALUES RETURNING c;
----
c:varchar
new

ALTER DOMAIN pair SET NOT NULL;
----
ERROR 23502: column "p" of table "lines" contains null values

ALTER TABLE lines ADD COLUMN extra qty;
----
ALTER TABLE

ALTER DOMAIN qty DROP DEFAULT;
----
ALTER DOMAIN

ALTER TABLE lines ADD COLUMN more qty;
----
ERROR 23502: domain qty does not allow null values

SELECT extra FROM lines;
----
extra:int4
1
1

DROP DOMAIN qty;
----
ERROR 2BP01: cannot drop type qty because other objects depend on it

DROP DOMAIN qty CASCADE;
----
NOTICE 00000: drop cascades to 5 other objects
DROP DOMAIN

SELECT * FROM lines ORDER BY c;
----
c:varchar|p:_int4
abc|{4,5}
new|NULL
