CREATE TABLE score (g int, n int, t text);
----
CREATE TABLE

INSERT INTO score VALUES (1, 1, 'a'), (1, 1, 'b'), (1, 3, NULL), (1, NULL, 'c'), (2, 2, 'a');
----
INSERT 0 5

SELECT g, rank(g + 1) WITHIN GROUP (ORDER BY n), dense_rank(3) WITHIN GROUP (ORDER BY n), percent_rank(1, 'b') WITHIN GROUP (ORDER BY n DESC, t),
  cume_dist(NULL) WITHIN GROUP (ORDER BY t NULLS FIRST) FILTER (WHERE n > 0), percentile_disc(g / 2.0) WITHIN GROUP (ORDER BY n) FROM score GROUP BY g ORDER BY g;
----
g:int4|rank:int8|dense_rank:int8|percent_rank:float8|cume_dist:float8|percentile_disc:int4
1|3|2|0.75|0.5|1
2|2|2|1|0.5|2

SELECT rank(1) WITHIN GROUP (ORDER BY n), percent_rank(1) WITHIN GROUP (ORDER BY n) FROM score WHERE false;
----
rank:int8|percent_rank:float8
1|0

SELECT count(*) FROM score WINDOW unused AS (ORDER BY nothing);
----
ERROR 42703: column "nothing" does not exist

-- Two names for one column are two keys.
SELECT g AS one, g AS other FROM score GROUP BY one, ROLLUP (other) ORDER BY one, other;
----
one:int4|other:int4
1|1
1|NULL
2|2
2|NULL

SELECT percentile_disc(ARRAY[0, 1]) WITHIN GROUP (ORDER BY t), percentile_cont(ARRAY[0.5, NULL]) WITHIN GROUP (ORDER BY n) FROM score;
----
percentile_disc:_text|percentile_cont:_float8
{a,c}|{1.5,NULL}
