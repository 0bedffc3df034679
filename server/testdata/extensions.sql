CREATE SCHEMA kit;
CREATE EXTENSION citext;
CREATE EXTENSION hstore SCHEMA kit;
CREATE EXTENSION pg_trgm;
CREATE EXTENSION ltree;
CREATE EXTENSION pgcrypto;
CREATE EXTENSION "uuid-ossp" SCHEMA kit;
CREATE EXTENSION btree_gist;
CREATE EXTENSION unaccent;
CREATE EXTENSION fuzzystrmatch SCHEMA pg_catalog;
COMMENT ON EXTENSION fuzzystrmatch IS NULL;
COMMENT ON EXTENSION citext IS 'one'; COMMENT ON EXTENSION hstore IS 'two'; COMMENT ON EXTENSION pg_trgm IS NULL; COMMENT ON EXTENSION ltree IS NULL;
COMMENT ON EXTENSION pgcrypto IS NULL; COMMENT ON EXTENSION "uuid-ossp" IS NULL; COMMENT ON EXTENSION btree_gist IS NULL; COMMENT ON EXTENSION unaccent IS NULL;

CREATE DOMAIN address AS citext CHECK (VALUE ~ '@');
CREATE TABLE members (
    id uuid PRIMARY KEY DEFAULT kit.uuid_generate_v5(kit.uuid_ns_url(), 'x'),
    other uuid DEFAULT public.gen_random_uuid(),
    mail address UNIQUE,
    nicks citext[] DEFAULT '{}',
    role citext CHECK (role IN ('admin', 'guest')),
    tags kit.hstore DEFAULT '' CHECK (tags OPERATOR(kit.?) 'a'),
    path ltree,
    secret bytea GENERATED ALWAYS AS (digest(role::text, 'sha1')) STORED,
    flags bit(3) DEFAULT B'101', more varbit(8), at point DEFAULT point(1, 2), mac macaddr, due money DEFAULT 5
);
CREATE INDEX members_tag ON members ((tags OPERATOR(kit.->) 'a'), nlevel(path)) WHERE path <@ 'a.b';
CREATE VIEW near AS SELECT similarity(role, 'a') AS score, unaccent(role), soundex(role), tags['a'], at[0] FROM members WHERE role % 'a' AND role = 'Admin';
CREATE FUNCTION role_of(citext) RETURNS citext BEGIN ATOMIC SELECT max(role) FROM members WHERE role = $1; END;
INSERT INTO members (other, mail, role, tags, path, more, mac) VALUES (NULL, 'Ann@x', 'ADMIN', 'a=>NULL, "b c"=>d', 'a.b.c', '1', '08:00:2b:01:02:03');

CREATE TEXT SEARCH DICTIONARY kit.stops (TEMPLATE = simple, StopWords = french, Accept = false);
CREATE TEXT SEARCH CONFIGURATION plain_french (COPY = french);
ALTER TEXT SEARCH CONFIGURATION plain_french ALTER MAPPING FOR word, hword WITH kit.stops, unaccent, french_stem;
COMMENT ON TEXT SEARCH CONFIGURATION plain_french IS 'three';
CREATE TABLE articles (body text, language regconfig DEFAULT 'plain_french', kept tsvector, wanted tsquery DEFAULT 'a:* <-> !b',
    words tsvector GENERATED ALWAYS AS (setweight(to_tsvector('plain_french', body), 'A')) STORED);
CREATE INDEX articles_words ON articles (to_tsvector('plain_french', body));
CREATE TRIGGER kept BEFORE INSERT ON articles FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(kept, 'pg_catalog.english', body);
CREATE VIEW matches AS SELECT ts_rank(words, wanted) FROM articles WHERE words @@ !!to_tsquery('plain_french', 'x');
INSERT INTO articles VALUES ('les hôtels étaient fermés');

CREATE COLLATION kit.bytes (locale = 'C');
COMMENT ON COLLATION kit.bytes IS 'by code point';
CREATE DOMAIN code AS text COLLATE "POSIX";
CREATE TABLE codes (a text COLLATE kit.bytes, b varchar(5) COLLATE "C.utf8" CHECK (b COLLATE "C" > 'a'), c code, d text) PARTITION BY RANGE (d COLLATE "C");
CREATE INDEX ON codes (a COLLATE "C" DESC, lower(b) COLLATE "POSIX", c);
CREATE VIEW ordered AS SELECT a COLLATE "C" AS a, upper(b COLLATE kit.bytes) || 'x' AS b FROM codes ORDER BY d COLLATE "POSIX";
