CREATE SCHEMA fts;
----
CREATE SCHEMA

CREATE TEXT SEARCH DICTIONARY fts.stops (TEMPLATE = pg_catalog.simple, StopWords = german, Accept = false);
----
CREATE TEXT SEARCH DICTIONARY

CREATE TEXT SEARCH DICTIONARY stems (TEMPLATE = snowball, Language = 'english');
----
CREATE TEXT SEARCH DICTIONARY

CREATE TEXT SEARCH CONFIGURATION mine (COPY = pg_catalog.english);
----
CREATE TEXT SEARCH CONFIGURATION

CREATE TEXT SEARCH CONFIGURATION bare (PARSER = pg_catalog."default");
----
CREATE TEXT SEARCH CONFIGURATION

ALTER TEXT SEARCH CONFIGURATION mine ALTER MAPPING FOR asciiword, word WITH fts.stops, stems;
----
ALTER TEXT SEARCH CONFIGURATION

ALTER TEXT SEARCH CONFIGURATION mine DROP MAPPING FOR uint;
----
ALTER TEXT SEARCH CONFIGURATION

ALTER TEXT SEARCH CONFIGURATION bare ADD MAPPING FOR uint, tag WITH simple;
----
ALTER TEXT SEARCH CONFIGURATION

SELECT to_tsvector('mine', 'the cats und 12 dogs'), to_tsvector('bare', 'the <B> 12'), ts_lexize('fts.stops', 'cats'), 'fts.stops'::regdictionary::text;
----
to_tsvector:tsvector|to_tsvector:tsvector|ts_lexize:_text|text:text
'cat':2 'dog':4 'the':1|'12':2 '<b>':1|NULL|fts.stops

SELECT dictname, dictinitoption, tmplname, pg_ts_dict_is_visible(d.oid) FROM pg_ts_dict d JOIN pg_ts_template t ON t.oid = dicttemplate WHERE dictname IN ('stops', 'stems', 'simple', 'english_stem') ORDER BY 1;
----
dictname:name|dictinitoption:text|tmplname:name|pg_ts_dict_is_visible:bool
english_stem|language = 'english', stopwords = 'english'|snowball|t
simple|NULL|simple|t
stems|language = 'english'|snowball|t
stops|stopwords = 'german', accept = 'false'|simple|f

SELECT mapcfg::regconfig::text, maptokentype, mapseqno, mapdict::regdictionary::text FROM pg_ts_config_map WHERE mapcfg IN ('mine'::regconfig, 'russian'::regconfig) AND maptokentype < 4 ORDER BY 1, 2, 3;
----
mapcfg:text|maptokentype:int4|mapseqno:int4|mapdict:text
mine|1|1|fts.stops
mine|1|2|stems
mine|2|1|fts.stops
mine|2|2|stems
mine|3|1|simple
russian|1|1|english_stem
russian|2|1|russian_stem
russian|3|1|simple

ALTER TEXT SEARCH CONFIGURATION mine DROP MAPPING FOR uint;
----
ERROR 42704: mapping for token type "uint" does not exist

ALTER TEXT SEARCH CONFIGURATION mine DROP MAPPING IF EXISTS FOR uint;
----
NOTICE 00000: mapping for token type "uint" does not exist, skipping
ALTER TEXT SEARCH CONFIGURATION

ALTER TEXT SEARCH CONFIGURATION mine ADD MAPPING FOR noun WITH simple;
----
ERROR 22023: token type "noun" does not exist

ALTER TEXT SEARCH CONFIGURATION mine ADD MAPPING FOR uint WITH nothing;
----
ERROR 42704: text search dictionary "nothing" does not exist

CREATE TEXT SEARCH CONFIGURATION both_given (COPY = english, PARSER = default);
----
ERROR 42601: cannot specify both PARSER and COPY options

CREATE TEXT SEARCH DICTIONARY bad (TEMPLATE = snowball);
----
ERROR 22023: missing Language parameter

CREATE TEXT SEARCH DICTIONARY bad (TEMPLATE = snowball, language = klingon);
----
ERROR 42704: no Snowball stemmer available for language "klingon" and encoding "UTF8"

CREATE TEXT SEARCH DICTIONARY bad (TEMPLATE = simple, colour = red);
----
ERROR 22023: unrecognized simple dictionary parameter: "colour"

CREATE TEXT SEARCH DICTIONARY bad (language = english);
----
ERROR 42P17: text search template is required

