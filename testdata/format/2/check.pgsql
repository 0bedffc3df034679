-- What every build must find in data.zip.
SET timezone = 'UTC';
----
SET

SELECT * FROM folded ORDER BY id;
----
id:int4|b:bool|i2:int2|i4:int4|i8:int8|f4:float4|f8:float8|n:numeric|price:numeric|t:text|vc:varchar|bp:bpchar|nm:name|ch:char|by:bytea|u:uuid|d:date|tm:time|tz:1266|ts:timestamp|tstz:timestamptz|iv:interval|j:json|jb:jsonb|jp:jsonpath|ip:inet|net:cidr|o:oid|x:xid|ti:tid|cur:1790|rclass:regclass|rtype:regtype|rschema:regnamespace|rrole:regrole|r4:int4range|r8:int8range|rn:numrange|rd:daterange|rts:tsrange|rtz:tstzrange|ints:_int4|texts:_text|numbers:_numeric|moods:user-defined|pairs:user-defined|m:user-defined|c:varchar|p:user-defined
1|t|1|2|3|1.5|2.25|12.340|9.99|héllo|abc|"ab  "|a name|x|\x00ff|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|2020-02-29|12:34:56.789|12:34:56+05:30|2020-02-29 12:34:56.789|2020-02-29 10:34:56+00|1 year 2 mons -3 days +04:05:06.7|{"b": 1,  "a": 2}|{"b": [1.50, null, true, false], "aa": {"c": "é"}}|strict $."a"[*]?(@."b" > 1 && @."c" like_regex "^x")|10.1.2.3/8|10.0.0.0/8|7|8|(1,2)|portal|pg_class|integer|pg_catalog|pg_read_all_data|[1,6)|(,9000000000)|(1.5,2.50]|[2020-01-01,2020-02-01)|["2020-01-01 10:00:00",)|["2020-01-01 10:00:00+00","2021-01-01 10:00:00+00"]|{1,NULL,3}|{"a b","",NULL}|{1.10,NaN,123456789012345678901234567890}|{calm,sad}|{"(2.5,x,happy,)",NULL}|calm|ok|(2.50,"a b",sad,)
2|f|-32768|-2147483648|-9223372036854775808|-Infinity|-0|-123456789012345678901234567890.123456789|-999999.99|""|""|"    "|""|""|\x|00000000-0000-0000-0000-000000000000|4713-01-01 BC|00:00:00|00:00:00-12|-infinity|-infinity|-178000000 years|null|[]|$|::1|2001:db8::/32|0|0|(0,0)|""|folded|mood|public|postgres|empty|empty|(,)|[-infinity,infinity]|empty|(,)|{}|{{a,b},{c,d}}|{}|{}|{}|sad|""|(,,,)
3|t|32767|2147483647|9223372036854775807|NaN|Infinity|NaN|0.00|tab	here|12345678|abcd|z|z|\x0000|ffffffff-ffff-ffff-ffff-ffffffffffff|infinity|24:00:00|24:00:00+14|294276-12-31 23:59:59.999999|infinity|00:00:00|[1e400]|"\"text\""|($."a".size() + 1)|255.255.255.255|0.0.0.0/0|4294967295|4294967295|(4294967295,65535)|c|pg_type|text[]|information_schema|pg_signal_backend|(,)|[1,2)|[0,0]|empty|(,"2020-01-01 00:00:00"]|empty|[-1:0]={7,8}|{é}|{-Infinity}|{happy,NULL}|{"(,,,)"}|happy|abcd|(1000000000000000000000000000000,"",calm,)
4|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
5|NULL|NULL|NULL|NULL|NULL|5e-324|Infinity|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|-1000000000000000000000000000000|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
6|NULL|NULL|NULL|NULL|NULL|-1.5|0.000000000000000000000000000000000000001|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|{}|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL

SELECT count(*) FROM folded f JOIN recent r USING (id) WHERE f::text = r::text;
----
count:int8
6

SELECT id, md5(t), md5(b), cardinality(a), a[5000] FROM long_values ORDER BY id;
----
id:int4|md5:text|md5:text|cardinality:int4|a:int4
0|5cd5a6c2b8a79b55f426fca0a4f8086d|d3e2fee4fde3c052336bc333e0460871|5000|7
2|5cd5a6c2b8a79b55f426fca0a4f8086d|d3e2fee4fde3c052336bc333e0460871|5000|7

