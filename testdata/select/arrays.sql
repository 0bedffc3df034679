CREATE TABLE t (k int, a int[], s text[]); INSERT INTO t VALUES (1, '{1,2,3}', '{a,"b c",NULL}'), (2, '{}', '{}'), (3, NULL, NULL), (4, '{{1,2},{3,NULL}}', '{""}'), (5, '[0:1]={7,8}', '{"NULL"}');
----
CREATE TABLE
INSERT 0 5

SELECT * FROM t ORDER BY a, k;
----
k:int4|a:_int4|s:_text
2|{}|{}
1|{1,2,3}|{a,"b c",NULL}
4|{{1,2},{3,NULL}}|{""}
5|[0:1]={7,8}|{"NULL"}
3|NULL|NULL

SELECT k, a[1], a[2][1], a[2:], a[:1], s[2] FROM t;
----
k:int4|a:int4|a:int4|a:_int4|a:_int4|s:text
1|1|NULL|{2,3}|{1}|b c
2|NULL|NULL|{}|{}|NULL
3|NULL|NULL|NULL|NULL|NULL
4|NULL|3|{{3,NULL}}|{{1,2}}|NULL
5|8|NULL|{}|{7,8}|NULL

SELECT k, 3 = ANY (a), 9 = ANY (a), 9 <> ALL (a), NULL::int = ANY (a) FROM t;
----
k:int4|?column?:bool|?column?:bool|?column?:bool|?column?:bool
1|t|f|t|NULL
2|f|f|t|f
3|NULL|NULL|NULL|NULL
4|t|NULL|NULL|NULL
5|f|f|t|NULL

SELECT k FROM t WHERE k = ANY ('{1,3,NULL}') OR k = ANY (ARRAY[4.0, 5.5]);
----
k:int4
1
3
4

SELECT ARRAY(SELECT k FROM t ORDER BY k DESC), ARRAY(SELECT k FROM t WHERE false), ARRAY[1, 2.5, NULL];
----
array:_int4|array:_int4|array:_numeric
{5,4,3,2,1}|{}|{1,2.5,NULL}

SELECT ARRAY[ARRAY[1], ARRAY[2, 3]];
----
ERROR 2202E: multidimensional arrays must have array expressions with matching dimensions

SELECT '{1,x}'::int[];
----
ERROR 22P02: invalid input syntax for type integer: "x"

SELECT ARRAY[];
----
ERROR 42P18: cannot determine type of empty array
