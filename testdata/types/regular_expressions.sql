-- A lookaround costs no backtracking, however the rest of the pattern nests.
SELECT 'thequickbrownfoxjumpsover!' ~ '^(?!-)([a-z0-9]+-?)+$', 'The quick brown fox jumps over the lazy dog.' ~ '^(?=.{3,})(\w+\s?)*$';
----
?column?:bool|?column?:bool
f|f

-- Nor does a long text.
SELECT substring(repeat('x', 40000) || '123-' FROM '(?<=\d{3})-'), substring(repeat('x', 40000) || 'id: 7' FROM '(?<=id:\s*)\d+');
----
substring:text|substring:text
-|7

SELECT repeat('x', 600000) ~ '^(?!.*foo)', repeat('lorem ipsum ', 50000) ~ '\m(foo|bar)\M', regexp_count(repeat('(ab) cd ', 5000), '(?<=\().*?(?=\))');
----
?column?:bool|?column?:bool|regexp_count:int4
t|f|5000

-- Each text has its own places, and lookarounds nest.
SELECT s, regexp_replace(s, '(?<![0-9])(?<=a(?!c).)b', '_', 'g') FROM (VALUES ('axb acb a1b'), ('b axbayb'), (''), ('aéb')) v (s);
----
s:text|regexp_replace:text
axb acb a1b|ax_ acb a1b
b axbayb|b ax_ay_
""|""
aéb|aé_

SELECT regexp_replace('1234567', '(?<=\d)(?=(?:\d{3})+$)', ',', 'g'), regexp_split_to_array('oneTwoThree', '(?=[A-Z])');
----
regexp_replace:text|regexp_split_to_array:_text
1,234,567|{one,Two,Three}

-- Groups beside one divide a match as they do without it.
SELECT regexp_match('abcd', '(a|ab)(b?c)(?=d)');
----
regexp_match:_text
{ab,c}

-- With a back reference.
SELECT regexp_match('say the the end', '\m(\w+) \1(?= )'), regexp_count(repeat('"ab" ', 3000), '(?:)*?(["]).*?\1');
----
regexp_match:_text|regexp_count:int4
{the}|3000

-- Comments, and collating elements of one character.
SELECT 'foo' ~ '^f(?#c)o(?#d)+$', '-' ~ '[[.-.]a]', 'e' ~ '[[=e=]]', 'c' ~ '[[.a.]-d]';
----
?column?:bool|?column?:bool|?column?:bool|?column?:bool
t|t|t|t

SELECT 'a' ~ '[a-z-0-9]';
----
ERROR 2201B: invalid regular expression: invalid character range

-- Patterns that take turns.
SELECT count(*) FILTER (WHERE n::text ~ ('^' || n % 40 || '$')), count(*) FILTER (WHERE n::text ~ ANY (ARRAY['^1.$', '7$', '^9'])) FROM generate_series(1, 200) n;
----
count:int8|count:int8
39|39

-- A list of patterns, with NULLs among them and among the texts.
SELECT s, s LIKE ANY (ARRAY['a%', '%c']), s LIKE ANY (ARRAY[NULL, 'a%']), s NOT LIKE ALL (ARRAY['a%', NULL]), s ~ ALL (ARRAY['b', '^a']), s LIKE ANY ('{}'), s LIKE ALL (NULL::text[]) FROM (VALUES ('ab'), ('bc'), ('x'), (NULL)) v (s);
----
s:text|?column?:bool|?column?:bool|?column?:bool|?column?:bool|?column?:bool|?column?:bool
ab|t|t|f|t|f|NULL
bc|t|NULL|NULL|f|f|NULL
x|f|NULL|NULL|f|f|NULL
NULL|NULL|NULL|NULL|NULL|f|NULL