SELECT count(*), md5(string_agg(b::text, '' ORDER BY id)) FROM bulk b;
----
count:int8|md5:text
2277|c77c3d205c8b94ee2bb796465085d1ca

-- The bounds in a page's header must not rule out its rows.
SELECT * FROM bulk WHERE w1 < 0 OR empty = 1 OR same IS NULL ORDER BY id;
----
id:int4|same:int4|w1:int4|shifted:int4|w4:int8|w8:int8|f:float8|n:numeric|few:text|one:text|each:text|sparse:int4|added:text|empty:int4
1|7|-1|1024|100003|-4000000000000000001|0.25|1.25|kind 1|only|row 1|1|folded|NULL
2|7|2|2048|200006|0|0.5|2.50|kind 2|only|changed|2|before|1
501|7|-1|1024|600018|-4000000000000000001|1|7.50|kind 0|only|row 501|1|folded|NULL
1001|7|-1|1024|200006|-4000000000000000001|0|0.00|kind 2|only|row 1001|1|folded|NULL
1501|7|-1|1024|700021|-4000000000000000001|0.75|6.25|kind 1|only|row 1501|1|folded|NULL
2001|7|-1|1024|300009|-4000000000000000001|1.5|12.50|kind 0|only|row 2001|1|folded|NULL
2299|7|99|50176|400012|8000000000000000002|0.75|0.00|kind 1|only|changed|3|before|1
5000|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|after|NULL

SELECT count(*) FROM bulk WHERE w8 = -8000000000000000002;
----
count:int8
437

-- Each value, read anew from its text, must have the key that its index holds.
SET enable_seqscan = off;
----
SET

DO $$ DECLARE t text; c name; v text; want int; got int; plan text; lookups int := 0; BEGIN
  FOREACH t IN ARRAY ARRAY['folded', 'recent'] LOOP
    FOR c IN SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0] WHERE indrelid = t::regclass LOOP
      FOR v, want IN EXECUTE format('SELECT format(''%%L'', %I), count(*) FROM %I WHERE num_nonnulls(%1$I) = 1 GROUP BY 1', c, t) LOOP
        v := format('SELECT id FROM %I WHERE %I = %s::%s', t, c, v, (SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = t::regclass AND attname = c));
        EXECUTE 'EXPLAIN (FORMAT JSON) ' || v INTO plan;
        EXECUTE format('SELECT count(*) FROM (%s) s', v) INTO got;
        IF got <> want OR plan NOT LIKE '%Index%' THEN RAISE NOTICE '% gave % rows, not %, or used no index', v, got, want; END IF;
        lookups := lookups + 1;
      END LOOP;
    END LOOP;
  END LOOP;
  RAISE NOTICE '% lookups', lookups;
END $$;
----
NOTICE 00000: 280 lookups
DO

SELECT id FROM folded WHERE n > 0 ORDER BY n LIMIT 9;
----
id:int4
6
1
5
3

SELECT id FROM recent ORDER BY i8 DESC NULLS LAST LIMIT 3;
----
id:int4
3
1
2

SELECT id FROM folded WHERE t IS NULL ORDER BY id;
----
id:int4
4
5
6

SELECT id, each FROM bulk WHERE id BETWEEN 1 AND 4 ORDER BY id;
----
id:int4|each:text
1|row 1
2|changed
4|row 4

SELECT id FROM people WHERE lower(address) = 'ann@example.com';
----
id:int4
10

SELECT address FROM people ORDER BY age DESC, address NULLS FIRST LIMIT 3;
----
address:text
Ann@example.com
bob@example.com
cy@example.com

RESET enable_seqscan;
----
RESET

-- Unique indexes find the old rows, and the other constraints still bind.
INSERT INTO people (address, nick) VALUES ('ANN@example.com', 'a');
----
ERROR 23505: duplicate key value violates unique constraint "people_email"

INSERT INTO people (address, age, nick) VALUES ('d', 70, 'd');
----
ERROR 23505: duplicate key value violates unique constraint "people_elder"

INSERT INTO people (address) VALUES ('e');
----
ERROR 23505: duplicate key value violates unique constraint "people_nick_key"

INSERT INTO people (address, age, nick) VALUES ('f', 150, 'f');
----
ERROR 23514: new row for relation "people" violates check constraint "plausible"

INSERT INTO people (address, age, nick) VALUES ('g', 0, 'g');
----
ERROR 23514: value for domain positive violates check constraint "positive_check"

