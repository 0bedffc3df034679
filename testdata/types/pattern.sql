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
