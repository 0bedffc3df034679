SET default_text_search_config = 'pg_catalog.english';
----
SET

SELECT to_tsvector('The quick foxes were jumping over well-known dogs'), to_tsvector('simple', 'The quick foxes'), get_current_ts_config();
----
to_tsvector:tsvector|to_tsvector:tsvector|get_current_ts_config:regconfig
'dog':10 'fox':3 'jump':5 'known':9 'quick':2 'well':8 'well-known':7|'foxes':3 'quick':2 'the':1|english

SELECT alias, token, dictionaries::text, dictionary::text, lexemes FROM ts_debug('<b class="x">Mail</b> me@example.org of http://example.org:80/a?b=1 -1.5e3 v2 1.2.3 /usr/bin &lt; up-to-d8') WITH ORDINALITY ORDER BY ordinality;
----
alias:text|token:text|dictionaries:text|dictionary:text|lexemes:_text
tag|<b class="x">|{}|NULL|NULL
asciiword|Mail|{english_stem}|english_stem|{mail}
tag|</b>|{}|NULL|NULL
blank|" "|{}|NULL|NULL
email|me@example.org|{simple}|simple|{me@example.org}
blank|" "|{}|NULL|NULL
asciiword|of|{english_stem}|english_stem|{}
blank|" "|{}|NULL|NULL
protocol|http://|{}|NULL|NULL
url|example.org:80/a?b=1|{simple}|simple|{example.org:80/a?b=1}
host|example.org:80|{simple}|simple|{example.org:80}
url_path|/a?b=1|{simple}|simple|{/a?b=1}
blank|" "|{}|NULL|NULL
sfloat|-1.5e3|{simple}|simple|{-1.5e3}
blank|" "|{}|NULL|NULL
numword|v2|{simple}|simple|{v2}
blank|" "|{}|NULL|NULL
version|1.2.3|{simple}|simple|{1.2.3}
blank|" "|{}|NULL|NULL
file|/usr/bin|{simple}|simple|{/usr/bin}
blank|" "|{}|NULL|NULL
entity|&lt;|{}|NULL|NULL
blank|" "|{}|NULL|NULL
numhword|up-to-d8|{simple}|simple|{up-to-d8}
hword_asciipart|up|{english_stem}|english_stem|{}
blank|-|{}|NULL|NULL
hword_asciipart|to|{english_stem}|english_stem|{}
blank|-|{}|NULL|NULL
hword_numpart|d8|{simple}|simple|{d8}

SELECT * FROM ts_token_type('default') ORDER BY 1;
----
tokid:int4|alias:text|description:text
1|asciiword|Word, all ASCII
2|word|Word, all letters
3|numword|Word, letters and digits
4|email|Email address
5|url|URL
6|host|Host
7|sfloat|Scientific notation
8|version|Version number
9|hword_numpart|Hyphenated word part, letters and digits
10|hword_part|Hyphenated word part, all letters
11|hword_asciipart|Hyphenated word part, all ASCII
12|blank|Space symbols
13|tag|XML tag
14|protocol|Protocol head
15|numhword|Hyphenated word, letters and digits
16|asciihword|Hyphenated word, all ASCII
17|hword|Hyphenated word, all letters
18|url_path|URL path
19|file|File or path name
20|float|Decimal notation
21|int|Signed integer
22|uint|Unsigned integer
23|entity|XML entity

SELECT * FROM ts_parse('other', 'a');
----
ERROR 42704: text search parser "other" does not exist

SELECT to_tsvector('german', 'die häuser der straßen'), to_tsvector('french', 'les chevaux étaient mangés'), to_tsvector('russian', 'и красивые ёлки books'), to_tsvector('spanish', 'las canciones');
----
to_tsvector:tsvector|to_tsvector:tsvector|to_tsvector:tsvector|to_tsvector:tsvector
'haus':2 'strass':4|'cheval':2 'le':1 'mang':4|'book':4 'елк':3 'красив':2|'cancion':2

SELECT ts_lexize('english_stem', 'Stars'), ts_lexize('english_stem', 'the'), ts_lexize('simple', 'Stars');
----
ts_lexize:_text|ts_lexize:_text|ts_lexize:_text
{star}|{}|{stars}