INSERT INTO people (nick) VALUES ('h');
----
ERROR 23502: null value in column "address" of relation "people" violates not-null constraint

INSERT INTO pets VALUES ('stray', 1);
----
ERROR 23503: insert or update on table "pets" violates foreign key constraint "pets_keeper_fkey"

INSERT INTO ranged VALUES ('2020-01-01', 1.50);
----
ERROR 23505: duplicate key value violates unique constraint "ranged_new_pkey"

INSERT INTO child VALUES (0);
----
ERROR 23514: new row for relation "child" violates check constraint "parent_n_check"

SELECT 'bad'::code;
----
ERROR 23514: value for domain code violates check constraint "code_check"

-- Sequences and defaults carry on.
SELECT nextval('app.countdown'), nextval('app.countdown'), nextval('app.unused');
----
nextval:int8|nextval:int8|nextval:int8
1|9|42

INSERT INTO people (address, nick) VALUES ('new', 'new') RETURNING id > 20 AND id % 5 = 0 AS id, serial_id > 3 AS serial_id, age, doubled;
----
id:bool|serial_id:bool|age:int4|doubled:int4
t|t|1|2

INSERT INTO bulk (id) VALUES (5001) RETURNING added;
----
added:text
after

-- New rows go to the partitions that the old ones are in.
INSERT INTO hashed SELECT * FROM hashed;
----
INSERT 0 20

SELECT tableoid::regclass::text, array_agg(i ORDER BY i) FROM hashed GROUP BY 1 ORDER BY 1;
----
tableoid:text|array_agg:_int8
hashed_0|{1,1,10,10,11,11,14,14,15,15,16,16,17,17,19,19}
hashed_1|{4,4,5,5,7,7,9,9,12,12,18,18,20,20}
hashed_3|{2,2,3,3,6,6,8,8,13,13}

INSERT INTO listed SELECT * FROM listed;
----
INSERT 0 4

SELECT tableoid::regclass::text, s, count(*) FROM listed GROUP BY 1, 2;
----
tableoid:text|s:text|count:int8
listed_a|""|2
listed_a|NULL|2
listed_rest|b|2
listed_a|A|2

SELECT tableoid::regclass::text, * FROM ranged WHERE d = '2020-01-01' AND n = 1.5;
----
tableoid:text|d:date|n:numeric
ranged_new|2020-01-01|1.5

SELECT relname, pg_get_expr(relpartbound, oid) FROM pg_class WHERE relname ~ '^(ranged|listed|hashed)_' AND relkind = 'r';
----
relname:name|pg_get_expr:text
ranged_old|FOR VALUES FROM (MINVALUE, MINVALUE) TO ('2020-01-01', 1.5)
ranged_new|FOR VALUES FROM ('2020-01-01', 1.5) TO ('2030-01-01', MAXVALUE)
listed_a|FOR VALUES IN ('a', '', NULL)
listed_rest|DEFAULT
hashed_0|FOR VALUES WITH (modulus 2, remainder 0)
hashed_3|FOR VALUES WITH (modulus 4, remainder 3)
hashed_1|FOR VALUES WITH (modulus 4, remainder 1)

SELECT * FROM parent;
----
n:int4
1

SELECT app.add(1), app.add(NULL), (SELECT app.total(n) FROM app.spread(1, 2) n);
----
add:int4|add:int4|total:int4
11|NULL|123

CALL app.twice(4);
----
n:int4
8

SELECT proname, prokind, provolatile, proparallel, proisstrict, prosecdef, procost, proconfig, proacl::text FROM pg_proc WHERE pronamespace = 'app'::regnamespace;
----
proname:name|prokind:char|provolatile:char|proparallel:char|proisstrict:bool|prosecdef:bool|procost:float4|proconfig:_text|proacl:text
add|f|i|s|t|f|5|NULL|NULL
twice|p|v|u|f|f|100|NULL|NULL
total|a|i|u|f|f|1|NULL|NULL
note|f|v|u|f|f|100|NULL|NULL
spread|f|s|u|f|t|100|{search_path=app}|{postgres=X/postgres}

SELECT * FROM adults ORDER BY id;
----
id:int4|email:text|age:int4|later:int4
10|Ann@example.com|70|80
15|bob@example.com|30|40
20|cy@example.com|30|40

UPDATE adults SET age = 5 WHERE id = 15;
----
ERROR 44000: new row violates check option for view "adults"

