-- Each condition is answered through its index, from rows that were there before it, came in bulk, came one by one, or were updated.
CREATE EXTENSION pg_trgm; CREATE EXTENSION btree_gin; CREATE EXTENSION btree_gist; CREATE EXTENSION hstore; CREATE EXTENSION ltree;
----
CREATE EXTENSION
CREATE EXTENSION
CREATE EXTENSION
CREATE EXTENSION
CREATE EXTENSION

CREATE TABLE t (id int, a int[], j jsonb, s text, v tsvector, r int4range, nr numrange, n inet, h hstore, l ltree);
----
CREATE TABLE

CREATE FUNCTION fill(first int, last int) RETURNS void LANGUAGE sql AS $$ INSERT INTO t SELECT g, CASE WHEN g % 50 = 0 THEN '{}' WHEN g % 51 = 0 THEN NULL ELSE ARRAY[g % 7, g % 11, nullif(g % 13, 0)] END, CASE WHEN g % 40 = 0 THEN to_jsonb('k' || g % 3) WHEN g % 41 = 0 THEN jsonb_build_array('k1', g % 5, '[]'::jsonb) ELSE jsonb_build_object('k' || g % 3, g % 5, 'deep', jsonb_build_object('list', jsonb_build_array(g % 4 * 1.0, 'x' || g % 6))) END, CASE WHEN g % 60 = 0 THEN '' ELSE 'Word' || g % 17 || ' ' || md5(g::text) END, to_tsvector('simple', 'w' || g % 9 || ' x' || g % 10 || ' y' || g), CASE WHEN g % 70 = 0 THEN int4range(g, NULL) WHEN g % 71 = 0 THEN int4range(NULL, g) ELSE int4range(g - 300, g - 300 + g % 9 * (g % 4) * (g % 5)) END, numrange(g / 7.0 - 20, g / 5.0), ('10.' || g % 3 || '.' || g % 200 || '.0/' || 16 + g % 9)::inet, hstore('k' || g % 4, nullif(g % 5, 0)::text), ('top.n' || g % 3 || '.n' || g % 12)::ltree FROM generate_series(first, last) g $$;
----
CREATE FUNCTION

SELECT fill(1, 300);
----
fill:void
NULL

CREATE INDEX ON t USING gin (a); CREATE INDEX ON t USING gin (j); CREATE INDEX ON t USING gin ((j -> 'deep') jsonb_path_ops); CREATE INDEX ON t USING gin (s gin_trgm_ops) WITH (fastupdate = off); CREATE INDEX ON t USING gin (v, id); CREATE INDEX ON t USING gist (r); CREATE INDEX ON t USING spgist (nr); CREATE INDEX ON t USING gist (n inet_ops); CREATE INDEX ON t USING gin (h) WHERE id > 10; CREATE INDEX ON t USING gist (l); CREATE INDEX ON t USING brin (id);
----
CREATE INDEX
CREATE INDEX
CREATE INDEX
CREATE INDEX
CREATE INDEX
CREATE INDEX
CREATE INDEX
CREATE INDEX
CREATE INDEX
CREATE INDEX
CREATE INDEX

SELECT fill(301, 600);
----
fill:void
NULL

SELECT count(fill(g, g)) FROM generate_series(601, 640) g;
----
count:int8
0

UPDATE t SET a = a || 99, s = 'Changed ' || id, v = v || 'new', r = int4range(id, id + 2), j = '{"k9": null}' WHERE id % 19 = 0;
----
UPDATE 33

DELETE FROM t WHERE id % 23 = 0;
----
DELETE 27

BEGIN; UPDATE t SET a = '{77}', s = 'rolled back'; ROLLBACK;
----
BEGIN
UPDATE 613
ROLLBACK

VACUUM t;
----
VACUUM

SET enable_seqscan = off;
----
SET

SELECT count(*), sum(id) FROM t WHERE a @> '{3,4}';
----
count:int8|sum:int8
31|9791

SELECT count(*), sum(id) FROM t WHERE a @> '{}';
----
count:int8|sum:int8
601|192448

SELECT count(*), sum(id) FROM t WHERE a @> '{NULL}';
----
count:int8|sum:int8
0|NULL

SELECT count(*), sum(id) FROM t WHERE a && '{99,12}';
----
count:int8|sum:int8
74|24129

SELECT count(*), sum(id) FROM t WHERE a && '{}';
----
count:int8|sum:int8
0|NULL

SELECT count(*), sum(id) FROM t WHERE a <@ '{0,1,2,3,4}';
----
count:int8|sum:int8
70|21020

SELECT count(*), sum(id) FROM t WHERE '{1,2,3}' @> a;
----
count:int8|sum:int8
29|8808

SELECT count(*), sum(id) FROM t WHERE a = '{1,1,1}';
----
count:int8|sum:int8
1|1

SELECT count(*), sum(id) FROM t WHERE a @> '{77}';
----
count:int8|sum:int8
0|NULL

SELECT count(*), sum(id) FROM t WHERE a @> '{5}' OR a @> '{99}';
----
count:int8|sum:int8
186|59825

