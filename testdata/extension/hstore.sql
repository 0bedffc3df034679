CREATE EXTENSION hstore;
----
CREATE EXTENSION

SELECT v::hstore FROM unnest(ARRAY['', ' bb => 1 , a=>NULL,', 'a=>1,a=>2', '"a b"=>"NULL", c\ d=>x\,y', 'a=>b=>c', 'a=>,', 'a,b=>""']) v;
----
v:user-defined
""
"a"=>NULL, "bb"=>"1"
"a"=>"1"
"a b"=>"NULL", "c d"=>"x,y"
"a"=>"b=>c"
"a"=>","
"a,b"=>""

SELECT 'a'::hstore;
----
ERROR 42601: syntax error in hstore: unexpected end of string

SELECT 'a=>1 b=>2'::hstore;
----
ERROR 42601: syntax error in hstore, near "b" at position 5

SELECT 'a= >1'::hstore;
----
ERROR 42601: syntax error in hstore, near " " at position 2

SELECT '"a=>1'::hstore;
----
ERROR 42601: syntax error in hstore: unexpected end of string

CREATE TABLE things (id int, attrs hstore);
----
CREATE TABLE

INSERT INTO things VALUES (1, 'color=>red, size=>2'), (2, hstore(ARRAY['color', 'blue'])), (3, NULL), (4, 'size=>2, color=>red');
----
INSERT 0 4

UPDATE things SET attrs['weight'] = id::text WHERE id IN (2, 3) RETURNING attrs, attrs['color'];
----
attrs:user-defined|attrs:text
"color"=>"blue", "weight"=>"2"|blue
"weight"=>"3"|NULL

SELECT id FROM things WHERE attrs @> 'color=>red' AND attrs ? 'size';
----
id:int4
1
4

SELECT attrs, count(*) FROM things GROUP BY 1 ORDER BY 1;
----
attrs:user-defined|count:int8
"color"=>"blue", "weight"=>"2"|1
"size"=>"2", "color"=>"red"|2
"weight"=>"3"|1

SELECT id, key, value FROM things, each(attrs) WHERE id < 3;
----
id:int4|key:text|value:text
1|size|2
1|color|red
2|color|blue
2|weight|2

SELECT hstore(t), to_json(t), to_jsonb(attrs) FROM things t WHERE id = 1;
----
hstore:user-defined|to_json:json|to_jsonb:jsonb
"id"=>"1", "attrs"=>"\"size\"=>\"2\", \"color\"=>\"red\""|{"id":1,"attrs":{"size": "2", "color": "red"}}|{"size": "2", "color": "red"}

SELECT t #= 'id=>7', populate_record(NULL::things, 'id=>8, other=>x'), hstore(ROW(1, NULL)) FROM things t WHERE id = 1;
----
?column?:user-defined|populate_record:user-defined|hstore:user-defined
(7,"""size""=>""2"", ""color""=>""red""")|(8,)|"f1"=>"1", "f2"=>NULL

SELECT hstore('a=>1'), hstore(NULL::things), 'a=>1'::hstore - 'a'::text, '{"a=>1"}'::hstore[];
----
hstore:user-defined|hstore:user-defined|?column?:user-defined|hstore:user-defined
"a"=>"1"|"id"=>NULL, "attrs"=>NULL|""|{"\"a\"=>\"1\""}
