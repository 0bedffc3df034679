SELECT JSON_OBJECT(), JSON_ARRAY(), JSON_OBJECT(RETURNING jsonb), JSON_ARRAY(RETURNING text);
----
json_object:json|json_array:json|json_object:jsonb|json_array:text
{}|[]|{}|[]

SELECT JSON_OBJECT('a': 1, 'b' VALUE 'x', 3: NULL, 'r': ROW(1, 'y'), 'n': JSON_ARRAY(1, NULL, ARRAY[2, 3]));
----
json_object:json
{"a" : 1, "b" : "x", "3" : null, "r" : {"f1":1,"f2":"y"}, "n" : [1, [2,3]]}

-- One jsonb value makes the whole a jsonb.
SELECT JSON_OBJECT('b': '{"z": 1}'::jsonb, 'a': NULL ABSENT ON NULL), JSON_ARRAY(NULL, '1'::jsonb NULL ON NULL);
----
json_object:jsonb|json_array:jsonb
{"b": {"z": 1}}|[null, 1]

SELECT JSON_OBJECT('a': '[1,  2]' FORMAT JSON, 'b': '[1]', 'c': '\x7b7d'::bytea FORMAT JSON RETURNING varchar),
  JSON_ARRAY('é' RETURNING bytea), JSON_OBJECT('a': NULL, 'b': 1, 'c': NULL ABSENT ON NULL);
----
json_object:varchar|json_array:bytea|json_object:json
{"a" : [1,  2], "b" : "[1]", "c" : {}}|\x5b22c3a9225d|{"b" : 1}

SELECT JSON_OBJECT(1: 1, '1': NULL ABSENT ON NULL WITH UNIQUE KEYS);
----
ERROR 22030: duplicate JSON object key value: "1"

SELECT JSON_OBJECT('a': 1, 'a': 2 WITH UNIQUE RETURNING jsonb);
----
ERROR 22030: duplicate JSON object key value

SELECT JSON_OBJECT('a': 1, 'a': 2), JSON_OBJECT('a': 1, 'a': 2 RETURNING jsonb);
----
json_object:json|json_object:jsonb
{"a" : 1, "a" : 2}|{"a": 2}

SELECT JSON_OBJECT(NULL: 1);
----
ERROR 22004: null value not allowed for object key

SELECT JSON_OBJECT(ARRAY[1]: 1);
----
ERROR 22023: key value must be scalar, not array, composite, or json

SELECT JSON_ARRAY('{' FORMAT JSON);
----
ERROR 22P02: invalid input syntax for type json

SELECT JSON_ARRAY(1 FORMAT JSON);
----
ERROR 42804: cannot use non-string types with explicit FORMAT JSON clause

SELECT JSON_ARRAY('1' FORMAT JSON ENCODING UTF8);
----
ERROR 42804: JSON ENCODING clause is only allowed for bytea input type

SELECT JSON_ARRAY(1 RETURNING int FORMAT JSON);
----
ERROR 42846: cannot cast type json to integer

SELECT JSON_ARRAY(1 RETURNING date);
----
ERROR 42846: cannot cast type json to date

SELECT JSON_ARRAY(SELECT g FROM generate_series(1, 3) g ORDER BY g DESC), JSON_ARRAY(SELECT 1 WHERE false),
  JSON_ARRAY(SELECT NULL::int UNION ALL SELECT 2 RETURNING jsonb);
----
json_array:json|json_array:json|json_array:jsonb
[3, 2, 1]|NULL|[2]

SELECT JSON_ARRAY(SELECT 1, 2);
----
ERROR 42601: subquery must return only one column

CREATE TABLE pair (k text, v int, doc text CHECK (doc IS JSON OBJECT WITH UNIQUE KEYS), made jsonb DEFAULT JSON_OBJECT('a': 1 RETURNING jsonb),
  list text DEFAULT JSON_ARRAY('[1]' FORMAT JSON, NULL NULL ON NULL RETURNING text));
----
CREATE TABLE

INSERT INTO pair VALUES ('a', 1, '{"a": {"a": 1}}'), ('b', NULL, NULL), ('c', 3, '{}') RETURNING made, list;
----
made:jsonb|list:text
{"a": 1}|[[1], null]
{"a": 1}|[[1], null]
{"a": 1}|[[1], null]

INSERT INTO pair VALUES ('d', 1, '{"a": [{"b": 1, "\u0062": 2}]}');
----
ERROR 23514: new row for relation "pair" violates check constraint "pair_doc_check"

SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'pair'::regclass;
----
pg_get_constraintdef:text
CHECK ((doc IS JSON OBJECT WITH UNIQUE KEYS))

SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'pair'::regclass ORDER BY adnum;
----
pg_get_expr:text
JSON_OBJECT('a' : 1 RETURNING jsonb)
JSON_ARRAY('[1]'::text FORMAT JSON, NULL::text NULL ON NULL RETURNING text)

SELECT JSON_ARRAYAGG(v ORDER BY k DESC), JSON_ARRAYAGG(v ORDER BY k NULL ON NULL RETURNING jsonb), JSON_ARRAYAGG(v) FILTER (WHERE k = 'b'),
  JSON_ARRAYAGG(v) FILTER (WHERE false), JSON_ARRAYAGG(ROW(k, v) ORDER BY k RETURNING text), JSON_ARRAYAGG(made) FROM pair;
