-- Every row and column that describes the application, without the OIDs.
CREATE TEMP VIEW own AS SELECT oid AS id, oid::regclass::text AS called FROM pg_class WHERE relnamespace::regnamespace::text IN ('public', 'shop');
SELECT called, relkind, relpersistence, relnatts, relchecks, relhasindex, relhasrules, relhassubclass, relispartition, relreplident, reloptions,
    relam, reltype::regtype, pg_get_expr(relpartbound, oid), pg_get_partkeydef(oid), pg_table_is_visible(oid), obj_description(oid, 'pg_class')
FROM pg_class JOIN own ON id = oid ORDER BY 1;
SELECT called, attnum, attname, format_type(atttypid, atttypmod), attlen, attbyval, attalign, attstorage, attnotnull, atthasdef, attidentity,
    attgenerated, attisdropped, attislocal, attinhcount, attcollation, attfdwoptions, col_description(id, attnum)
FROM pg_attribute JOIN own ON id = attrelid JOIN pg_class c ON c.oid = id WHERE attnum > 0 AND relkind NOT IN ('i', 'I') ORDER BY 1, 2;
SELECT called, adnum, pg_get_expr(adbin, adrelid), pg_get_expr(adbin, adrelid, true) FROM pg_attrdef JOIN own ON id = adrelid ORDER BY 1, 2;
SELECT called, indrelid::regclass, indnatts, indnkeyatts, indisunique, indisprimary, indimmediate, indisvalid, indkey, indkey[0], indoption, indcollation,
    (SELECT opcname FROM pg_opclass WHERE oid = indclass[0]), pg_get_expr(indexprs, indrelid), pg_get_expr(indpred, indrelid),
    pg_get_indexdef(id), pg_get_indexdef(id, 2, true), information_schema._pg_expandarray(indkey)
FROM pg_index JOIN own ON id = indexrelid ORDER BY 1;
SELECT called, conname, contype, condeferrable, condeferred, convalidated, conindid::regclass, confrelid::regclass, confupdtype, confdeltype,
    confmatchtype, conislocal, coninhcount, conkey, confkey, pg_get_constraintdef(oid)
FROM pg_constraint JOIN own ON id = conrelid WHERE contype <> 'f' OR conparentid = 0 ORDER BY 1, 2;
SELECT typname, typtype, typcategory, typlen, typbyval, typalign, typstorage, typelem::regtype, typarray::regtype, typbasetype::regtype, typtypmod,
    typnotnull, typdefault, typinput, typsend, typrelid::regclass, typcollation
FROM pg_type WHERE typnamespace = 'shop'::regnamespace OR typname IN ('mood', '_mood', 'int4', '_int8', 'text', 'numeric', 'uuid', 'timestamptz') ORDER BY 1;
SELECT * FROM pg_partition_tree('sale') ORDER BY relid::text;
SELECT * FROM pg_tables WHERE schemaname = 'shop';
SELECT * FROM pg_indexes WHERE schemaname = 'shop' ORDER BY 3;
SELECT * FROM pg_sequences ORDER BY 2;
SELECT * FROM pg_get_keywords() ORDER BY 1;
SELECT * FROM information_schema.tables WHERE table_schema IN ('public', 'shop') ORDER BY 2, 3;
SELECT * FROM information_schema.columns WHERE table_schema IN ('public', 'shop') AND table_name <> 'regular' ORDER BY 2, 3, 5;
SELECT * FROM information_schema.table_constraints WHERE table_name IN ('customer', 'item', 'sale') AND constraint_name !~ 'not_null' ORDER BY 3;
SELECT * FROM information_schema.key_column_usage WHERE table_name IN ('customer', 'item', 'sale') ORDER BY 3, 8;
SELECT * FROM information_schema.constraint_column_usage WHERE table_name = 'note' OR constraint_name LIKE 'item%' ORDER BY 7, 4;
SELECT DISTINCT * FROM information_schema.referential_constraints WHERE unique_constraint_name IS NOT NULL ORDER BY 3;
SELECT * FROM information_schema.check_constraints WHERE constraint_schema = 'shop' AND constraint_name !~ 'not_null' ORDER BY 3;
SELECT * FROM information_schema.views WHERE table_schema IN ('public', 'shop') ORDER BY 3;
SELECT * FROM information_schema.view_table_usage WHERE view_schema IN ('public', 'shop') ORDER BY 3, 6;
SELECT * FROM information_schema.sequences ORDER BY 3;
SELECT * FROM information_schema.domains WHERE domain_schema = 'shop';
SELECT * FROM information_schema.table_privileges WHERE table_name = 'item' ORDER BY 6, grantee;
SELECT * FROM information_schema.foreign_servers;
SELECT * FROM information_schema.foreign_table_options;
SELECT * FROM information_schema.user_mapping_options;
SELECT pg_describe_object(classid, objid, objsubid), pg_describe_object(refclassid, refobjid, refobjsubid), deptype
FROM pg_depend WHERE refobjid IN ('ticket'::regclass, 'note'::regclass, 'regular'::regclass, 'mood'::regtype, 'shop'::regnamespace)
    AND objid NOT IN (SELECT reltoastrelid FROM pg_class) ORDER BY 1, 2, 3;
