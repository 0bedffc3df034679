SELECT array_length(a, 2), array_lower(a, 1), array_upper(a, 1), array_ndims(a), array_dims(a), cardinality(a) FROM (VALUES ('[0:1][1:3]={{1,2,3},{4,5,6}}'::int[]), ('{}'), (NULL)) v(a);
----
array_length:int4|array_lower:int4|array_upper:int4|array_ndims:int4|array_dims:text|cardinality:int4
3|0|1|2|[0:1][1:3]|6
NULL|NULL|NULL|NULL|NULL|0
NULL|NULL|NULL|NULL|NULL|NULL

SELECT ARRAY[1] || 2, 0.5 || ARRAY[1], '{a}'::text[] || '{b}', ARRAY[[1, 2]] || ARRAY[3, 4], NULL::int[] || 1, array_cat(NULL::int[], '{}'), array_prepend(1, '[3:3]={2}');
----
?column?:_int4|?column?:_numeric|?column?:_text|?column?:_int4|?column?:_int4|array_cat:_int4|array_prepend:_int4
{1,2}|{0.5,1}|{a,b}|{{1,2},{3,4}}|{1}|{}|[3:4]={1,2}

SELECT ARRAY[[1, 2]] || ARRAY[3];
----
ERROR 2202E: cannot concatenate incompatible arrays

-- A NULL element is never contained, but can be searched for.
SELECT a @> '{2,2}', a @> '{NULL}', '{}' <@ a, a && '{9,1}', array_position(a, NULL), array_positions(a, 2), array_remove(a, 2), array_replace(a, NULL, 0) FROM (VALUES ('{1,2,NULL,2}'::int[])) v(a);
----
?column?:bool|?column?:bool|?column?:bool|?column?:bool|array_position:int4|array_positions:_int4|array_remove:_int4|array_replace:_int4
t|f|t|t|3|{2,4}|{1,NULL}|{1,2,0,2}

SELECT array_fill(7, '{2,1}', '{0,5}'), trim_array('{{1},{2},{3}}'::int[], 1), array_to_string('{1,NULL,3}'::int[], '-'), array_to_string('{NULL,t}'::bool[], '', '?');
----
array_fill:_int4|trim_array:_int4|array_to_string:text|array_to_string:text
[0:1][5:5]={{7},{7}}|{{1},{2}}|1-3|?t

SELECT string_to_array('a,,x', ',', 'x'), string_to_array('hé', NULL), string_to_array('ab', ''), string_to_array('', ','), regexp_split_to_array('a  b', ' +'), regexp_match('k=', '(k)=(v)?');
----
string_to_array:_text|string_to_array:_text|string_to_array:_text|string_to_array:_text|regexp_split_to_array:_text|regexp_match:_text
{a,"",NULL}|{h,é}|{ab}|{}|{a,b}|{k,NULL}

SELECT regexp_matches('a1b22', '\d+', 'g'), string_to_table('x y z', ' '), generate_subscripts('[4:5]={1,1}'::int[], 1, true);
----
regexp_matches:_text|string_to_table:text|generate_subscripts:int4
{1}|x|5
{22}|y|4
NULL|z|NULL

SELECT * FROM unnest(ARRAY[[1], [2]], ARRAY['a', 'b', 'c']) WITH ORDINALITY;
----
unnest:int4|unnest:text|ordinality:int8
1|a|1
2|b|2
NULL|c|3

SELECT n % 2, array_agg(nullif(n, 3) ORDER BY n DESC), array_agg(ARRAY[n, -n] ORDER BY n), min(ARRAY[-n]), array_agg(n) FILTER (WHERE n > 9) FROM generate_series(1, 4) n GROUP BY 1 ORDER BY 1;
----
?column?:int4|array_agg:_int4|array_agg:_int4|min:_int4|array_agg:_int4
0|{4,2}|{{2,-2},{4,-4}}|{-4}|NULL
1|{NULL,1}|{{1,-1},{3,-3}}|{-3}|NULL

SELECT array_agg(a) FROM (VALUES (ARRAY[1]), (ARRAY[1, 2])) v(a);
----
ERROR 2202E: cannot accumulate arrays of different dimensionality

SELECT concat_ws('/', VARIADIC a), format('<%s>', VARIADIC a || 0), num_nulls(VARIADIC a) FROM (VALUES ('{1,NULL,3}'::int[]), ('{}'), (NULL)) v(a);
----
concat_ws:text|format:text|num_nulls:int4
1/3|<1>|1
""|<0>|0
NULL|<0>|NULL

SELECT current_schemas(true);
----
current_schemas:_name
{pg_catalog,public}

CREATE TABLE grids (line int[], plane varchar(2)[]);
----
CREATE TABLE

INSERT INTO grids (line[2], line[4], plane[1:2][1:2]) VALUES (20, 40, '{{a,b},{c,d}}'), (2, 4, NULL) RETURNING *;
----
line:_int4|plane:_varchar
[2:4]={20,NULL,40}|{{a,b},{c,d}}
[2:4]={2,NULL,4}|{}

-- Only an array of one dimension grows.
UPDATE grids SET line[0] = 1.6, line[4:] = '{9}', plane[2][:] = '{x,y,z,w}' WHERE line[2] = 20 RETURNING *;
----
line:_int4|plane:_varchar
[0:4]={2,NULL,20,NULL,9}|{{x,y},{z,w}}

UPDATE grids SET plane[3][1] = 'e';
----
ERROR 2202E: array subscript out of range

UPDATE grids SET plane[1][1] = 'long';
----
ERROR 22001: value too long for type character varying(2)

UPDATE grids SET line[NULL] = 1;
----
ERROR 22004: array subscript in assignment must not be null

SELECT width_bucket(n, '{1,5}'::int[]) FROM unnest('{0,1,4.5,9}'::numeric[]) n;
----
width_bucket:int4
0
1
1
2
