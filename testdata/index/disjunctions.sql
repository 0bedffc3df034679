CREATE TABLE t (id int PRIMARY KEY, a int, b text, c int);
----
CREATE TABLE

INSERT INTO t SELECT g, nullif(g % 50, 7), 'b' || g % 31, g % 3 FROM generate_series(1, 300) g;
----
INSERT 0 300

CREATE INDEX ON t (a DESC, id);
----
CREATE INDEX

CREATE INDEX ON t (b);
----
CREATE INDEX

CREATE TABLE game (home int, away int);
----
CREATE TABLE

INSERT INTO game VALUES (1, 2), (3, 3), (NULL, 4), (NULL, NULL), (400, 500), (2, 1);
----
INSERT 0 6

SET enable_seqscan = off;
----
SET

-- Spans that overlap, touch, repeat or are empty give each row once.
SELECT id FROM t WHERE id < 3 OR id BETWEEN 2 AND 5 OR id = 5 OR id = 6 OR id > 298 OR id >= 300 OR id BETWEEN 9 AND 8 OR id = NULL ORDER BY id DESC;
----
id:int4
300
299
6
5
4
3
2
1

SELECT a, id FROM t WHERE a = 1 AND id > 200 OR a IS NULL AND id < 60 OR a > 48 AND id % 100 = 99 ORDER BY a DESC, id;
----
a:int4|id:int4
NULL|7
NULL|57
49|99
49|199
49|299
1|201
1|251

SELECT a, id FROM t WHERE (a, id) < (1, 100) ORDER BY a, id DESC LIMIT 5;
----
a:int4|id:int4
0|300
0|250
0|200
0|150
0|100

SELECT id FROM t WHERE a = 3 AND (id < 60 OR id > 250) ORDER BY id;
----
id:int4
3
53
253

-- Branches on different indexes.
SELECT id FROM t WHERE id < 4 OR a = 1 AND c = 0 OR b = 'b1' AND id < 100 OR id = 1;
----
id:int4
1
2
3
32
51
63
94
201

UPDATE t SET c = c + 10 WHERE id = 1 OR b = 'b1' AND id < 70 RETURNING id, c;
----
id:int4|c:int4
1|11
32|12
63|10

-- Joins on ranges and on ORs, by an index and then by hashing.
SELECT home, id FROM game JOIN t ON id BETWEEN home AND home + 1;
----
home:int4|id:int4
1|1
1|2
3|3
3|4
2|2
2|3

SELECT home, away, id FROM game LEFT JOIN t ON id IN (home, away);
----
home:int4|away:int4|id:int4
1|2|2
1|2|1
3|3|3
NULL|4|4
NULL|NULL|NULL
400|500|NULL
2|1|2
2|1|1

SET enable_nestloop = off;
----
SET

SELECT home, away, id FROM game LEFT JOIN t ON id = home OR id = away AND c > 0;
----
home:int4|away:int4|id:int4
1|2|2
1|2|1
3|3|3
NULL|4|4
NULL|NULL|NULL
400|500|NULL
2|1|2
2|1|1

SELECT home, away, id FROM game FULL JOIN (SELECT * FROM t WHERE id < 6) t ON id = home AND (id = away OR c = away);
----
home:int4|away:int4|id:int4
1|2|NULL
3|3|3
NULL|4|NULL
NULL|NULL|NULL
400|500|NULL
2|1|NULL
NULL|NULL|2
NULL|NULL|5
NULL|NULL|4
NULL|NULL|1

SELECT home, away, id FROM game RIGHT JOIN (SELECT * FROM t WHERE id < 6) t ON id = home OR c = away;
----
home:int4|away:int4|id:int4
1|2|2
2|1|2
3|3|3
2|1|4
1|2|5
1|2|1

SELECT home, away FROM game JOIN game g (h, w) ON home IS NOT DISTINCT FROM h AND (away = w OR w IS NULL);
----
home:int4|away:int4
1|2
3|3
NULL|4
NULL|4
NULL|NULL
400|500
2|1
