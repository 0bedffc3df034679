SELECT upper('émile ß ǆ'), lower('ÉMILE İ ΟΔΟΣ'), initcap('éMILE ÿves-ñu 1é');
----
upper:text|lower:text|initcap:text
ÉMILE ß Ǆ|émile i οδοσ|Émile Ÿves-Ñu 1é

SELECT 'ÉMILE' ILIKE 'émi%', 'É' ~* '[à-ü]', 'É' ~ '[à-ü]', 'é' ~ '^\w$', 'é' ~ '[^[:alpha:]]', 'É' ~ '[[:upper:]]', '«' ~ '[[:punct:]]', '٣' ~ '\d';
----
?column?:bool|?column?:bool|?column?:bool|?column?:bool|?column?:bool|?column?:bool|?column?:bool|?column?:bool
t|t|f|t|f|t|t|f

SELECT regexp_replace('café été, x', '\y', '|', 'g'), regexp_matches('un été chaud', '\m(é\w+)\M'), regexp_split_to_array('a' || chr(8195) || 'é', '\s'), 'éa' ~ '\ma', 'éÉ' ~* '(é)\1';
----
regexp_replace:text|regexp_matches:_text|regexp_split_to_array:_text|?column?:bool|?column?:bool
"|café| |été|, |x|"|{été}|{a,é}|f|t

SELECT regexp_replace(v, '[\W]', '.', 'g') FROM unnest('{a-b,é-ü,c-d}'::text[]) v;
----
regexp_replace:text
a.b
é.ü
c.d

-- The order is still that of code points.
SELECT v FROM unnest('{é,Z,a,É}'::text[]) v ORDER BY v;
----
v:text
Z
a
É
é

-- C knows only ASCII, and a name is in C.
SELECT upper('é' COLLATE "C"), upper(('é' COLLATE "C") || 'è'), 'É' ILIKE 'é' COLLATE "POSIX", upper('é'::name), upper('é'::name COLLATE "default");
----
upper:text|upper:text|?column?:bool|upper:text|upper:text
é|éè|f|é|É

CREATE TABLE words (plain text, ascii text COLLATE "C", posix varchar(9) COLLATE "POSIX", loud text GENERATED ALWAYS AS (upper(plain)) STORED, CHECK (plain !~* '^ö'));
----
CREATE TABLE

CREATE UNIQUE INDEX ON words (lower(plain));
----
CREATE INDEX

CREATE UNIQUE INDEX words_ascii ON words (lower(ascii), plain COLLATE "C");
----
CREATE INDEX

INSERT INTO words VALUES ('É', 'É', 'É'), ('x', 'é', 'é');
----
INSERT 0 2

INSERT INTO words VALUES ('é');
----
ERROR 23505: duplicate key value violates unique constraint "words_lower_idx"

INSERT INTO words VALUES ('Öl');
----
ERROR 23514: new row for relation "words" violates check constraint "words_plain_check"

SELECT plain, loud FROM words WHERE lower(plain) = 'é';
----
plain:text|loud:text
É|É

SELECT lower(a), lower(a || p), lower(coalesce(p, a)), lower(a COLLATE "C.utf8"), pg_collation_for(a || p) FROM (SELECT ascii, plain FROM words) w (a, p);
----
lower:text|lower:text|lower:text|lower:text|pg_collation_for:text
É|ÉÉ|É|é|"\"C\""
é|éx|x|é|"\"C\""

SELECT ascii || posix FROM words;
----
?column?:text
ÉÉ
éé

SELECT lower(ascii || posix) FROM words;
----
ERROR 42P22: could not determine which collation to use for lower() function

SELECT ascii < posix FROM words;
----
ERROR 42P22: could not determine which collation to use for string comparison

SELECT 'a' COLLATE "C" < 'b' COLLATE "POSIX";
----
ERROR 42P21: collation mismatch between explicit collations "C" and "POSIX"

CREATE TABLE mixed AS SELECT ascii || posix AS both_of_them FROM words;
----
ERROR 42P22: no collation was derived for column "both_of_them" with collatable type text

SELECT 1 COLLATE "C";
----
ERROR 42804: collations are not supported by type integer

SELECT 'a' COLLATE nothing;
----
ERROR 42704: collation "nothing" for encoding "UTF8" does not exist

CREATE FUNCTION shout(t text) RETURNS text LANGUAGE plpgsql AS $$ DECLARE c text COLLATE "C" := t; BEGIN RETURN upper(t) || upper(c); END $$;
----
CREATE FUNCTION

SELECT shout('é'), shout('é' COLLATE "C");
----
shout:text|shout:text
Éé|éé

ALTER TABLE words ALTER ascii TYPE text;
----
ALTER TABLE

SELECT pg_get_indexdef('words_ascii'::regclass);
----
pg_get_indexdef:text
CREATE UNIQUE INDEX words_ascii ON public.words USING btree (lower(ascii), plain COLLATE "C")

INSERT INTO words VALUES ('y', 'É');
----
INSERT 0 1

SELECT plain FROM words WHERE lower(ascii) = 'é';
----
plain:text
É
x
y

SELECT column_name, collation_name FROM information_schema.columns WHERE table_name = 'words' ORDER BY ordinal_position;
----
column_name:name|collation_name:name
plain|NULL
ascii|NULL
posix|POSIX
loud|NULL

CREATE TABLE child (posix varchar(9)) INHERITS (words);
----
NOTICE 00000: moving and merging column "posix" with inherited definition
ERROR 42P21: column "posix" has a collation conflict

CREATE COLLATION mine (locale = 'C');
----
CREATE COLLATION

CREATE COLLATION mine (lc_collate = 'C', lc_ctype = 'C.utf8');
----
ERROR 42710: collation "mine" for encoding "UTF8" already exists

CREATE COLLATION other (locale = 'nowhere');
----
ERROR 22023: could not create locale "nowhere": No such file or directory

CREATE DOMAIN code AS text COLLATE mine CHECK (upper(VALUE) <> 'É');
----
CREATE DOMAIN

CREATE TABLE codes (a code, b text COLLATE mine, c text);
----
CREATE TABLE

CREATE VIEW loud AS SELECT upper(c COLLATE mine) FROM codes;
----
CREATE VIEW

INSERT INTO codes VALUES ('é');
----
ERROR 23514: value for domain code violates check constraint "code_check"

INSERT INTO codes VALUES ('ö', 'é', 'é');
----
INSERT 0 1

ALTER COLLATION mine RENAME TO ours;
----
ALTER COLLATION

SELECT upper(a), upper(b), loud.*, pg_get_viewdef('loud') FROM codes, loud;
----
upper:text|upper:text|upper:text|pg_get_viewdef:text
ö|é|é|" SELECT upper((c COLLATE ours)) AS upper\n   FROM codes;"

DROP COLLATION ours;
----
ERROR 2BP01: cannot drop collation ours because other objects depend on it

DROP COLLATION ours CASCADE;
----
NOTICE 00000: drop cascades to 4 other objects
DROP COLLATION

SELECT * FROM codes;
----
c:text
é

-- The edge of a word needs no backtracking, whatever the letters.
SELECT ('é ' || repeat('word ', 15) || '!') ~ '^(\w+\s?)+\y$';
----
?column?:bool
f