----
json_arrayagg:json|json_arrayagg:jsonb|json_arrayagg:json|json_arrayagg:json|json_arrayagg:text|json_arrayagg:jsonb
[3, 1]|[1, null, 3]|[]|NULL|"[{\"f1\":\"a\",\"f2\":1}, \n {\"f1\":\"b\",\"f2\":null}, \n {\"f1\":\"c\",\"f2\":3}]"|[{"a": 1}, {"a": 1}, {"a": 1}]

SELECT k, JSON_OBJECTAGG(k: v) OVER (ORDER BY k), JSON_OBJECTAGG(k: v ABSENT ON NULL WITH UNIQUE) OVER (ORDER BY k ROWS CURRENT ROW),
  JSON_OBJECTAGG(k: v ABSENT ON NULL RETURNING jsonb) OVER () FROM pair ORDER BY k;
----
k:text|json_objectagg:json|json_objectagg:json|json_objectagg:jsonb
a|{ "a" : 1 }|{ "a" : 1 }|{"a": 1, "c": 3}
b|{ "a" : 1, "b" : null }|{  }|{"a": 1, "c": 3}
c|{ "a" : 1, "b" : null, "c" : 3 }|{ "c" : 3 }|{"a": 1, "c": 3}

SELECT JSON_OBJECTAGG(k < 'c': v ABSENT ON NULL WITH UNIQUE KEYS) FROM pair;
----
ERROR 22030: duplicate JSON object key value: "true"

SELECT t, t IS JSON, t IS NOT JSON VALUE, t IS JSON OBJECT, t IS JSON ARRAY, t IS JSON SCALAR, t IS JSON WITH UNIQUE KEYS
FROM unnest(ARRAY[NULL, '', ' 1 ', 'a', '"a"', 'null', '[1,]', ' [{"a": 1}, {"a": 2}]', '{"a": 1, "a": 2}']) t ORDER BY t;
----
t:text|?column?:bool|?column?:bool|?column?:bool|?column?:bool|?column?:bool|?column?:bool
""|f|t|f|f|f|f
" 1 "|t|f|f|f|t|t
 [{"a": 1}, {"a": 2}]|t|f|f|t|f|t
"\"a\""|t|f|f|f|t|t
[1,]|f|t|f|f|f|f
a|f|t|f|f|f|f
null|t|f|f|f|t|t
{"a": 1, "a": 2}|t|f|t|f|f|f
NULL|NULL|NULL|NULL|NULL|NULL|NULL

SELECT '{}'::jsonb IS JSON OBJECT, '[]'::json IS JSON SCALAR, '\x5b5d'::bytea IS JSON ARRAY, '1'::varchar IS JSON;
----
?column?:bool|?column?:bool|?column?:bool|?column?:bool
t|f|t|t

SELECT 1 IS JSON;
----
ERROR 42804: cannot use type integer in IS JSON predicate

CREATE VIEW documents AS SELECT JSON_OBJECT(k: v, 'd': doc FORMAT JSON ABSENT ON NULL WITH UNIQUE RETURNING text), doc IS NOT JSON ARRAY AS plain,
  JSON_ARRAYAGG(v ORDER BY v RETURNING varchar) FILTER (WHERE v > 0), JSON_OBJECTAGG(k: v) OVER (ORDER BY k),
  JSON_ARRAY(SELECT g FROM generate_series(1, v) g)
FROM pair GROUP BY k, v, doc;
----
CREATE VIEW

ALTER TABLE pair RENAME v TO w;
----
ALTER TABLE

SELECT * FROM documents ORDER BY 1;
----
json_object:text|plain:bool|json_arrayagg:varchar|json_objectagg:json|json_array:json
{"a" : 1, "d" : {"a": {"a": 1}}}|t|[1]|{ "a" : 1 }|[1]
{"c" : 3, "d" : {}}|t|[3]|{ "a" : 1, "b" : null, "c" : 3 }|[1, 2, 3]
{}|NULL|NULL|{ "a" : 1, "b" : null }|NULL

SELECT pg_get_viewdef('documents');
----
pg_get_viewdef:text
" SELECT JSON_OBJECT(k : w, 'd' : doc FORMAT JSON ABSENT ON NULL WITH UNIQUE KEYS RETURNING text) AS \"json_object\",\n    (NOT (doc IS JSON ARRAY)) AS plain,\n    JSON_ARRAYAGG(w ORDER BY w RETURNING character varying) FILTER (WHERE (w > 0)) AS \"json_arrayagg\",\n    JSON_OBJECTAGG(k : w RETURNING json) OVER (ORDER BY k) AS \"json_objectagg\",\n    ( SELECT JSON_ARRAYAGG(q.a RETURNING json) AS \"json_arrayagg\"\n           FROM ( SELECT g.g\n                   FROM generate_series(1, pair.w) g(g)) q(a)) AS \"json_array\"\n   FROM pair\n  GROUP BY k, w, doc;"
