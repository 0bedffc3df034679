-- Joins on ranges. Some ranges overlap, one holds many others, some are empty, and some lack a bound.
CREATE TABLE span (id int PRIMARY KEY, low int, high bigint, name text);
----
CREATE TABLE

CREATE TABLE point (id int PRIMARY KEY, x int, amount numeric, name text);
----
CREATE TABLE

INSERT INTO span SELECT n, nullif(n * 37 % 500, 74), nullif(n * 37 % 500 + n % 9 - 1 + 200 * (n = 30)::int, 113), 'n' || n * 7 % 90 FROM generate_series(1, 90) n;
----
INSERT 0 90

INSERT INTO point SELECT n, nullif(n * 11 % 520, 22), n * 11 % 520 / 1.0, 'n' || n % 95 FROM generate_series(1, 300) n;
----
INSERT 0 300

SELECT count(*), sum(p.id * s.id) FROM point p JOIN span s ON x BETWEEN low AND high;
----
count:int8|sum:int8
320|1916110

SELECT count(*), sum(p.id * s.id) FROM point p JOIN span s ON high > x AND low < x AND p.id % 2 = s.id % 3 - 0 * x;
----
count:int8|sum:int8
93|524037

SELECT count(*), count(s.id), count(p.id) FROM point p FULL JOIN span s ON true AND p.id = s.id AND x >= low AND x <= high;
----
count:int8|count:int8|count:int8
390|90|300

SELECT count(*), count(s.id) FROM point p LEFT JOIN span s ON x >= low AND x < high;
----
count:int8|count:int8
418|277

SELECT count(*), count(p.id) FROM span s LEFT JOIN point p ON x >= low AND x < high;
----
count:int8|count:int8
303|277

SELECT count(*) FROM span s WHERE EXISTS (SELECT FROM point WHERE x > low AND x <= high);
----
count:int8
63

SELECT count(*) FROM point WHERE NOT EXISTS (SELECT FROM span WHERE x > low AND x <= high);
----
count:int8
140

-- Ranges that overlap, points within a range of the larger side, and other types.
SELECT count(*), sum(a.id * b.id) FROM span a JOIN span b ON a.low <= b.high AND b.low <= a.high AND a.id < b.id;
----
count:int8|sum:int8
111|197553

SELECT count(*), sum(p.id * s.id) FROM point p JOIN span s ON low BETWEEN x - 3 AND x + 3;
----
count:int8|sum:int8
360|2492226

SELECT count(*), sum(p.id * s.id) FROM point p JOIN span s ON amount >= low * 1.00 AND amount <= high + 0.5;
----
count:int8|sum:int8
321|1916138

SELECT count(*), sum(p.id * s.id) FROM point p JOIN span s ON p.name >= s.name AND p.name < s.name || '5';
----
count:int8|sum:int8
425|2638630

-- A bound that fails for some row does so only if a pair gets that far.
SELECT count(*) FROM point p JOIN span s ON x >= low + 1000 AND x <= 100 / (s.id - 7 + 0 * x);
----
count:int8
0

SELECT count(*) FROM point p JOIN span s ON x >= low AND x <= 1000 / (s.id - 1);
----
ERROR 22012: division by zero

SELECT count(*) FROM point p JOIN span s ON low <= 1000 / (p.id - 1) AND high >= x;
----
ERROR 22012: division by zero