SELECT * FROM moody ORDER BY id;
----
id:int4|label:text|least:user-defined
1|a b|calm
3|""|calm

SELECT relname, proc::text, op::text FROM system_names;
----
relname:name|proc:text|op:text
people|array_in|+(integer,integer)

SELECT * FROM system_views;
----
rolname:name|table_name:text
ann|pets

SELECT * FROM system_objects;
----
proc:regprocedure|op:2204|view:regclass|coll:4191
lower(text)|<(date,date)|pg_tables|"\"C\""

SELECT * FROM ages;
----
age:int4|count:int8
70|1
30|2

REFRESH MATERIALIZED VIEW ages;
----
REFRESH MATERIALIZED VIEW

SELECT * FROM ages;
----
age:int4|count:int8
30|2
70|1
1|1

UPDATE people SET age = 31 WHERE id = 15;
----
UPDATE 1

UPDATE people SET age = 29 WHERE id = 15;
----
UPDATE 1

DELETE FROM people WHERE id = 20;
----
DELETE 1

TRUNCATE child;
----
TRUNCATE TABLE

INSERT INTO moody (id) VALUES (1);
----
INSERT 0 1

SELECT * FROM audit;
----
what:text
BEFORE ROW UPDATE older
AFTER STATEMENT DELETE
AFTER STATEMENT TRUNCATE
INSTEAD OF ROW INSERT

SELECT * FROM pets;
----
name:text|keeper:int4
rex|10

SELECT replace(indexdef, '(age)::integer', 'age') AS indexdef FROM pg_indexes WHERE tablename = 'people';
----
indexdef:text
CREATE UNIQUE INDEX people_pkey ON public.people USING btree (id)
CREATE UNIQUE INDEX people_nick_key ON public.people USING btree (nick) NULLS NOT DISTINCT
CREATE UNIQUE INDEX people_email ON public.people USING btree (lower(address))
CREATE UNIQUE INDEX people_elder ON public.people USING btree (age) INCLUDE (nick) WHERE (age > 60)
CREATE INDEX people_order ON public.people USING btree (age DESC, address NULLS FIRST)
CREATE INDEX people_hash ON public.people USING hash (address)

SELECT conname, replace(pg_get_constraintdef(oid), '(age)::integer', 'age') AS definition FROM pg_constraint WHERE conrelid IN ('people'::regclass, 'pets'::regclass);
----
conname:name|definition:text
plausible|CHECK ((age < 150))
people_pkey|PRIMARY KEY (id)
people_nick_key|UNIQUE NULLS NOT DISTINCT (nick)
pets_pkey|PRIMARY KEY (name)
pets_keeper_fkey|FOREIGN KEY (keeper) REFERENCES people(id) ON DELETE CASCADE DEFERRABLE

SELECT obj_description('people'::regclass, 'pg_class'), col_description('people'::regclass, 4), enum_range(NULL::mood)::text;
----
obj_description:text|col_description:text|enum_range:text
a table|a column|{sad,calm,happy}

SELECT rolname, rolcanlogin, rolcreatedb, rolconnlimit, rolvaliduntil, left(rolpassword, 13) FROM pg_authid WHERE rolname IN ('ann', 'readers');
----
rolname:name|rolcanlogin:bool|rolcreatedb:bool|rolconnlimit:int4|rolvaliduntil:timestamptz|left:text
readers|f|f|-1|NULL|NULL
ann|t|t|3|2999-01-01 00:00:00+00|SCRAM-SHA-256

SELECT roleid::regrole::text, admin_option, inherit_option, set_option FROM pg_auth_members WHERE member = 'ann'::regrole;
----
roleid:text|admin_option:bool|inherit_option:bool|set_option:bool
readers|t|t|t

SELECT setconfig FROM pg_db_role_setting;
----
setconfig:_text
{work_mem=5MB}
{extra_float_digits=2}

SELECT relname, relowner::regrole::text, relacl::text, reloptions FROM pg_class WHERE relname IN ('pets', 'audit', 'listed', 'people');
----
relname:name|relowner:text|relacl:text|reloptions:_text
people|postgres|NULL|{fillfactor=70}
pets|postgres|{postgres=arwdDxt/postgres,readers=r*d*t*/postgres}|NULL
listed|ann|NULL|NULL
audit|postgres|{postgres=arwdDxt/postgres,ann=aD/postgres}|NULL

