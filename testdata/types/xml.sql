CREATE TABLE resume (id int, body xml, parts xml[]);
----
CREATE TABLE

INSERT INTO resume VALUES (1, '<a b="1">x &amp; <p:c/></a>tail', '{<a/>,NULL}'), (2, '<?xml version="1.0" encoding="UTF-8"?><a/>', NULL),
    (3, '<?xml version="1.0" standalone="yes"?><!DOCTYPE a><a><![CDATA[<]]></a>', '{}'), (4, 'plain', NULL);
----
INSERT 0 4

SELECT id, body, parts, body::text LIKE '%tail' FROM resume ORDER BY id;
----
id:int4|body:xml|parts:_xml|?column?:bool
1|<a b="1">x &amp; <p:c/></a>tail|{<a/>,NULL}|t
2|<a/>|NULL|f
3|<?xml version="1.0" standalone="yes"?><!DOCTYPE a><a><![CDATA[<]]></a>|{}|f
4|plain|NULL|f

SELECT pg_input_is_valid(t, 'xml') FROM unnest(ARRAY['<a>', '</a>', '<a></b>', '<a b="1" b="2"/>', '&nbsp;', '<a b=1/>', ' <?xml version="1.0"?><a/>', '']) t;
----
pg_input_is_valid:bool
f
f
f
f
f
f
f
t

SELECT '<a>'::text::xml;
----
ERROR 2200N: invalid XML content

SELECT * FROM resume ORDER BY body;
----
ERROR 42883: could not identify an ordering operator for type xml

UPDATE resume SET body = 'x'::text;
----
ERROR 42804: column "body" is of type xml but expression is of type text