-- A stop word leaves a gap in a phrase.
SELECT to_tsquery('cats:*A <-> the <-> (rats | of) & !the'), plainto_tsquery('The Fat & Rats'), phraseto_tsquery('cats of the well-known kind');
----
to_tsquery:tsquery|plainto_tsquery:tsquery|phraseto_tsquery:tsquery
'cat':*A <2> 'rat'|'fat' & 'rat'|'cat' <3> 'well-known' <-> 'well' <-> 'known' <-> 'kind'

SELECT websearch_to_tsquery('"sad cats" or fat -rats (dogs'), websearch_to_tsquery('or or or "');
----
NOTICE 00000: text-search query contains only stop words or doesn't contain lexemes, ignored
websearch_to_tsquery:tsquery|websearch_to_tsquery:tsquery
"'sad' <-> 'cat' | 'fat' & !'rat' & 'dog'"|""

SELECT to_tsquery('the');
----
NOTICE 00000: text-search query contains only stop words or doesn't contain lexemes, ignored
to_tsquery:tsquery
""

SELECT to_tsquery('fat cats');
----
ERROR 42601: syntax error in tsquery: "fat cats"

SELECT 'fat cats' @@ 'cat', 'fat cats'::text @@ 'cats'::tsquery, to_tsvector('fat cats') @@ to_tsquery('cats');
----
?column?:bool|?column?:bool|?column?:bool
t|f|t

SELECT to_tsvector('a ' || repeat('x', 2047) || ' cat');
----
NOTICE 54000: word is too long to be indexed
to_tsvector:tsvector
'cat':2

SELECT length(to_tsvector(repeat('cat ', 300))::text), to_tsvector(repeat('a ', 17000) || 'cat dog cat');
----
length:int4|to_tsvector:tsvector
917|'cat':16383 'dog':16383

SELECT to_tsvector('{"b": "fat cats", "a": ["rats", 1, true]}'::json), to_tsvector('{"b": "fat cats", "a": ["rats", 1, true]}'::jsonb), jsonb_to_tsvector('{"cats": 1, "b": true}', '"all"');
----
to_tsvector:tsvector|to_tsvector:tsvector|jsonb_to_tsvector:tsvector
'cat':2 'fat':1 'rat':4|'cat':4 'fat':3 'rat':1|'1':7 'b':1 'cat':5 'true':3

SELECT json_to_tsvector('{}', '["nothing"]');
----
ERROR 22023: wrong flag in flag array: "nothing"

SELECT ts_headline('The <i>fat</i> cats ate well-known rats', to_tsquery('cat & known')), ts_headline('The <i>fat</i> cats', to_tsquery('cat'), 'HighlightAll=true, StartSel=*, StopSel=*');
----
ts_headline:text|ts_headline:text
The  fat  <b>cats</b> ate well-<b>known</b> rats|The <i>fat</i> *cats*

SELECT ts_headline(repeat('some other words ', 9) || 'cats ' || repeat('more filler text ', 9) || 'rats', to_tsquery('cat | rat'), options) FROM unnest(ARRAY['MaxWords=6, MinWords=3', 'MaxWords=6, MinWords=3, MaxFragments=2']) options ORDER BY options;
----
ts_headline:text
<b>cats</b> more filler
other words <b>cats</b> more filler text ... filler text <b>rats</b>

SELECT ts_headline('{"cats": ["fat cats", 1]}'::json, to_tsquery('cat')), ts_headline('{"cats": ["fat cats", 1]}'::jsonb, to_tsquery('cat'));
----
ts_headline:json|ts_headline:jsonb
{"cats":["fat <b>cats</b>",1]}|{"cats": ["fat <b>cats</b>", 1]}

SELECT ts_headline('a', 'a', 'MinWords=40');
----
ERROR 42725: function ts_headline(unknown, unknown, unknown) is not unique

SELECT ts_headline('a', 'a', 'Colour=red');
----
ERROR 42725: function ts_headline(unknown, unknown, unknown) is not unique

SELECT ts_headline('a', 'a', 'MaxWords');
----
ERROR 42725: function ts_headline(unknown, unknown, unknown) is not unique

SELECT to_tsvector('klingon', 'a');
----
ERROR 42704: text search configuration "klingon" does not exist

SET default_text_search_config = simple;
----
SET

SELECT to_tsvector('The cats');
----
to_tsvector:tsvector
'cats':2 'the':1

-- ours
SELECT to_tsvector('yiddish', 'a');
----
ERROR 0A000: the Snowball stemmer for language "yiddish" is not supported
