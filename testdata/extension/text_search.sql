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
