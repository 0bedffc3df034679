CREATE EXTENSION ltree;
----
CREATE EXTENSION

CREATE TABLE topics (path ltree PRIMARY KEY);
----
CREATE TABLE

INSERT INTO topics VALUES ('Top'), ('Top.Science'), ('Top.Science.Astronomy'), ('Top.Science-Fiction'), ('Top.Hobbies.Amateur_Astronomy'), ('');
----
INSERT 0 6

SELECT path, nlevel(path) FROM topics ORDER BY path;
----
path:user-defined|nlevel:int4
""|0
Top|1
Top.Hobbies.Amateur_Astronomy|3
Top.Science|2
Top.Science.Astronomy|3
Top.Science-Fiction|2

SELECT path FROM topics WHERE path <@ 'Top.Science';
----
path:user-defined
Top.Science
Top.Science.Astronomy

SELECT path FROM topics WHERE path ~ '*.astro*@%';
----
path:user-defined
Top.Science.Astronomy
Top.Hobbies.Amateur_Astronomy

SELECT path FROM topics WHERE path @ 'Top & !Sci*';
----
path:user-defined
Top
Top.Hobbies.Amateur_Astronomy

SELECT subpath(path, 0, -1) || 'New'::text, lca(path, 'Top.Science.Physics') FROM topics WHERE nlevel(path) > 2;
----
?column?:user-defined|lca:user-defined
Top.Science.New|Top.Science
Top.Hobbies.New|Top

SELECT v::lquery FROM unnest('{"a*@%|b{1}.*{,}.*{2,}.!c{,3}.d{,}"}'::text[]) v;
----
v:user-defined
a%@*|b{1}.*.*{2,}.!c{,3}.d{,}

SELECT v::ltxtquery FROM unnest('{a|b|c,a|(b|c)&d,!!a,!(a&b)|c*@}'::text[]) v;
----
v:user-defined
( a | b ) | c
a | ( b | c ) & d
!( !a )
!( a & b ) | c@*

SELECT 'a..b'::ltree;
----
ERROR 42601: ltree syntax error at character 3

SELECT 'a.'::ltree;
----
ERROR 42601: ltree syntax error

SELECT 'a b'::ltree;
----
ERROR 42601: ltree syntax error at character 2

SELECT '*{3,1}'::lquery;
----
ERROR 42601: lquery syntax error

SELECT 'a.!*'::lquery;
----
ERROR 42601: lquery syntax error at character 4

SELECT '(a'::ltxtquery;
----
ERROR 42601: syntax error
