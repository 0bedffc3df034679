CREATE TABLE words (id int PRIMARY KEY, plain text, de varchar(20) COLLATE "de-x-icu", sv text COLLATE "sv-x-icu", c text COLLATE "C", padded char(8) COLLATE "de-x-icu")
INSERT INTO words SELECT n, w, w, w, w, w FROM unnest('{zebra,Äpfel,apple,Zoo,öl,Ost,straße,Strasse,a b,A,a,é,f,10,9,"",NULL}'::text[]) WITH ORDINALITY u (w, n)
SELECT plain FROM words ORDER BY plain
SELECT de FROM words ORDER BY de DESC
SELECT sv FROM words ORDER BY 1 LIMIT 15 OFFSET 1
SELECT c FROM words ORDER BY c
SELECT id FROM words ORDER BY padded, id
SELECT c FROM words ORDER BY c COLLATE "sv-x-icu"
SELECT de FROM words ORDER BY de || '!', id
SELECT id FROM words ORDER BY coalesce(de, plain)::text
SELECT id FROM words ORDER BY CASE WHEN id > 3 THEN plain ELSE sv END
SELECT id FROM words ORDER BY ARRAY[de], id
SELECT id FROM words ORDER BY (de, id)
SELECT min(de), max(de), max(sv), max(plain), max(c), max(de COLLATE "C"), min(greatest(de, 'b')), max(least(sv, 'Z')) FROM words
SELECT string_agg(de, '' ORDER BY de), array_agg(DISTINCT sv), percentile_disc(0.3) WITHIN GROUP (ORDER BY de) FROM words
SELECT id, rank() OVER (ORDER BY de), max(sv) OVER (ORDER BY id) FROM words ORDER BY id
SELECT 'a' < 'B', 'a' < 'B' COLLATE "C", 'a'::varchar < 'B' COLLATE "en-x-icu", 1::text || 'a' < '1B', 'a' < ANY ('{B}'), 'a'::name < 'B'
SELECT * FROM jsonb_object_keys('{"B": 1, "a": 2}') ORDER BY 1
SELECT unnest('{B,a}'::text[]) ORDER BY 1
SELECT * FROM (VALUES ('B'), ('a')) v ORDER BY 1
SELECT plain FROM words WHERE id < 4 UNION SELECT sv FROM words WHERE id < 6 UNION ALL SELECT 'b' ORDER BY 1
WITH RECURSIVE r (w) AS (SELECT 'B' COLLATE "de-x-icu" UNION SELECT 'a' FROM r) SELECT * FROM r ORDER BY w
SELECT id FROM words WHERE de < sv
SELECT id FROM words ORDER BY de || sv
SELECT upper(de), upper(c), lower('I' COLLATE "tr-x-icu"), initcap(de), de ILIKE 'ä%' FROM words ORDER BY id
CREATE INDEX ON words (de)
CREATE INDEX ON words (c COLLATE "sv-x-icu")
CREATE UNIQUE INDEX ON words (plain)
CREATE INDEX ON words (padded)
SET enable_seqscan = off
SELECT de FROM words WHERE de > 'b' AND de < 'T' ORDER BY de
SELECT de FROM words WHERE de COLLATE "C" > 'b' ORDER BY de COLLATE "C"
SELECT id FROM words WHERE de < 'b' COLLATE "C" OR de LIKE 'Z%' ORDER BY id
SELECT c FROM words WHERE c COLLATE "sv-x-icu" > 'z' ORDER BY c
SELECT id FROM words WHERE de IN ('a', 'öl', 'ol') OR de = ANY ('{Zoo}') OR padded = 'f ' ORDER BY id
SELECT id FROM words WHERE plain >= 'a' AND plain < 'g' ORDER BY plain
SELECT a.id, b.id FROM words a JOIN words b ON a.de = b.plain JOIN words x ON x.c = b.plain ORDER BY 1
SELECT max(de), min(c) FROM words
INSERT INTO words (id, plain) VALUES (99, 'öl') ON CONFLICT (plain) DO UPDATE SET id = 98 RETURNING id
RESET enable_seqscan
SET enable_hashjoin = off
SET enable_nestloop = off
SELECT a.id, b.id FROM words a JOIN words b ON a.plain = b.sv ORDER BY a.plain
RESET ALL
ALTER TABLE words ALTER de TYPE text COLLATE "sv-x-icu"
SET enable_seqscan = off
SELECT de FROM words WHERE de > 'z' ORDER BY de
RESET ALL
CREATE TABLE parts (w text CHECK (w >= 'a' OR w < 'A')) PARTITION BY RANGE (w COLLATE "de-x-icu")
CREATE TABLE early PARTITION OF parts FOR VALUES FROM (MINVALUE) TO ('m')
CREATE TABLE late PARTITION OF parts FOR VALUES FROM ('m') TO (MAXVALUE)
INSERT INTO parts VALUES ('äpfel'), ('öl'), ('zoo')
INSERT INTO parts VALUES ('Zoo')
SELECT tableoid::regclass, w FROM parts WHERE w COLLATE "C" > 'x' ORDER BY w
SELECT w FROM parts WHERE w COLLATE "de-x-icu" < 'b'
CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false)
CREATE COLLATION numbers (provider = icu, locale = 'en-u-kn-true')
CREATE COLLATION phones (provider = icu, locale = 'de-u-co-phonebk')
SELECT w FROM unnest('{a10,a9,A1}'::text[]) w ORDER BY w COLLATE numbers
SELECT w FROM unnest('{öa,od,of}'::text[]) w ORDER BY w COLLATE phones
CREATE TABLE users (mail varchar(20) COLLATE blind UNIQUE, code char(3) COLLATE blind)
INSERT INTO users VALUES ('Ann', 'a'), ('änn', 'A'), ('ZOO', 'b')
INSERT INTO users VALUES ('ANN')
SELECT mail FROM users WHERE mail = 'aNN' OR mail IN ('zoo', 'x') ORDER BY mail
SELECT mail FROM users WHERE mail COLLATE "C" = 'aNN'
SELECT count(DISTINCT code), count(DISTINCT plain COLLATE blind) FROM users, words
SELECT count(*) FROM users GROUP BY code ORDER BY 1
SELECT mail, id FROM users JOIN words ON mail = plain
SELECT id FROM words WHERE plain IN (SELECT mail FROM users) OR plain IN ('APPLE' COLLATE blind, 'x') ORDER BY id
SELECT mail ~ 'a' FROM users
CREATE EXTENSION citext
SELECT w FROM unnest('{Zoo,öl,apple}'::citext[]) w ORDER BY w
CREATE FUNCTION below(a text, b text) RETURNS bool LANGUAGE plpgsql AS $$ DECLARE own text := a; BEGIN RETURN a < b AND own < 'B'; END $$
SELECT below('a', 'B'), below('a' COLLATE "C", 'B'), below('A' COLLATE "de-x-icu", 'a')
CREATE VIEW sorted AS SELECT plain COLLATE phones AS w FROM words WHERE id < 7
SELECT w, pg_collation_for(w) FROM sorted ORDER BY w
CREATE TABLE notes (LIKE pg_description)
CREATE INDEX ON notes (description)
INSERT INTO notes VALUES (0, 0, 0, 'B'), (0, 0, 0, 'a'), (0, 0, 0, 'c')
SET enable_seqscan = off
SELECT description FROM notes WHERE description COLLATE "default" > 'a' ORDER BY description COLLATE "default"
