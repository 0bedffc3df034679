-- json keeps its text, and jsonb its meaning.
SELECT t::json, t::jsonb, json_typeof(t::json) FROM (VALUES (' {"bb": 1.50, "c":[ ], "bb": 1e2} '), ('"\u00e9\ud83d\ude00\n\/"'), ('-0'), ('null')) v(t);
----
t:json|t:jsonb|json_typeof:text
" {\"bb\": 1.50, \"c\":[ ], \"bb\": 1e2} "|{"c": [], "bb": 100}|object
"\u00e9\ud83d\ude00\n\/"|"\"é😀\\n/\""|string
-0|0|number
null|null|null

SELECT '[1,]'::json;
----
ERROR 22P02: invalid input syntax for type json

SELECT '01'::jsonb;
----
ERROR 22P02: invalid input syntax for type json

SELECT '"\u0000"'::jsonb;
----
ERROR 22P05: unsupported Unicode escape sequence

SELECT repeat('[', 100000)::jsonb;
----
ERROR 54001: stack depth limit exceeded

SELECT j->'a', j->'a'->>-1, j#>'{a,0}', j#>>'{a,1}', j->'none', json_extract_path_text(j, VARIADIC '{a,2}'), json_array_length(j->'a'), json_strip_nulls(j) FROM (VALUES ('{"a": [ {"b" : null}, null, "x\ty" ]}'::json)) v(j);
----
?column?:json|?column?:text|?column?:json|?column?:text|?column?:json|json_extract_path_text:text|json_array_length:int4|json_strip_nulls:json
[ {"b" : null}, null, "x\ty" ]|x	y|{"b" : null}|NULL|NULL|x	y|3|{"a":[{},null,"x\ty"]}

SELECT j['a'][0], j->>'a', j @> '{"a": [2.0]}', j ? 'a', j ?| '{x,y}', j ?& '{a,n}', j - 'a', j #- '{a,-1}', j || '{"n": 0}', j->'a' || '3', (j->'n')::int, jsonb_pretty(j) FROM (VALUES ('{"a": [1, 2], "n": 2.6}'::jsonb)) v(j);
----
j:jsonb|?column?:text|?column?:bool|?column?:bool|?column?:bool|?column?:bool|?column?:jsonb|?column?:jsonb|?column?:jsonb|?column?:jsonb|int4:int4|jsonb_pretty:text
1|[1, 2]|t|t|f|t|{"n": 2.6}|{"a": [1], "n": 2.6}|{"a": [1, 2], "n": 0}|[1, 2, 3]|3|"{\n    \"a\": [\n        1,\n        2\n    ],\n    \"n\": 2.6\n}"

SELECT jsonb_set('{"a": [1]}', '{a,5}', '2'), jsonb_set('{}', '{a}', '1', false), jsonb_insert('[1, 3]', '{0}', '2', true), jsonb_strip_nulls('[null, {"a": null}]');
----
jsonb_set:jsonb|jsonb_set:jsonb|jsonb_insert:jsonb|jsonb_strip_nulls:jsonb
{"a": [1, 2]}|{}|[1, 2, 3]|[null, {}]

SELECT '"1"'::jsonb::int;
----
ERROR 22023: cannot cast jsonb string to type integer

SELECT j FROM unnest('{"{}","[1]",true,2,10,"\"s\"",null,"\"\"","[]","[0,0]"}'::jsonb[] || 'null'::jsonb) j ORDER BY j;
----
j:jsonb
[]
null
"\"\""
"\"s\""
2
10
true
[1]
[0, 0]
{}
NULL

SELECT ARRAY['1'::json] = ARRAY['1'::json];
----
ERROR 42883: could not identify an equality operator for type json

SELECT to_json(ROW(1.0, 'NaN'::float8, ARRAY[[true], [NULL::bool]], timestamptz '2020-01-02 03:04:05+00', date '0044-03-15 BC')), array_to_json(ARRAY[1, 2], true), to_jsonb('a"'::text);
----
to_json:json|array_to_json:json|to_jsonb:jsonb
{"f1":1.0,"f2":"NaN","f3":[[true],[null]],"f4":"2020-01-02T03:04:05+00:00","f5":"0044-03-15 BC"}|"[1,\n 2]"|"\"a\\\"\""

SELECT json_build_object('k', 1, 2, NULL), jsonb_build_array(1, 'x', '{"a":1}'::json), json_build_array(), json_object('{a,1,b,NULL}'), jsonb_object('{a}', '{b}');
----
json_build_object:json|jsonb_build_array:jsonb|json_build_array:json|json_object:json|jsonb_object:jsonb
{"k" : 1, "2" : null}|[1, "x", {"a": 1}]|[]|{"a" : "1", "b" : null}|{"a": "b"}

SELECT json_build_object(NULL, 1);
----
ERROR 22004: null value not allowed for object key

SELECT json_agg(v ORDER BY n), jsonb_agg(nullif(n, 1) ORDER BY n), json_object_agg(k, n ORDER BY n), jsonb_object_agg(k, n ORDER BY n) FROM (VALUES ('a', 1), ('a', 2)) v(k, n);
----
json_agg:json|jsonb_agg:jsonb|json_object_agg:json|jsonb_object_agg:jsonb
"[{\"k\":\"a\",\"n\":1}, \n {\"k\":\"a\",\"n\":2}]"|[null, 2]|{ "a" : 1, "a" : 2 }|{"a": 2}

SELECT * FROM json_each_text('{"a": "x", "a": null}'), jsonb_array_elements('[[1]]') e(item), jsonb_object_keys('{"k": 0}');
----
key:text|value:text|item:jsonb|jsonb_object_keys:text
a|x|[1]|k
a|NULL|[1]|k

SELECT jsonb_array_elements('{}');
----
ERROR 22023: cannot extract elements from an object

CREATE TABLE documents (body jsonb PRIMARY KEY, source json CHECK (source->>'v' <> ''));
----
CREATE TABLE

INSERT INTO documents VALUES ('{"n": 1}', '{"v":  1}') RETURNING *;
----
body:jsonb|source:json
{"n": 1}|{"v":  1}

INSERT INTO documents VALUES ('{"n": 1.0}', NULL);
----
ERROR 23505: duplicate key value violates unique constraint "documents_pkey"

UPDATE documents SET body['list'][2]['k'] = '1', body['n'] = NULL RETURNING body;
----
body:jsonb
{"n": null, "list": [null, null, {"k": 1}]}

UPDATE documents SET body['n']['k'] = '1';
----
ERROR 22023: cannot replace existing key

SELECT * FROM jsonb_to_recordset('[{"a": 1, "b": [[1], ["2"]], "c": "x"}, {"b": "{3}", "c": {}}]') r(a int, b int[], c json);
----
a:int4|b:_int4|c:json
1|{{1},{2}}|"\"x\""
NULL|{3}|{}

SELECT r, r.* FROM json_to_record('{"d": "2020-01-02"}') r(d date);
----
r:record|d:date
(2020-01-02)|2020-01-02

SELECT * FROM json_to_record('{}');
----
ERROR 42601: a column definition list is required for functions returning "record"