SELECT count(*), sum(id) FROM t WHERE a @> '{5}' OR j ? 'k9';
----
count:int8|sum:int8
186|59825

SELECT count(*), sum(id) FROM t WHERE a @> NULL;
----
count:int8|sum:int8
0|NULL

SELECT count(*), sum(id) FROM t WHERE j @> '{"k1": 2.0}';
----
count:int8|sum:int8
39|12663

SELECT count(*), sum(id) FROM t WHERE j @> '{}';
----
count:int8|sum:int8
582|186066

SELECT count(*), sum(id) FROM t WHERE j @> '"k1"';
----
count:int8|sum:int8
21|6960

SELECT count(*), sum(id) FROM t WHERE j @> '[[]]';
----
count:int8|sum:int8
15|4920

SELECT count(*), sum(id) FROM t WHERE j @> '{"deep": {"list": [2, "x2"]}}';
----
count:int8|sum:int8
48|15336

SELECT count(*), sum(id) FROM t WHERE j -> 'deep' @> '{"list": ["x3"]}';
----
count:int8|sum:int8
93|29463

SELECT count(*), sum(id) FROM t WHERE j ? 'k1';
----
count:int8|sum:int8
204|65625

SELECT count(*), sum(id) FROM t WHERE j ?| '{k9,k0}';
----
count:int8|sum:int8
220|69883

SELECT count(*), sum(id) FROM t WHERE j ?& '{k2,deep}';
----
count:int8|sum:int8
184|59318

SELECT count(*), sum(id) FROM t WHERE j ?& '{}';
----
count:int8|sum:int8
613|196426

SELECT count(*), sum(id) FROM t WHERE s LIKE '%abc%';
----
count:int8|sum:int8
4|812

SELECT count(*), sum(id) FROM t WHERE s LIKE 'Word1 %';
----
count:int8|sum:int8
33|10675

SELECT count(*), sum(id) FROM t WHERE s ILIKE '%WORD16%';
----
count:int8|sum:int8
34|10965

SELECT count(*), sum(id) FROM t WHERE s LIKE '%a%';
----
count:int8|sum:int8
532|170803

SELECT count(*), sum(id) FROM t WHERE s LIKE '';
----
count:int8|sum:int8
10|3300

SELECT count(*), sum(id) FROM t WHERE s LIKE '%anged 5_';
----
count:int8|sum:int8
1|57

SELECT count(*), sum(id) FROM t WHERE s = 'Changed 19';
----
count:int8|sum:int8
1|19

SELECT count(*), sum(id) FROM t WHERE s % 'changed 38';
----
count:int8|sum:int8
32|10222

SELECT count(*), sum(id) FROM t WHERE 'word12' <% s;
----
count:int8|sum:int8
267|85508

SELECT count(*), sum(id) FROM t WHERE s NOT LIKE '%abc%';
----
count:int8|sum:int8
609|195614

SELECT count(*), sum(id) FROM t WHERE v @@ 'w1 & x1';
----
count:int8|sum:int8
8|2528

SELECT count(*), sum(id) FROM t WHERE v @@ 'w1 | new';
----
count:int8|sum:int8
97|31437

SELECT count(*), sum(id) FROM t WHERE v @@ 'y12:*';
----
count:int8|sum:int8
11|1257

SELECT count(*), sum(id) FROM t WHERE v @@ '!w1';
----
count:int8|sum:int8
544|174109

SELECT count(*), sum(id) FROM t WHERE v @@ 'w2 & !x2';
----
count:int8|sum:int8
61|19166

SELECT count(*), sum(id) FROM t WHERE v @@ 'w3 <-> x3';
----
count:int8|sum:int8
8|2544

SELECT count(*), sum(id) FROM t WHERE v @@ 'w3 | !x3';
----
count:int8|sum:int8
560|179377

SELECT count(*), sum(id) FROM t WHERE v @@ 'w1' AND id BETWEEN 100 AND 200;
----
count:int8|sum:int8
12|1794

SELECT count(*), sum(id) FROM t WHERE r && '[0,10)';
----
count:int8|sum:int8
24|7519

SELECT count(*), sum(id) FROM t WHERE r @> 100;
----
count:int8|sum:int8
18|6587

SELECT count(*), sum(id) FROM t WHERE r @> '[100,103)'::int4range;
----
count:int8|sum:int8
17|6201

SELECT count(*), sum(id) FROM t WHERE r @> 'empty'::int4range;
----
count:int8|sum:int8
613|196426

SELECT count(*), sum(id) FROM t WHERE r <@ '[-50,50]';
----
count:int8|sum:int8
298|92726

SELECT count(*), sum(id) FROM t WHERE r -|- '[0,5)';
----
count:int8|sum:int8
2|577

SELECT count(*), sum(id) FROM t WHERE r << '[-200,0)';
----
count:int8|sum:int8
35|1426

SELECT count(*), sum(id) FROM t WHERE r >> '(,250)';
----
count:int8|sum:int8
69|37408

