CREATE TABLE stock (item int PRIMARY KEY, count int NOT NULL CHECK (count >= 0), note text DEFAULT 'new') PARTITION BY RANGE (item);
----
CREATE TABLE

CREATE TABLE stock_low PARTITION OF stock FOR VALUES FROM (0) TO (100);
----
CREATE TABLE

CREATE TABLE stock_high PARTITION OF stock DEFAULT;
----
CREATE TABLE

INSERT INTO stock VALUES (1, 10, 'a'), (2, 5, 'b'), (3, 1, 'c'), (4, 4, 'd');
----
INSERT 0 4

-- The first clause that applies wins, and DO NOTHING is not counted.
MERGE INTO stock s USING (VALUES (1, 3), (2, -5), (3, 0), (7, 2), (8, -1), (NULL, -1)) d(item, change) ON s.item = d.item
WHEN MATCHED AND d.change = 0 THEN DO NOTHING
WHEN MATCHED AND s.count + d.change = 0 THEN DELETE
WHEN MATCHED THEN UPDATE SET count = s.count + d.change
WHEN NOT MATCHED AND d.change > 0 THEN INSERT (item, count) VALUES (d.item, d.change);
----
MERGE 3

SELECT * FROM stock ORDER BY item;
----
item:int4|count:int4|note:text
1|13|a
3|1|c
4|4|d
7|2|new

-- An update may move the row to another partition.
WITH moved AS (SELECT 4 AS item) MERGE INTO stock USING moved ON stock.item = moved.item WHEN MATCHED THEN UPDATE SET item = stock.item + 100, note = DEFAULT;
----
MERGE 1

SELECT tableoid::regclass, * FROM stock ORDER BY item;
----
tableoid:regclass|item:int4|count:int4|note:text
stock_low|1|13|a
stock_low|3|1|c
stock_low|7|2|new
stock_high|104|4|new

MERGE INTO stock s USING (VALUES (1), (1)) d(item) ON s.item = d.item WHEN MATCHED THEN UPDATE SET count = 0;
----
ERROR 21000: MERGE command cannot affect row a second time

-- Two source rows that both match nothing are both inserted.
MERGE INTO stock s USING (VALUES (9), (9)) d(item) ON s.item = d.item WHEN NOT MATCHED THEN INSERT VALUES (d.item, 1);
----
ERROR 23505: duplicate key value violates unique constraint "stock_low_pkey"

MERGE INTO stock s USING (VALUES (1)) d(item) ON s.item = d.item WHEN MATCHED THEN UPDATE SET count = -1;
----
ERROR 23514: new row for relation "stock_low" violates check constraint "stock_count_check"

MERGE INTO stock s USING (VALUES (1)) d(item) ON s.item = d.item WHEN MATCHED THEN DELETE WHEN MATCHED THEN DO NOTHING;
----
ERROR 42601: unreachable WHEN clause specified after unconditional WHEN clause

-- A source that is the target sees the rows as they were.
MERGE INTO stock s USING stock d ON s.item = d.item + 2 WHEN MATCHED THEN UPDATE SET count = d.count WHEN NOT MATCHED THEN INSERT VALUES (d.item + 2, d.count);
----
MERGE 4

SELECT * FROM stock ORDER BY item;
----
item:int4|count:int4|note:text
1|13|a
3|13|c
5|1|new
7|2|new
9|2|new
104|4|new
106|4|new
