CREATE EXTENSION citext;
----
CREATE EXTENSION

CREATE TABLE users (id int, mail citext UNIQUE, plain text);
----
CREATE TABLE

INSERT INTO users VALUES (1, 'Bob@x', 'bob@x'), (2, 'alice@X', 'alice@X'), (3, 'Carol@x', NULL), (4, NULL, NULL);
----
INSERT 0 4

INSERT INTO users VALUES (5, 'BOB@X');
----
ERROR 23505: duplicate key value violates unique constraint "users_mail_key"

INSERT INTO users VALUES (5, 'BOB@X') ON CONFLICT (mail) DO UPDATE SET id = excluded.id RETURNING *;
----
id:int4|mail:user-defined|plain:text
5|Bob@x|bob@x

SELECT mail FROM users ORDER BY mail;
----
mail:user-defined
alice@X
Bob@x
Carol@x
NULL

SELECT mail FROM users ORDER BY mail::text;
----
mail:user-defined
Bob@x
Carol@x
alice@X
NULL

SELECT id FROM users WHERE mail = 'ALICE@x';
----
id:int4
2

-- The index on citext cannot answer for text.
SELECT id FROM users WHERE mail::text = 'ALICE@x' OR mail::text < 'C';
----
id:int4
5

SELECT id FROM users WHERE mail = plain;
----
id:int4
2

SELECT id FROM users WHERE mail IN ('bob@x', 'CAROL@X') AND mail = ANY ('{BOB@x}');
----
id:int4
5

SELECT min(mail), max(mail), count(DISTINCT mail) FROM users;
----
min:user-defined|max:user-defined|count:int8
alice@X|Carol@x|3

SELECT count(*) FROM unnest('{a,A,b,B,c}'::citext[]) v GROUP BY v;
----
count:int8
1
2
2

SELECT u.id FROM users u JOIN (VALUES ('BOB@x'::citext), ('carol@X')) v (mail) USING (mail);
----
id:int4
5
3

SELECT mail LIKE 'b%', mail ~ '^A', upper(mail), mail || '!', replace(mail, 'X', 'y'), split_part(mail, 'O', 1), to_json(mail) FROM users;
----
?column?:bool|?column?:bool|upper:text|?column?:text|replace:text|split_part:text|to_json:json
f|t|ALICE@X|alice@X!|alice@y|alice@X|"\"alice@X\""
f|f|CAROL@X|Carol@x!|Carol@y|Car|"\"Carol@x\""
NULL|NULL|NULL|NULL|NULL|NULL|NULL
t|f|BOB@X|Bob@x!|Bob@y|B|"\"Bob@x\""

SELECT ARRAY['a']::citext[] = '{A}', CASE 'a'::citext WHEN 'A' THEN 1 END, citext('x'::text), NULLIF('a'::citext, 'A');
----
?column?:bool|case:int4|citext:user-defined|nullif:user-defined
t|1|x|NULL

CREATE TABLE posts (author citext REFERENCES users (mail)) PARTITION BY LIST (author);
----
CREATE TABLE

CREATE TABLE posts_bob PARTITION OF posts FOR VALUES IN ('bob@x');
----
CREATE TABLE

INSERT INTO posts VALUES ('BoB@x');
----
INSERT 0 1

SELECT * FROM posts WHERE author = 'BOB@X';
----
author:user-defined
BoB@x

ALTER TABLE users ALTER plain TYPE citext;
----
ALTER TABLE

SELECT id FROM users WHERE mail = plain;
----
id:int4
2
5
