CREATE EXTENSION pgcrypto;
----
CREATE EXTENSION

CREATE EXTENSION "uuid-ossp";
----
CREATE EXTENSION

SELECT digest('abc', 'sha1'), hmac('data', 'key', 'sha256'), length(gen_random_bytes(12));
----
digest:bytea|hmac:bytea|length:int4
\xa9993e364706816aba3e25717850c26c9cd0d89d|\x5031fe3d989c6d1537a013fa6e739da23463fdaec3b70137d828e36ace221bd0|12

SELECT digest('abc', 'nothing');
----
ERROR 22023: Cannot use "nothing": No such hash algorithm

SELECT crypt('secret', '$2a$04$abcdefghijklmnopqrstuv'), crypt('', '$2a$04$......................'), crypt('secret', '$1$abcdefghij'), crypt(repeat('x', 80), '$1$a$b');
----
crypt:text|crypt:text|crypt:text|crypt:text
$2a$04$abcdefghijklmnopqrstuu2r9OfJnfCsdneAXAGHnS4UpFFP8WIrW|$2a$04$......................w74bL5gU7LSJClZClCa.Pkz14aTv/XO|$1$abcdefgh$cHJi5PXp/ki/ktXzqlk6I1|$1$a$2wvDtAxTbmSEXlp..So/j.

SELECT crypt('secret', hash) = hash, crypt('other', hash) = hash, length(hash) FROM (SELECT crypt('secret', gen_salt(kind)) FROM unnest('{bf,md5}'::text[]) kind OFFSET 0) h (hash);
----
?column?:bool|?column?:bool|length:int4
t|f|60
t|f|34

SELECT gen_salt('bf', 3);
----
ERROR 22023: gen_salt: Incorrect number of rounds

SELECT encrypt('hello', 'key', 'aes'), encrypt_iv('hello', repeat('k', 20)::bytea, 'iv', 'aes-cbc'), encrypt('0123456789abcdef', 'key', 'aes-ecb/pad:none');
----
encrypt:bytea|encrypt_iv:bytea|encrypt:bytea
\x5e27050b59c889fee9f953137259bf6b|\x0fd977927e9a391c8eaa3666ac3e0365|\x408c56dcc43a8ec2ee11b36b2a6da83e

SELECT decrypt(encrypt('hello', 'key', 'aes'), 'key', 'aes');
----
decrypt:bytea
\x68656c6c6f

SELECT pgp_sym_decrypt(pgp_sym_encrypt('héllo', 'key', options), 'key') FROM unnest(ARRAY['', 'cipher-algo=aes256, compress-algo=1']) options;
----
pgp_sym_decrypt:text
héllo
héllo

SELECT pgp_sym_decrypt(pgp_sym_encrypt('hello', 'key'), 'other');
----
ERROR 39000: Wrong key or corrupt data

SELECT pgp_sym_decrypt(pgp_sym_encrypt_bytea('hello', 'key'), 'key');
----
ERROR 39000: Not text data

-- PostgreSQL wrote these.
SELECT pgp_sym_decrypt('\xc30d04070302fd8e9ac96f833a7b63d236014083eea67a258cdf159efcec7e971600f96c4b5f3b3f98d52e2deada3d868fde468dd52dd13ffb8e5afc8549722842f472caf186b5', 'key'), pgp_sym_decrypt('\xc32e040903025426948fed98b7916a781eb84b3f2a808a39a55d80473dcc3f24e575a01b793868212750f5f0d3cb2ea8d241010d85f15ddc46b9e541a67bac037f3252cb67bb811a6cfe79727cccce63528b9084a1367be7a0533c862afb1ec40dba664920168a41f5687d627e0816fab90ddb', 'key');
----
pgp_sym_decrypt:text|pgp_sym_decrypt:text
hello|hello

SELECT dearmor(armor(repeat('ab', 60)::bytea)) = repeat('ab', 60)::bytea;
----
?column?:bool
t

SELECT uuid_generate_v3(uuid_ns_url(), 'a'), uuid_generate_v5(namespace => uuid_ns_dns(), name => 'example.org'), uuid_ns_oid(), uuid_ns_x500();
----
uuid_generate_v3:uuid|uuid_generate_v5:uuid|uuid_ns_oid:uuid|uuid_ns_x500:uuid
33838e93-63bc-3732-bf9e-b68d970b79c2|aad03681-8b63-5304-89e0-8ca8f49461b5|6ba7b812-9dad-11d1-80b4-00c04fd430c8|6ba7b814-9dad-11d1-80b4-00c04fd430c8

SELECT count(DISTINCT id), min(substr(id::text, 15, 1)) FROM (SELECT uuid_generate_v1() FROM generate_series(1, 100) UNION ALL SELECT uuid_generate_v1mc()) u (id);
----
count:int8|min:text
101|1
