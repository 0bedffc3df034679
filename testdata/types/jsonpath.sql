SELECT p::jsonpath FROM unnest(ARRAY['strict $.a[*]?(@.b > 1 && !(@.c == "x" || exists(@.d)))', '$."k\n".*.**{1 to last}[0,2 to last - 1]', '1 + 2 * -$x.size() % (3 - 4)',
  '(1.5e1).type()', '$ ? ((@ starts with "a") is unknown)', '$ ? (@ like_regex "^a" flag "qi")', '$.a.abs() <> 0x1F', '.5']) p;
----
p:jsonpath
strict $."a"[*]?(@."b" > 1 && !(@."c" == "x" || exists (@."d")))
$."k\n".*.**{1 to last}[0,2 to last - 1]
(1 + (2 * -$"x".size()) % (3 - 4))
(15).type()
$?((@ starts with "a") is unknown)
$?(@ like_regex "^a" flag "iq")
($."a".abs() != 31)
0.5

SELECT '$.a +'::jsonpath;
----
ERROR 42601: syntax error at end of jsonpath input

SELECT '@.a'::jsonpath;
----
ERROR 42601: @ is not allowed in root expressions

SELECT p, jsonb_path_query_array('{"a": [1, 2.5, {"b": "Xy", "c": null}, [4]], "n": "7"}', p::jsonpath, '{"v": 2}')
FROM unnest(ARRAY['$.a[*] ? (@ > $v)', '$.a.b', '$.a[last, 0 to 1]', '$.a[9]', 'strict $.**.b', '$.**{2}.type()', '$.a.size() * 2', '-$.a[0 to 1].floor()',
  '$.n.double()', '$.keyvalue().key', '$.a ? (@.b like_regex "^x" flag "i")', '$.a[*] > 2', 'strict $.a[*] > 2', '$.a ? (@.c == null).b', '$.a[2].c != 1']) p;
----
p:text|jsonb_path_query_array:jsonb
$.a[*] ? (@ > $v)|[2.5, 4]
$.a.b|["Xy"]
$.a[last, 0 to 1]|[[4], 1, 2.5]
$.a[9]|[]
strict $.**.b|["Xy"]
$.**{2}.type()|["number", "number", "object", "array"]
$.a.size() * 2|[8]
-$.a[0 to 1].floor()|[-1, -2]
$.n.double()|[7]
$.keyvalue().key|["a", "n"]
$.a ? (@.b like_regex "^x" flag "i")|[{"b": "Xy", "c": null}]
$.a[*] > 2|[true]
strict $.a[*] > 2|[null]
$.a ? (@.c == null).b|["Xy"]
$.a[2].c != 1|[true]

SELECT jsonb_path_query('{"a": 1}', 'strict $.b');
----
ERROR 2203A: JSON object does not contain key "b"

SELECT jsonb_path_query('[1]', '$x');
----
ERROR 42704: could not find jsonpath variable "x"

SELECT d @? 'strict $.b' AS a, d @? '$.a' AS b, d @@ '$.a == 1' AS c, d @@ '$.a' AS d, jsonb_path_query_first(d, '$.a / 0', silent => true),
  jsonb_path_exists(d, '$ ? (@.a == 2)'), jsonb_path_match(d, 'exists($.a)') FROM (VALUES ('{"a": 1}'::jsonb)) v(d);
----
a:bool|b:bool|c:bool|d:bool|jsonb_path_query_first:jsonb|jsonb_path_exists:bool|jsonb_path_match:bool
NULL|t|t|NULL|NULL|f|t
