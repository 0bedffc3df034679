CREATE TABLE docs (id int PRIMARY KEY, title varchar(50), body text, v tsvector GENERATED ALWAYS AS (setweight(to_tsvector('english', title), 'A') || to_tsvector('english', coalesce(body, ''))) STORED);
----
CREATE TABLE

CREATE INDEX docs_words ON docs (to_tsvector('english', body));
----
CREATE INDEX

INSERT INTO docs VALUES (1, 'Cats', 'They chase rats'), (2, 'Rats', 'They flee cats and cats'), (3, 'Dogs', NULL);
----
INSERT 0 3

SELECT id, v, ts_rank(v, q) FROM docs, websearch_to_tsquery('english', 'cat') q WHERE v @@ q ORDER BY 3 DESC;
----
id:int4|v:tsvector|ts_rank:float4
1|'cat':1A 'chase':3 'rat':4|0.6079271
2|'cat':4,6 'flee':3 'rat':1A|0.075990885

SELECT id FROM docs WHERE to_tsvector('english', body) = to_tsvector('english', 'we chased rat');
----
id:int4
1

SELECT pg_get_indexdef('docs_words'::regclass), pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'docs'::regclass;
----
pg_get_indexdef:text|pg_get_expr:text
CREATE INDEX docs_words ON public.docs USING btree (to_tsvector('english'::regconfig, body))|"(setweight(to_tsvector('english'::regconfig, (title)::text), 'A'::\"char\") || to_tsvector('english'::regconfig, COALESCE(body, ''::text)))"

-- The default configuration is a setting, so nothing stored may depend on it.
CREATE INDEX ON docs (to_tsvector(body));
----
ERROR 42P17: functions in index expression must be marked IMMUTABLE

CREATE TABLE films (title text, plot varchar, language regconfig DEFAULT 'german', words tsvector, own tsvector);
----
CREATE TABLE

CREATE TRIGGER words BEFORE INSERT OR UPDATE ON films FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger('words', 'pg_catalog.english', 'title', 'plot');
----
CREATE TRIGGER

CREATE TRIGGER own BEFORE INSERT OR UPDATE ON films FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger_column(own, language, title);
----
CREATE TRIGGER

INSERT INTO films (title, plot) VALUES ('Die Katzen', 'running cats'), (NULL, NULL) RETURNING words, own, language::text;
----
words:tsvector|own:tsvector|language:text
'cat':4 'die':1 'katzen':2 'run':3|'katz':2|german
""|""|german

-- It leaves the vector alone unless the update sets one of its sources.
UPDATE films SET words = 'kept', own = 'kept' WHERE title IS NOT NULL RETURNING words, own;
----
words:tsvector|own:tsvector
'kept'|'kept'

UPDATE films SET plot = plot WHERE title IS NOT NULL RETURNING words, own;
----
words:tsvector|own:tsvector
'cat':4 'die':1 'katzen':2 'run':3|'kept'

INSERT INTO films (language) VALUES (NULL);
----
ERROR 22004: configuration column "language" must not be null

SELECT pg_get_triggerdef(oid), tgfoid::regproc::text FROM pg_trigger WHERE tgrelid = 'films'::regclass ORDER BY tgname;
----
pg_get_triggerdef:text|tgfoid:text
CREATE TRIGGER own BEFORE INSERT OR UPDATE ON public.films FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger_column('own', 'language', 'title')|tsvector_update_trigger_column
CREATE TRIGGER words BEFORE INSERT OR UPDATE ON public.films FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger('words', 'pg_catalog.english', 'title', 'plot')|tsvector_update_trigger

CREATE TRIGGER bad BEFORE INSERT ON films FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(words, english, title);
----
CREATE TRIGGER

INSERT INTO films DEFAULT VALUES;
----
ERROR 22023: text search configuration name "english" must be schema-qualified

CREATE OR REPLACE TRIGGER bad BEFORE INSERT ON films FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(title, 'pg_catalog.english', title);
----
CREATE TRIGGER

INSERT INTO films DEFAULT VALUES;
----
ERROR 42804: column "title" is not of tsvector type

CREATE OR REPLACE TRIGGER bad BEFORE INSERT ON films FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(words, 'pg_catalog.english', nothing);
----
CREATE TRIGGER

INSERT INTO films DEFAULT VALUES;
----
ERROR 42703: column "nothing" does not exist

-- ours
SELECT tsvector_update_trigger();
----
ERROR 0A000: trigger functions can only be called as triggers

-- ours
DROP FUNCTION tsvector_update_trigger();
----
ERROR 0A000: changing the built-in function tsvector_update_trigger is not supported