SELECT attname, attacl::text FROM pg_attribute WHERE attrelid = 'people'::regclass AND attacl IS NOT NULL;
----
attname:name|attacl:text
id|{ann=x/postgres}
age|{ann=w/postgres}

SELECT nspacl::text, (SELECT datacl::text FROM pg_database WHERE datname = 'other'), (SELECT defaclacl::text FROM pg_default_acl) FROM pg_namespace WHERE nspname = 'app';
----
nspacl:text|datacl:text|defaclacl:text
{postgres=UC/postgres,readers=UC/postgres}|{=c/postgres,postgres=CTc/postgres}|{readers=r/postgres}

-- No built-in type, system catalog or column of one has been given another number.
SELECT * FROM system_types EXCEPT SELECT oid, typname FROM pg_type;
----
id:oid|typname:name

SELECT * FROM system_columns EXCEPT SELECT attrelid, relname, attnum, attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid;
----
attrelid:oid|relname:name|attnum:int2|attname:name

-- The prepared transaction is unseen, and holds its locks until it commits.
SELECT gid, owner FROM pg_prepared_xacts;
----
gid:text|owner:name
fixture|postgres

SELECT * FROM accounts ORDER BY id;
----
id:int4|balance:int4
1|100
2|200
3|300

SELECT id FROM accounts FOR SHARE SKIP LOCKED;
----
id:int4
3

SELECT id FROM accounts FOR UPDATE SKIP LOCKED;
----
id:int4

SELECT pg_try_advisory_xact_lock(77), pg_try_advisory_xact_lock(7, 7);
----
pg_try_advisory_xact_lock:bool|pg_try_advisory_xact_lock:bool
f|f

SET lock_timeout = '10ms';
----
SET

SELECT * FROM obsolete;
----
ERROR 55P03: canceling statement due to lock timeout

CREATE TABLE promised ();
----
ERROR 55P03: canceling statement due to lock timeout

RESET lock_timeout;
----
RESET

COMMIT PREPARED 'fixture';
----
COMMIT PREPARED

SELECT count(*), sum(balance), (SELECT balance FROM accounts WHERE id = 400) FROM accounts;
----
count:int8|sum:int8|balance:int4
302|701|1

SELECT word, to_regclass('obsolete') IS NULL AS dropped FROM promised;
----
word:text|dropped:bool
kept|t

-- The decision to commit an insert into t is still owed to shards that cannot be reached.
-- ours
SELECT server_name, user_name, status, in_doubt, identifier FROM pg_foreign_xacts ORDER BY 1;
----
server_name:name|user_name:name|status:text|in_doubt:bool|identifier:text
s0|postgres|committing|t|tributary_XOILP5J4GNA3AN3Q_1_6XM3BU2GOCDA5_1_16387_16388_d0d4074e
s1|postgres|committing|t|tributary_XOILP5J4GNA3AN3Q_1_6XM3BU2GOCDA5_1_16389_16390_d0d4074e

-- ours
SELECT * FROM t WHERE k = 9;
----
k:int4|v:int4
9|1

-- ours
SELECT relname, pg_get_expr(relpartbound, c.oid), srvname, srvoptions, usename
FROM pg_foreign_table JOIN pg_class c ON c.oid = ftrelid JOIN pg_foreign_server s ON s.oid = ftserver JOIN pg_user_mappings USING (srvname) ORDER BY 1;
----
relname:name|pg_get_expr:text|srvname:name|srvoptions:_text|usename:name
t_0|FOR VALUES IN (0)|s0|{host=127.0.0.1,port=40631,sslmode=verify-full,sslrootcert=/dev/null/none}|postgres
t_1|FOR VALUES IN (1)|s1|{host=127.0.0.1,port=44375,sslmode=verify-full,sslrootcert=/dev/null/none}|postgres

-- ours
DROP SERVER s0 CASCADE;
----
NOTICE 00000: drop cascades to 2 other objects
ERROR 55006: cannot drop server s0 because an unfinished commit needs it

-- Old pages take new rows.
VACUUM;
----
VACUUM

SELECT count(*), md5(string_agg(b::text, '' ORDER BY id)) FROM bulk b;
----
count:int8|md5:text
2278|0ad6dd20aa50e8936768e8210e175d2e

SELECT count(*) FROM folded f JOIN recent r USING (id) WHERE f::text = r::text;
----
count:int8
6
