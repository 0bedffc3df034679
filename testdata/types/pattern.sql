-- Escapes, empty matches, and which match is preferred.
SELECT 'héllo' LIKE 'h_l%o', 'A%' ILIKE 'a#%' ESCAPE '#', 'abc' SIMILAR TO '%(b|d)_', substring('abc' FROM 'a|ab|abc'), regexp_replace('abc', 'b*', 'X', 'g');
----
?column?:bool|?column?:bool|?column?:bool|substring:text|regexp_replace:text
t|t|t|abc|XaXXcX

SELECT regexp_split_to_table('a, b,,c', ',\s*');
----
regexp_split_to_table:text
a
b
""
c

SELECT 'a' ~ '(';
----
ERROR 2201B: invalid regular expression: parentheses () not balanced

-- A pattern that starts with a lazy quantifier takes the shortest match, whichever alternative that needs.
SELECT regexp_replace('<foobar>', '<.*?(foobar|foo)', 'X'), regexp_match('ab', 'x*?(?:ab|a)'), regexp_replace('<a><b>', '<.*?>', '[\&]', 'g');
----
regexp_replace:text|regexp_match:_text|regexp_replace:text
Xbar>|{a}|[<a>][<b>]

-- Each group takes as much as it can, from the left, and keeps only what it matched in the last round.
SELECT p, s, regexp_match(s, p) FROM (VALUES
  ('(a|ab)(b?c)', 'abc'), ('(?:(a)|b)+', 'ab'), ('(a*)+', 'abc'), ('(a*)*', 'b'), ('(a*?)*', 'b'), ('(a|ab|bc)*', 'abc'), ('(a+?)*', 'aaa'),
  ('^(a|aa){0,2}$', 'aaa'), ('^(aa|a|ab)*$', 'aaab'), ('(a*?b*)(b*)$', 'abb'), ('a*b*?(b*)', 'abb'), ('(.*?)(\d+)(.*)', 'abc0123x'),
  ('(?:(.*?)(\d+)(.*)){1,1}', 'abc0123x'), ('(a){0}(a*)', 'aa'), ('(a)|(a)|(ab)', 'ab'), ('(a?){3}', 'aa'), ('(\y\w)*.(\w*$)', 'ab cd'),
  ('^https?://(?:www\.)?([^/]+)/.*$', 'http://www.x.org/a'), ('(?<=a)(.*?)(b*)$', 'abb')
) v(p, s);
----
p:text|s:text|regexp_match:_text
"(a|ab)(b?c)"|abc|{ab,c}
"(?:(a)|b)+"|ab|{NULL}
(a*)+|abc|{""}
(a*)*|b|{""}
(a*?)*|b|{NULL}
"(a|ab|bc)*"|abc|{bc}
(a+?)*|aaa|{a}
"^(a|aa){0,2}$"|aaa|{a}
"^(aa|a|ab)*$"|aaab|{ab}
(a*?b*)(b*)$|abb|{a,bb}
a*b*?(b*)|abb|{bb}
(.*?)(\d+)(.*)|abc0123x|{abc,0,""}
(?:(.*?)(\d+)(.*)){1,1}|abc0123x|{abc,0123,x}
(a){0}(a*)|aa|{NULL,aa}
"(a)|(a)|(ab)"|ab|{NULL,NULL,ab}
(a?){3}|aa|{""}
(\y\w)*.(\w*$)|ab cd|{NULL,cd}
^https?://(?:www\.)?([^/]+)/.*$|http://www.x.org/a|{x.org}
(?<=a)(.*?)(b*)$|abb|{"",bb}

-- Nested counts may multiply to any size.
SELECT s ~ '^([a-z]{1,63}\.){1,127}$', regexp_match(s, '^(\w{1,63}\.){1,20}$') FROM (VALUES ('a'), ('www.example.org.'), (repeat('a.', 128)), (repeat('a', 64) || '.')) v(s);
----
?column?:bool|regexp_match:_text
f|NULL
t|{org.}
f|NULL
f|NULL

-- More states than are kept, and thousands of rounds.
SELECT regexp_count(s, '[0-7].{20}f'), regexp_match(s, '^(.|..)*$') FROM (SELECT string_agg(md5(n::text), '' ORDER BY n) FROM generate_series(1, 300) n) v(s);
----
regexp_count:int4|regexp_match:_text
185|{8c}
