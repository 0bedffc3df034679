CREATE TABLE t (i int2, n numeric(4, 2), v varchar(3), c char(3), x text, b bool, d date, ts timestamp(0));
----
CREATE TABLE

-- Assignment rounds, pads, drops spare blanks, and turns anything into text.
INSERT INTO t VALUES (1.5, 1.005, 'abc   ', 'a', 42, 'on', timestamp '2024-02-29 23:59', '2024-02-29 23:59:59.5');
----
INSERT 0 1

-- Each row of VALUES is coerced to the column, not to the other rows.
INSERT INTO t (x) VALUES (1), (true), ('a'), (DEFAULT);
----
INSERT 0 4

-- A literal in a SELECT list is still open to the column's type.
INSERT INTO t (i, d) SELECT '3', '2024-01-01';
----
INSERT 0 1

SELECT * FROM t;
----
i:int2|n:numeric|v:varchar|c:bpchar|x:text|b:bool|d:date|ts:timestamp
2|1.01|abc|"a  "|42|t|2024-02-29|2024-03-01 00:00:00
NULL|NULL|NULL|NULL|1|NULL|NULL|NULL
NULL|NULL|NULL|NULL|true|NULL|NULL|NULL
NULL|NULL|NULL|NULL|a|NULL|NULL|NULL
NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
3|NULL|NULL|NULL|NULL|NULL|2024-01-01|NULL

INSERT INTO t (i) VALUES (32768);
----
ERROR 22003: smallint out of range

INSERT INTO t (i) VALUES ('32768');
----
ERROR 22003: value "32768" is out of range for type smallint

INSERT INTO t (n) VALUES (99.995);
----
ERROR 22003: numeric field overflow

-- A cast cuts what assignment refuses, counting characters.
INSERT INTO t (v) VALUES ('abcd');
----
ERROR 22001: value too long for type character varying(3)

INSERT INTO t (c) VALUES (1234);
----
ERROR 22001: value too long for type character(3)

SELECT 'éèêë'::varchar(3), 'abcd'::char, 1234::char(3);
----
varchar:varchar|bpchar:bpchar|bpchar:bpchar
éèê|a|123

INSERT INTO t (i) VALUES ('1'::text);
----
ERROR 42804: column "i" is of type smallint but expression is of type text

INSERT INTO t (b) VALUES (1);
----
ERROR 42804: column "b" is of type boolean but expression is of type integer

INSERT INTO t (d) VALUES ('2023-02-29');
----
ERROR 22008: date/time field value out of range: "2023-02-29"

INSERT INTO t (i) VALUES (1, 2);
----
ERROR 42601: INSERT has more expressions than target columns

INSERT INTO t (i, n) VALUES (1);
----
ERROR 42601: INSERT has more target columns than expressions

INSERT INTO t (i, i) VALUES (1, 2);
----
ERROR 42701: column "i" specified more than once

INSERT INTO t (z) VALUES (1);
----
ERROR 42703: column "z" of relation "t" does not exist