CREATE TABLE notes (body text, v tsvector GENERATED ALWAYS AS (to_tsvector('mine', body)) STORED);
----
CREATE TABLE

CREATE INDEX notes_words ON notes (to_tsvector('mine', body));
----
CREATE INDEX

CREATE VIEW queries AS SELECT to_tsquery('mine', 'the & cats') AS q;
----
CREATE VIEW

INSERT INTO notes VALUES ('the cats');
----
INSERT 0 1

-- A change shows at once, and goes with its transaction.
BEGIN;
----
BEGIN

ALTER TEXT SEARCH DICTIONARY stems (StopWords = english);
----
ALTER TEXT SEARCH DICTIONARY

TABLE queries;
----
q:tsquery
'cat'

ALTER TEXT SEARCH DICTIONARY fts.stops (Accept, StopWords);
----
ALTER TEXT SEARCH DICTIONARY

TABLE queries;
----
q:tsquery
'the' & 'cats'

ROLLBACK;
----
ROLLBACK

TABLE queries;
----
q:tsquery
'the' & 'cat'

ALTER TEXT SEARCH CONFIGURATION mine ALTER MAPPING REPLACE stems WITH simple;
----
ALTER TEXT SEARCH CONFIGURATION

SET enable_seqscan = off;
----
SET

-- PostgreSQL leaves the index as it was, and misses the row.
-- ours
SELECT * FROM notes WHERE to_tsvector('mine', body) = 'the:1 cats:2';
----
body:text|v:tsvector
the cats|'cat':2 'the':1

ALTER TEXT SEARCH CONFIGURATION mine RENAME TO bare;
----
ERROR 42710: text search configuration "bare" already exists in schema "public"

ALTER TEXT SEARCH CONFIGURATION mine RENAME TO ours;
----
ALTER TEXT SEARCH CONFIGURATION

ALTER TEXT SEARCH CONFIGURATION ours SET SCHEMA fts;
----
ALTER TEXT SEARCH CONFIGURATION

ALTER TEXT SEARCH CONFIGURATION fts.ours OWNER TO CURRENT_USER;
----
ALTER TEXT SEARCH CONFIGURATION

COMMENT ON TEXT SEARCH CONFIGURATION fts.ours IS 'For notes';
----
COMMENT

SELECT pg_get_indexdef('notes_words'::regclass), pg_get_viewdef('queries'), obj_description('fts.ours'::regconfig, 'pg_ts_config');
----
pg_get_indexdef:text|pg_get_viewdef:text|obj_description:text
CREATE INDEX notes_words ON public.notes USING btree (to_tsvector('fts.ours'::regconfig, body))| SELECT to_tsquery('fts.ours'::regconfig, 'the & cats'::text) AS q;|For notes

SELECT pg_describe_object(classid, objid, objsubid) FROM pg_depend WHERE refobjid IN ('fts.ours'::regconfig, 'fts.stops'::regdictionary) ORDER BY 1;
----
pg_describe_object:text
default value for column v of table notes
index notes_words
rule _RETURN on view queries
text search configuration fts.ours

DROP TEXT SEARCH DICTIONARY fts.stops;
----
ERROR 2BP01: cannot drop text search dictionary fts.stops because other objects depend on it

DROP TEXT SEARCH DICTIONARY stems;
----
DROP TEXT SEARCH DICTIONARY

DROP TEXT SEARCH DICTIONARY IF EXISTS stems;
----
NOTICE 00000: text search dictionary "stems" does not exist, skipping
DROP TEXT SEARCH DICTIONARY

DROP VIEW queries;
----
DROP VIEW

ALTER TABLE notes DROP v;
----
ALTER TABLE

DROP TEXT SEARCH CONFIGURATION fts.ours;
----
ERROR 2BP01: cannot drop text search configuration fts.ours because other objects depend on it

DROP SCHEMA fts CASCADE;
----
NOTICE 00000: drop cascades to 3 other objects
DROP SCHEMA

SELECT to_regclass('notes_words'), count(*) FROM pg_ts_config WHERE cfgname = 'ours';
----
to_regclass:regclass|count:int8
NULL|0

-- ours
ALTER TEXT SEARCH CONFIGURATION english DROP MAPPING FOR uint;
----
ERROR 0A000: changing the built-in text search configuration english is not supported

-- ours
CREATE TEXT SEARCH DICTIONARY alike (TEMPLATE = synonym, synonyms = synonym_sample);
----
ERROR 0A000: the text search template synonym is not supported
