CREATE TABLE t (a int NOT NULL, b text, c numeric(4, 1) DEFAULT 7);
----
CREATE TABLE

-- Only a bare \N is NULL; escapes are undone, and the column's modifier applies.
COPY t FROM STDIN;
1	\N	1.25
2	\\N	\N
3	a\tb\nc\x41\101\q	0
4		-1
\.
----
COPY 4

SELECT * FROM t;
----
a:int4|b:text|c:numeric
1|NULL|1.3
2|\N|NULL
3|"a\tb\ncAAq"|0.0
4|""|-1.0

COPY t TO STDOUT;
----
1	\N	1.3
2	\\N	\N
3	a\tb\ncAAq	0.0
4		-1.0
COPY 4

-- Columns left out get their defaults.
COPY t (b, a) FROM STDIN (DELIMITER '|', NULL 'none', HEADER MATCH);
b|a
none|5
x\|y|6
\.
----
COPY 2

COPY (SELECT * FROM t WHERE a > 4 ORDER BY a) TO STDOUT (DELIMITER '|', HEADER);
----
a|b|c
5|\N|7.0
6|x\|y|7.0
COPY 2

-- A bad line undoes the lines before it.
COPY t (a) FROM STDIN;
7
x
\.
----
ERROR 22P02: invalid input syntax for type integer: "x"

COPY t (a) FROM STDIN;
7	8
\.
----
ERROR 22P04: extra data after last expected column

COPY t FROM STDIN;
7	b
\.
----
ERROR 22P04: missing data for column "c"

COPY t (a) FROM STDIN;
\N
\.
----
ERROR 23502: null value in column "a" of relation "t" violates not-null constraint

COPY t (a, c) FROM STDIN;
7	1000
\.
----
ERROR 22003: numeric field overflow

SELECT count(*) FROM t;
----
count:int8
6

COPY t FROM STDIN;
\.
----
COPY 0

COPY t (a, a) TO STDOUT;
----
ERROR 42701: column "a" specified more than once

COPY t (z) TO STDOUT;
----
ERROR 42703: column "z" of relation "t" does not exist

COPY missing TO STDOUT;
----
ERROR 42P01: relation "missing" does not exist

COPY t TO STDOUT (FORMAT xml);
----
ERROR 22023: COPY format "xml" not recognized

COPY t (a, b) TO STDOUT (FORMAT binary, NULL '');
----
ERROR 42601: cannot specify NULL in BINARY mode
