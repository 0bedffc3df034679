CREATE SCHEMA accents;
----
CREATE SCHEMA

CREATE EXTENSION unaccent SCHEMA accents;
----
CREATE EXTENSION

CREATE TEXT SEARCH CONFIGURATION plain (COPY = french);
----
CREATE TEXT SEARCH CONFIGURATION

ALTER TEXT SEARCH CONFIGURATION plain ALTER MAPPING FOR word, hword, hword_part WITH accents.unaccent, french_stem;
----
ALTER TEXT SEARCH CONFIGURATION

SELECT to_tsvector('plain', 'les hôtels de la côte'), ts_lexize('accents.unaccent', 'hôtel'), ts_lexize('accents.unaccent', 'hotel');
----
to_tsvector:tsvector|ts_lexize:_text|ts_lexize:_text
'cot':5 'hotel':2 'le':1|{hotel}|NULL

SELECT ts_headline('plain', 'les hôtels', to_tsquery('plain', 'hotel')), dictionary::text, lexemes FROM ts_debug('plain', 'hôtels');
----
ts_headline:text|dictionary:text|lexemes:_text
les <b>hôtels</b>|accents.unaccent|{hotels}

SELECT accents.unaccent('accents.unaccent'::regdictionary, 'côte'), accents.unaccent('english_stem'::regdictionary, 'cats');
----
unaccent:text|unaccent:text
cote|cat

ALTER EXTENSION unaccent SET SCHEMA public;
----
ALTER EXTENSION

SELECT 'public.unaccent'::regdictionary::text;
----
text:text
unaccent

DROP TEXT SEARCH DICTIONARY unaccent;
----
ERROR 2BP01: cannot drop text search dictionary unaccent because extension unaccent requires it

DROP EXTENSION unaccent;
----
ERROR 2BP01: cannot drop extension unaccent because other objects depend on it

DROP EXTENSION unaccent CASCADE;
----
NOTICE 00000: drop cascades to text search configuration plain
DROP EXTENSION

SELECT count(*) FROM pg_ts_dict WHERE dictname = 'unaccent';
----
count:int8
0
