CREATE TABLE whole (a int NOT NULL, b int) PARTITION BY LIST (a);
----
CREATE TABLE

CREATE TABLE one PARTITION OF whole FOR VALUES IN (1);
----
CREATE TABLE

CREATE TABLE two PARTITION OF whole FOR VALUES IN (2);
----
CREATE TABLE

ALTER TABLE ONLY whole ADD PRIMARY KEY (a);
----
ALTER TABLE

SELECT indexrelid::regclass, indisvalid FROM pg_index WHERE indrelid IN ('whole'::regclass, 'one'::regclass);
----
indexrelid:regclass|indisvalid:bool
whole_pkey|f

-- Until every partition has its part, nothing may rely on the key.
INSERT INTO whole VALUES (1, 1) ON CONFLICT (a) DO NOTHING;
----
ERROR 42P10: there is no unique or exclusion constraint matching the ON CONFLICT specification

CREATE TABLE child (a int REFERENCES whole (a));
----
ERROR 42830: there is no unique constraint matching given keys for referenced table "whole"

ALTER TABLE one ADD PRIMARY KEY (a);
----
ALTER TABLE

ALTER TABLE two ADD PRIMARY KEY (a);
----
ALTER TABLE

CREATE INDEX other ON two (b);
----
CREATE INDEX

ALTER INDEX whole_pkey ATTACH PARTITION other;
----
ERROR 42P17: cannot attach index "other" as a partition of index "whole_pkey"

ALTER INDEX whole_pkey ATTACH PARTITION two;
----
ERROR 42P17: "two" is not an index

ALTER INDEX one_pkey ATTACH PARTITION two_pkey;
----
ERROR 42809: ALTER action ATTACH PARTITION cannot be performed on relation "one_pkey"

ALTER INDEX whole_pkey ATTACH PARTITION one_pkey;
----
ALTER INDEX

ALTER INDEX whole_pkey ATTACH PARTITION one_pkey;
----
ALTER INDEX

SELECT indisvalid FROM pg_index WHERE indexrelid = 'whole_pkey'::regclass;
----
indisvalid:bool
f

ALTER INDEX whole_pkey ATTACH PARTITION two_pkey;
----
ALTER INDEX

SELECT indisvalid FROM pg_index WHERE indexrelid = 'whole_pkey'::regclass;
----
indisvalid:bool
t

INSERT INTO whole VALUES (1, 1), (1, 2) ON CONFLICT (a) DO NOTHING;
----
INSERT 0 1

DROP INDEX one_pkey;
----
ERROR 2BP01: cannot drop index one_pkey because index whole_pkey requires it

SELECT * FROM pg_partition_tree('whole_pkey') ORDER BY relid::text;
----
relid:regclass|parentrelid:regclass|isleaf:bool|level:int4
one_pkey|whole_pkey|t|1
two_pkey|whole_pkey|t|1
whole_pkey|NULL|f|0

SELECT pg_partition_root('two'), array(SELECT pg_partition_ancestors('two')), pg_get_partition_constraintdef('two'::regclass);
----
pg_partition_root:regclass|array:2210|pg_get_partition_constraintdef:text
whole|{two,whole}|((a IS NOT NULL) AND (a = 2))
