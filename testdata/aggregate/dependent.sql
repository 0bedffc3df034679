CREATE TABLE doc (id int PRIMARY KEY, body json, tags json[], title varchar(9));
----
CREATE TABLE

INSERT INTO doc VALUES (1, '{"a": 1}', ARRAY['1'::json], 'one'), (2, NULL, NULL, 'two');
----
INSERT 0 2

-- A column that the primary key determines needs no equality.
SELECT d.*, count(*) FROM doc d, generate_series(1, 3) GROUP BY id;
----
id:int4|body:json|tags:_json|title:varchar|count:int8
2|NULL|NULL|two|3
1|{"a": 1}|{1}|one|3

SELECT id, (SELECT body ->> 'a') FROM doc GROUP BY id HAVING body IS NOT NULL ORDER BY body::text;
----
id:int4|?column?:text
1|1

SELECT id, body, n FROM doc, generate_series(1, 2) n GROUP BY id, ROLLUP (n);
----
id:int4|body:json|n:int4
1|{"a": 1}|1
1|{"a": 1}|2
2|NULL|2
2|NULL|1
2|NULL|NULL
1|{"a": 1}|NULL

CREATE VIEW docs AS SELECT id, body FROM doc GROUP BY id;
----
CREATE VIEW

SELECT * FROM docs WHERE body IS NULL;
----
id:int4|body:json
2|NULL

SELECT pg_get_viewdef('docs');
----
pg_get_viewdef:text
" SELECT id,\n    body\n   FROM doc\n  GROUP BY id;"

-- A child may repeat the key, and its row is then in the same group.
CREATE TABLE draft () INHERITS (doc);
----
CREATE TABLE

INSERT INTO draft VALUES (1, NULL, NULL, 'uno');
----
INSERT 0 1

SELECT id, length(title), count(*) FROM doc GROUP BY id;
----
id:int4|length:int4|count:int8
2|3|1
1|3|2

SELECT id, title FROM ONLY doc GROUP BY id;
----
id:int4|title:varchar
2|two
1|one
