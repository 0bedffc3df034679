CREATE VIEW character_sets AS
SELECT NULL::name AS character_set_catalog, NULL::name AS character_set_schema, getdatabaseencoding() AS character_set_name,
    'UCS'::name AS character_repertoire, getdatabaseencoding() AS form_of_use, current_database() AS default_collate_catalog,
    nspname AS default_collate_schema, collname AS default_collate_name
FROM pg_database LEFT JOIN (pg_collation JOIN pg_namespace s ON s.oid = collnamespace) ON collcollate = datcollate AND collctype = datctype
WHERE datname = current_database() ORDER BY length(collname) DESC, collname LIMIT 1;

CREATE VIEW collations AS
SELECT current_database() AS collation_catalog, nspname AS collation_schema, collname AS collation_name, 'NO PAD'::varchar AS pad_attribute
FROM pg_collation JOIN pg_namespace s ON s.oid = collnamespace;

CREATE VIEW user_defined_types AS
SELECT current_database() AS user_defined_type_catalog, nspname AS user_defined_type_schema, relname AS user_defined_type_name,
    'STRUCTURED'::varchar AS user_defined_type_category, 'YES'::varchar(3) AS is_instantiable, NULL::varchar(3) AS is_final,
    NULL::varchar AS ordering_form, NULL::varchar AS ordering_category, NULL::name AS ordering_routine_catalog, NULL::name
    AS ordering_routine_schema, NULL::name AS ordering_routine_name, NULL::varchar AS reference_type, NULL::varchar AS data_type, NULL::int
    AS character_maximum_length, NULL::int AS character_octet_length, NULL::name AS character_set_catalog, NULL::name AS character_set_schema,
    NULL::name AS character_set_name, NULL::name AS collation_catalog, NULL::name AS collation_schema, NULL::name AS collation_name,
    NULL::int AS numeric_precision, NULL::int AS numeric_precision_radix, NULL::int AS numeric_scale, NULL::int AS datetime_precision,
    NULL::varchar AS interval_type, NULL::int AS interval_precision, NULL::name AS source_dtd_identifier, NULL::name AS ref_dtd_identifier
FROM pg_class JOIN pg_namespace s ON s.oid = relnamespace
WHERE relkind = 'c' AND has_type_privilege(reltype, 'USAGE');

CREATE VIEW attributes AS
SELECT current_database() AS udt_catalog, nspname AS udt_schema, relname AS udt_name, attname AS attribute_name, attnum::int AS ordinal_position,
    NULL::varchar AS attribute_default, CASE WHEN NOT not_null THEN 'YES' ELSE 'NO' END::varchar(3) AS is_nullable,
    CASE WHEN domain_name IS NULL THEN data_type ELSE 'USER-DEFINED' END::varchar AS data_type,
    _pg_char_max_length(base_id, modifier) AS character_maximum_length, _pg_char_octet_length(base_id, modifier) AS character_octet_length,
    NULL::name AS character_set_catalog, NULL::name AS character_set_schema, NULL::name AS character_set_name,
    collation_catalog, collation_schema, collation_name,
    _pg_numeric_precision(base_id, modifier) AS numeric_precision, _pg_numeric_precision_radix(base_id, modifier) AS numeric_precision_radix,
    _pg_numeric_scale(base_id, modifier) AS numeric_scale, _pg_datetime_precision(base_id, modifier) AS datetime_precision,
    _pg_interval_type(base_id, modifier)::varchar AS interval_type, NULL::int AS interval_precision, current_database() AS attribute_udt_catalog,
    coalesce(domain_schema, t.udt_schema) AS attribute_udt_schema, coalesce(domain_name, t.udt_name) AS attribute_udt_name,
    NULL::name AS scope_catalog, NULL::name AS scope_schema, NULL::name AS scope_name, NULL::int AS maximum_cardinality,
    attnum::name AS dtd_identifier, 'NO'::varchar(3) AS is_derived_reference_attribute
FROM pg_class r JOIN pg_namespace s ON s.oid = relnamespace JOIN pg_attribute ON attrelid = r.oid
    JOIN information_schema._pg_types t ON type_id = atttypid
    LEFT JOIN (SELECT c.oid, current_database(), n.nspname, collname FROM pg_collation c JOIN pg_namespace n ON n.oid = collnamespace
        WHERE collprovider <> 'd') named (collation_id, collation_catalog, collation_schema, collation_name) ON collation_id = attcollation,
    LATERAL (SELECT greatest(atttypmod, base_modifier)) m (modifier)
WHERE relkind = 'c' AND has_type_privilege(reltype, 'USAGE');

CREATE VIEW element_types AS
SELECT current_database() AS object_catalog, nspname AS object_schema, object_name, kind::varchar AS object_type,
    place::name AS collection_type_identifier, CASE WHEN domain_name IS NULL THEN data_type ELSE 'USER-DEFINED' END::varchar AS data_type,
    NULL::int AS character_maximum_length, NULL::int AS character_octet_length, NULL::name AS character_set_catalog, NULL::name
    AS character_set_schema, NULL::name AS character_set_name, NULL::name AS collation_catalog, NULL::name AS collation_schema, NULL::name
    AS collation_name, NULL::int AS numeric_precision, NULL::int AS numeric_precision_radix, NULL::int AS numeric_scale, NULL::int
    AS datetime_precision, NULL::varchar AS interval_type, NULL::int AS interval_precision, current_database() AS udt_catalog,
    coalesce(domain_schema, udt_schema) AS udt_schema, coalesce(domain_name, udt_name) AS udt_name,
    NULL::name AS scope_catalog, NULL::name AS scope_schema, NULL::name AS scope_name, NULL::int AS maximum_cardinality,
    ('a' || place)::name AS dtd_identifier
FROM (SELECT relnamespace, relname, CASE relkind WHEN 'c' THEN 'USER-DEFINED TYPE' ELSE 'TABLE' END, attnum::int8, atttypid
        FROM pg_class r JOIN pg_attribute ON attrelid = r.oid
        WHERE relkind = 'c' OR relkind IN ('r', 'p', 'v', 'f') AND has_column_privilege(r.oid, attnum, 'SELECT, INSERT, UPDATE, REFERENCES')
    UNION ALL SELECT typnamespace, typname, 'DOMAIN', 1, typbasetype FROM pg_type WHERE typtype = 'd'
    UNION ALL SELECT pronamespace, concat(proname, '_', oid)::name, 'ROUTINE', place - 1, argument_type
        FROM pg_proc, unnest(prorettype || coalesce(proallargtypes, proargtypes::oid[])) WITH ORDINALITY a (argument_type, place)
) holder (home, object_name, kind, place, array_id) JOIN pg_namespace s ON s.oid = home
    JOIN pg_type a ON a.oid = array_id AND a.typlen = -1 JOIN information_schema._pg_types ON type_id = a.typelem;

CREATE VIEW column_udt_usage AS
SELECT udt_catalog, udt_schema, udt_name, table_catalog, table_schema, table_name, column_name FROM information_schema.columns;

CREATE VIEW column_domain_usage AS
SELECT domain_catalog, domain_schema, domain_name, table_catalog, table_schema, table_name, column_name
FROM information_schema.columns WHERE domain_name IS NOT NULL;

CREATE VIEW domain_udt_usage AS
SELECT udt_catalog, udt_schema, udt_name, domain_catalog, domain_schema, domain_name FROM information_schema.domains;