SELECT count(*), sum(id) FROM t WHERE r &< '[0,1)';
----
count:int8|sum:int8
133|18981

SELECT count(*), sum(id) FROM t WHERE r &> '[300,)';
----
count:int8|sum:int8
42|22782

SELECT count(*), sum(id) FROM t WHERE r = 'empty';
----
count:int8|sum:int8
257|81279

SELECT count(*), sum(id) FROM t WHERE nr && '[-15.5,-15]';
----
count:int8|sum:int8
34|607

SELECT count(*), sum(id) FROM t WHERE nr @> 0.0;
----
count:int8|sum:int8
134|9387

SELECT count(*), sum(id) FROM t WHERE nr <@ '(,30)';
----
count:int8|sum:int8
144|10842

SELECT count(*), sum(id) FROM t WHERE n <<= '10.1.0.0/16';
----
count:int8|sum:int8
205|65689

SELECT count(*), sum(id) FROM t WHERE n >>= '10.2.5.9';
----
count:int8|sum:int8
29|8176

SELECT count(*), sum(id) FROM t WHERE n && '10.0.128.0/17';
----
count:int8|sum:int8
113|38151

SELECT count(*), sum(id) FROM t WHERE id > 10 AND h ? 'k1';
----
count:int8|sum:int8
150|48610

SELECT count(*), sum(id) FROM t WHERE id > 10 AND h @> 'k2=>NULL';
----
count:int8|sum:int8
30|10000

SELECT count(*), sum(id) FROM t WHERE h @> 'k3=>3';
----
count:int8|sum:int8
30|9510

SELECT count(*), sum(id) FROM t WHERE l <@ 'top.n1';
----
count:int8|sum:int8
205|65689

SELECT count(*), sum(id) FROM t WHERE l @> 'top.n1.n1.below';
----
count:int8|sum:int8
52|16444

-- An index serves a join, with another query for each row.
SELECT count(*), sum(t.id) FROM (VALUES ('{1,2}'::int[]), ('{}'), (NULL), ('{99}')) o(a) JOIN t ON t.a @> o.a;
----
count:int8|sum:int8
665|213217

-- ours
EXPLAIN (COSTS OFF) SELECT id FROM t WHERE v @@ 'w1' AND id < 5 AND s LIKE '%a%';
----
QUERY PLAN:text
Index Scan using t_v_id_idx on t
  Index Cond: ((id < 5) AND (v @@ '''w1'''::tsquery))
  Filter: (s ~~ '%a%'::text)

SELECT indexdef FROM pg_indexes WHERE tablename = 't' ORDER BY indexname;
----
indexdef:text
CREATE INDEX t_a_idx ON public.t USING gin (a)
CREATE INDEX t_expr_idx ON public.t USING gin (((j -> 'deep'::text)) jsonb_path_ops)
CREATE INDEX t_h_idx ON public.t USING gin (h) WHERE (id > 10)
CREATE INDEX t_id_idx ON public.t USING brin (id)
CREATE INDEX t_j_idx ON public.t USING gin (j)
CREATE INDEX t_l_idx ON public.t USING gist (l)
CREATE INDEX t_n_idx ON public.t USING gist (n inet_ops)
CREATE INDEX t_nr_idx ON public.t USING spgist (nr)
CREATE INDEX t_r_idx ON public.t USING gist (r)
CREATE INDEX t_s_idx ON public.t USING gin (s gin_trgm_ops) WITH (fastupdate=off)
CREATE INDEX t_v_id_idx ON public.t USING gin (v, id)

SELECT am.amname, c.opcname FROM pg_index i JOIN pg_opclass c ON c.oid = i.indclass[0] JOIN pg_am am ON am.oid = c.opcmethod WHERE indrelid = 't'::regclass ORDER BY 1, 2;
----
amname:name|opcname:name
brin|int4_minmax_ops
gin|array_ops
gin|gin_hstore_ops
gin|gin_trgm_ops
gin|jsonb_ops
gin|jsonb_path_ops
gin|tsvector_ops
gist|gist_ltree_ops
gist|inet_ops
gist|range_ops
spgist|range_ops

-- What a method or a class cannot do.
CREATE UNIQUE INDEX ON t USING gin (a);
----
ERROR 0A000: access method "gin" does not support unique indexes

CREATE INDEX ON t USING gin (a DESC);
----
ERROR 0A000: access method "gin" does not support ASC/DESC options

CREATE INDEX ON t USING gist (j);
----
ERROR 42704: data type jsonb has no default operator class for access method "gist"

CREATE INDEX ON t USING gin (a jsonb_ops);
----
ERROR 42804: operator class "jsonb_ops" does not accept data type integer[]

CREATE INDEX ON t USING gin (a nothing_ops);
----
ERROR 42704: operator class "nothing_ops" does not exist for access method "gin"

ALTER TABLE t ALTER s TYPE int USING 1;
----
ERROR 42804: operator class "gin_trgm_ops" does not accept data type integer

DROP EXTENSION btree_gin;
----
ERROR 2BP01: cannot drop extension btree_gin because other objects depend on it
