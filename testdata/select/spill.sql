-- Each of these holds far more than work_mem, so it goes through temporary files.
SET work_mem = '64kB';
----
SET

CREATE TABLE big AS
SELECT g AS id, g * 7919 % 5003 AS k, CASE WHEN g % 13 > 0 THEN 'key ' || g % 4001 END AS s, (g % 977 * 1e25)::numeric AS wide
FROM generate_series(1, 12000) g;
----
SELECT 12000

SELECT md5(string_agg(concat(id, s, wide), ',')) FROM (SELECT * FROM big ORDER BY s DESC, wide, id OFFSET 0) sorted;
----
md5:text
95ff200b9a006e529fbcecc9bd868d05

-- A bounded sort whose bound is itself too large.
SELECT id FROM big ORDER BY s, id DESC OFFSET 9000 LIMIT 3;
----
id:int4
7924
3923
11926

SELECT count(*), sum(n * n), sum(total), max(longest) FROM (SELECT s, k % 2, count(*) AS n, sum(wide) AS total, max(id) AS longest FROM big GROUP BY 1, 2) g;
----
count:int8|sum:numeric|sum:numeric|max:int4
4120|456916|57595380000000000000000000000000|12000

SELECT count(*), sum(length(list)), sum(n) FROM (SELECT k, string_agg(s, '' ORDER BY id) AS list, count(DISTINCT wide) AS n FROM big GROUP BY k) g;
----
count:int8|sum:int8|sum:numeric
5003|85544|12000

SELECT count(*), sum(a.id - b.k) FROM big a JOIN big b ON a.s = b.s AND a.id <> b.id;
----
count:int8|sum:int8
20302|71020332

SELECT count(*), count(a.id), count(b.id), count(b.wide) FROM big a FULL JOIN big b ON a.k = b.id - 9000 AND a.s > b.s;
----
count:int8|count:int8|count:int8|count:int8
21721|12000|13291|13291

SELECT count(*), sum(id) FROM big a WHERE NOT EXISTS (SELECT FROM big b WHERE b.s = a.s AND b.id > a.id);
----
count:int8|sum:int8
4924|44321230

-- Rows that all have one key cannot be dealt apart.
SELECT count(*), max(b.s) FROM big a JOIN big b ON a.id = b.id / 20000 + 1;
----
count:int8|max:text
12000|key 999

SET work_mem = '64kB'; SET temp_file_limit = '100kB'; SELECT count(*) FROM (SELECT md5(g::text) FROM generate_series(1, 20000) g ORDER BY 1 OFFSET 1) sorted;
----
SET
SET
ERROR 53400: temporary file size exceeds temp_file_limit (100kB)
