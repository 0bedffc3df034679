CREATE EXTENSION pg_trgm;
----
CREATE EXTENSION

CREATE EXTENSION fuzzystrmatch;
----
CREATE EXTENSION

CREATE EXTENSION unaccent;
----
CREATE EXTENSION

SELECT show_trgm('A cat, a CAT!'), similarity('word', 'two words'), word_similarity('word', 'two words'), strict_word_similarity('word', 'two words');
----
show_trgm:_text|similarity:float4|word_similarity:float4|strict_word_similarity:float4
{"  a","  c"," a "," ca","at ",cat}|0.36363637|0.8|0.5714286

SHOW pg_trgm.similarity_threshold;
----
pg_trgm.similarity_threshold:text
0.3

CREATE TABLE names (name text);
----
CREATE TABLE

INSERT INTO names VALUES ('Smith'), ('Smythe'), ('Schmidt'), ('Knight'), ('Thompson'), ('Wright');
----
INSERT 0 6

SELECT name FROM names WHERE name % 'smith';
----
name:text
Smith

SET pg_trgm.similarity_threshold = 0.1;
----
SET

SELECT name, name <-> 'smith' FROM names WHERE name % 'smith' ORDER BY 2, 1;
----
name:text|?column?:float4
Smith|0
Smythe|0.8181818

SET pg_trgm.similarity_threshold = 2;
----
ERROR 22023: 2 is outside the valid range for parameter "pg_trgm.similarity_threshold" (0 .. 1)

SELECT set_limit(0.5), show_limit();
----
set_limit:float4|show_limit:float4
0.5|0.5

RESET pg_trgm.similarity_threshold;
----
RESET

SELECT name, setting FROM pg_settings WHERE name LIKE 'pg\_trgm%' ORDER BY 1;
----
name:text|setting:text
pg_trgm.similarity_threshold|0.3
pg_trgm.strict_word_similarity_threshold|0.5
pg_trgm.word_similarity_threshold|0.6

SELECT name, soundex(name), metaphone(name, 10), difference(name, 'Smith'), levenshtein(name, 'Smith') FROM names;
----
name:text|soundex:text|metaphone:text|difference:int4|levenshtein:int4
Smith|S530|SM0|4|0
Smythe|S530|SM0|4|2
Schmidt|S530|SKMTT|4|4
Knight|K523|NFT|1|4
Thompson|T512|0MPSN|1|7
Wright|W623|RFT|0|4

SELECT unaccent('Hôtel Straße Łódź Ærø “ﬁn” ½ ёж Ελλάδα 東京'), unaccent('unaccent', 'é');
----
unaccent:text|unaccent:text
Hotel Strasse Lodz AEro "fin" 1/2 еж Ελλαδα 東京|e

SELECT name, metaphone(name, 9), dmetaphone(name), dmetaphone_alt(name) FROM unnest('{Mitchell,bicycle,Schneider,Jose,Cabrillo,Caesar,Michael,Bacci,Edge,laugh,Tagliaro,Xavier,Filipowicz,Breaux,Rogier,Zhao,Thumb,Wasserman}'::text[]) name;
----
name:text|metaphone:text|dmetaphone:text|dmetaphone_alt:text
Mitchell|MTXL|MXL|MXL
bicycle|BSKL|PSKL|PSKL
Schneider|SKNTR|XNTR|SNTR
Jose|JS|HS|HS
Cabrillo|KBRL|KPRL|KPR
Caesar|KSR|SSR|SSR
Michael|MXL|MKL|MXL
Bacci|BKS|PX|PX
Edge|EJ|AJ|AJ
laugh|LF|LF|LF
Tagliaro|TKLR|TKLR|TLR
Xavier|SFR|SF|SFR
Filipowicz|FLPWKS|FLPT|FLPF
Breaux|BRKS|PR|PR
Rogier|RJR|RJ|RJR
Zhao|SH|J|J
Thumb|0M|0M|TM
Wasserman|WSRMN|ASRM|FSRM

CREATE TEXT SEARCH CONFIGURATION plain (COPY = simple);
----
CREATE TEXT SEARCH CONFIGURATION

ALTER TEXT SEARCH CONFIGURATION plain ALTER MAPPING FOR word WITH unaccent, simple;
----
ALTER TEXT SEARCH CONFIGURATION

SELECT to_tsvector('plain', 'Hôtel de la Mer'), to_tsquery('plain', 'hôtel:*'), ts_lexize('unaccent', 'é'), ts_lexize('unaccent', 'e'), unaccent('public.unaccent'::regdictionary, 'é');
----
to_tsvector:tsvector|to_tsquery:tsquery|ts_lexize:_text|ts_lexize:_text|unaccent:text
'de':2 'hotel':1 'la':3 'mer':4|'hotel':*|{e}|NULL|e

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
