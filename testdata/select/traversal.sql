CREATE TABLE edge (a int, b int);
----
CREATE TABLE

INSERT INTO edge VALUES (1, 2), (1, 3), (2, 4), (4, 1);
----
INSERT 0 4

WITH RECURSIVE walk(node) AS (SELECT 1 UNION ALL SELECT b FROM walk w JOIN edge ON a = w.node)
  SEARCH DEPTH FIRST BY node SET place CYCLE node SET looped USING trail
SELECT * FROM walk ORDER BY place;
----
node:int4|place:_record|looped:bool|trail:_record
1|{(1)}|f|{(1)}
2|{(1),(2)}|f|{(1),(2)}
4|{(1),(2),(4)}|f|{(1),(2),(4)}
1|{(1),(2),(4),(1)}|t|{(1),(2),(4),(1)}
3|{(1),(3)}|f|{(1),(3)}

WITH RECURSIVE walk AS (SELECT * FROM edge WHERE a = 2 UNION SELECT edge.* FROM edge, walk WHERE edge.a = walk.b)
  SEARCH BREADTH FIRST BY a, b SET place CYCLE a SET looped TO 'y' DEFAULT 'n' USING trail
SELECT a, b, place, looped FROM walk ORDER BY place;
----
a:int4|b:int4|place:record|looped:text
2|4|(0,2,4)|n
4|1|(1,4,1)|n
1|2|(2,1,2)|n
1|3|(2,1,3)|n
2|4|(3,2,4)|y

WITH RECURSIVE walk(node) AS (SELECT 1 UNION ALL SELECT node FROM walk) CYCLE other SET looped USING trail SELECT * FROM walk;
----
ERROR 42601: cycle column "other" not in WITH query column list
