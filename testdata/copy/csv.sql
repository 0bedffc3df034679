CREATE TABLE t (a int, b text) PARTITION BY RANGE (a);
----
CREATE TABLE

CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (0) TO (3);
----
CREATE TABLE

CREATE TABLE t2 PARTITION OF t FOR VALUES FROM (3) TO (10);
----
CREATE TABLE

-- Quotes tell the empty string from NULL, and may span lines or start mid-field. Rows are routed.
COPY t FROM STDIN CSV HEADER;
anything at all
1,
2,""
3,"say ""hi"",
then go"
"4", a"b,"c\N
\.
----
COPY 4

SELECT * FROM t;
----
a:int4|b:text
1|NULL
2|""
3|"say \"hi\",\nthen go"
4| ab,c\N

COPY t1 TO STDOUT (FORMAT csv, HEADER, FORCE_QUOTE *);
----
a,b
"1",
"2",""
COPY 2

COPY t2 TO STDOUT (FORMAT csv, ESCAPE '\');
----
"3,\"say \\\"hi\\\",\nthen go\""
4," ab,c\\N"
COPY 2

COPY t TO STDOUT;
----
ERROR 42809: cannot copy from partitioned table "t"

COPY t FROM STDIN (FORMAT csv, FORCE_NULL (b), FORCE_NOT_NULL (b));
5,
6,""
\.
----
COPY 2

SELECT * FROM t WHERE a > 4;
----
a:int4|b:text
5|""
6|NULL

COPY t FROM STDIN CSV;
7,fits
10,does not
\.
----
ERROR 23514: no partition of relation "t" found for row

COPY t1 FROM STDIN CSV;
7,x
\.
----
ERROR 23514: new row for relation "t1" violates partition constraint

COPY t FROM STDIN CSV;
7,"open
\.
----
ERROR 22P04: unterminated CSV quoted field

SELECT count(*) FROM t;
----
count:int8
6

-- Alone on a line, this value would end the data.
COPY (SELECT '\.') TO STDOUT CSV;
----
"\."
COPY 1
