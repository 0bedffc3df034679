CREATE VIEW information_schema_catalog_name AS SELECT current_database() AS catalog_name;

CREATE VIEW schemata AS
SELECT current_database() AS catalog_name, nspname AS schema_name, pg_get_userbyid(nspowner) AS schema_owner,
    NULL::name AS default_character_set_catalog, NULL::name AS default_character_set_schema, NULL::name AS default_character_set_name,
    NULL::varchar AS sql_path
FROM pg_namespace WHERE has_schema_privilege(oid, 'CREATE, USAGE');

CREATE VIEW tables AS
SELECT current_database() AS table_catalog, s.nspname AS table_schema, relname AS table_name,
    CASE WHEN relpersistence = 't' THEN 'LOCAL TEMPORARY' WHEN relkind = 'v' THEN 'VIEW' WHEN relkind = 'f' THEN 'FOREIGN'
        ELSE 'BASE TABLE' END::varchar AS table_type,
    NULL::name AS self_referencing_column_name, NULL::varchar AS reference_generation,
    CASE WHEN reloftype <> 0 THEN current_database() END AS user_defined_type_catalog, ts.nspname AS user_defined_type_schema,
    typname AS user_defined_type_name,
    CASE WHEN pg_relation_is_updatable(r.oid, false) <> 0 THEN 'YES' ELSE 'NO' END::varchar(3) AS is_insertable_into,
    CASE WHEN reloftype <> 0 THEN 'YES' ELSE 'NO' END::varchar(3) AS is_typed, NULL::varchar AS commit_action
FROM pg_class r JOIN pg_namespace s ON s.oid = relnamespace
    LEFT JOIN pg_type t ON t.oid = reloftype LEFT JOIN pg_namespace ts ON ts.oid = typnamespace
WHERE relkind IN ('r', 'p', 'v', 'f') AND NOT pg_is_other_temp_schema(s.oid) AND (pg_has_role(relowner, 'USAGE')
    OR has_table_privilege(r.oid, 'DELETE, TRUNCATE, TRIGGER') OR has_any_column_privilege(r.oid, 'SELECT, INSERT, UPDATE, REFERENCES'));

-- How the standard describes each type: a domain by its base.
CREATE VIEW _pg_types AS
SELECT t.oid AS type_id, b.oid AS base_id, t.typtypmod AS base_modifier, t.typnotnull AS not_null, b.typname AS udt_name,
    bs.nspname AS udt_schema, CASE WHEN t.typtype = 'd' THEN t.typname END AS domain_name,
    CASE WHEN t.typtype = 'd' THEN ts.nspname END AS domain_schema,
    CASE WHEN b.typcategory = 'A' THEN 'ARRAY' WHEN bs.nspname = 'pg_catalog' THEN format_type(b.oid, NULL) ELSE 'USER-DEFINED' END::varchar AS data_type
FROM pg_type t JOIN pg_type b ON b.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
    JOIN pg_namespace ts ON ts.oid = t.typnamespace JOIN pg_namespace bs ON bs.oid = b.typnamespace;

CREATE VIEW columns AS
SELECT current_database() AS table_catalog, nspname AS table_schema, relname AS table_name, attname AS column_name,
    attnum::int AS ordinal_position, CASE attgenerated WHEN '' THEN pg_get_expr(adbin, adrelid) END::varchar AS column_default,
    CASE WHEN NOT attnotnull AND NOT not_null THEN 'YES' ELSE 'NO' END::varchar(3) AS is_nullable, data_type,
    _pg_char_max_length(base_id, greatest(atttypmod, base_modifier)) AS character_maximum_length,
    _pg_char_octet_length(base_id, greatest(atttypmod, base_modifier)) AS character_octet_length,
    _pg_numeric_precision(base_id, greatest(atttypmod, base_modifier)) AS numeric_precision,
    _pg_numeric_precision_radix(base_id, greatest(atttypmod, base_modifier)) AS numeric_precision_radix,
    _pg_numeric_scale(base_id, greatest(atttypmod, base_modifier)) AS numeric_scale,
    _pg_datetime_precision(base_id, greatest(atttypmod, base_modifier)) AS datetime_precision,
    _pg_interval_type(base_id, greatest(atttypmod, base_modifier))::varchar AS interval_type,
    NULL::int AS interval_precision, NULL::name AS character_set_catalog, NULL::name AS character_set_schema,
    NULL::name AS character_set_name, CASE WHEN collname IS NOT NULL THEN current_database() END AS collation_catalog,
    collation_schema, collname AS collation_name,
    CASE WHEN domain_name IS NOT NULL THEN current_database() END AS domain_catalog, domain_schema, domain_name,
    current_database() AS udt_catalog, udt_schema, udt_name, NULL::name AS scope_catalog, NULL::name AS scope_schema,
    NULL::name AS scope_name, NULL::int AS maximum_cardinality, attnum::name AS dtd_identifier, 'NO'::varchar(3) AS is_self_referencing,
    CASE WHEN attidentity <> '' THEN 'YES' ELSE 'NO' END::varchar(3) AS is_identity,
    CASE attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END::varchar AS identity_generation,
    seqstart::varchar AS identity_start, seqincrement::varchar AS identity_increment, seqmax::varchar AS identity_maximum,
    seqmin::varchar AS identity_minimum, CASE WHEN seqcycle THEN 'YES' ELSE 'NO' END::varchar(3) AS identity_cycle,
    CASE attgenerated WHEN '' THEN 'NEVER' ELSE 'ALWAYS' END::varchar AS is_generated,
    CASE attgenerated WHEN 's' THEN pg_get_expr(adbin, adrelid) END::varchar AS generation_expression,
    CASE WHEN pg_relation_is_updatable(r.oid, false) <> 0 THEN 'YES' ELSE 'NO' END::varchar(3) AS is_updatable
FROM pg_class r JOIN pg_namespace s ON s.oid = relnamespace JOIN pg_attribute ON attrelid = r.oid
    JOIN information_schema._pg_types ON type_id = atttypid
    LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    LEFT JOIN (SELECT c.oid, collname, n.nspname FROM pg_collation c JOIN pg_namespace n ON n.oid = collnamespace WHERE collprovider <> 'd')
        named (collation_id, collname, collation_schema) ON collation_id = attcollation
    LEFT JOIN (pg_sequence JOIN pg_depend ON objid = seqrelid AND classid = 1259 AND deptype = 'i') ON refobjid = attrelid AND refobjsubid = attnum
WHERE relkind IN ('r', 'p', 'v', 'f') AND NOT pg_is_other_temp_schema(s.oid)
    AND (pg_has_role(relowner, 'USAGE') OR has_column_privilege(attrelid, attnum, 'SELECT, INSERT, UPDATE, REFERENCES'));

CREATE VIEW domains AS
SELECT current_database() AS domain_catalog, domain_schema, domain_name, data_type,
    _pg_char_max_length(base_id, base_modifier) AS character_maximum_length,
    _pg_char_octet_length(base_id, base_modifier) AS character_octet_length, NULL::name AS character_set_catalog,
    NULL::name AS character_set_schema, NULL::name AS character_set_name, NULL::name AS collation_catalog, NULL::name AS collation_schema,
    NULL::name AS collation_name, _pg_numeric_precision(base_id, base_modifier) AS numeric_precision,
    _pg_numeric_precision_radix(base_id, base_modifier) AS numeric_precision_radix,
    _pg_numeric_scale(base_id, base_modifier) AS numeric_scale, _pg_datetime_precision(base_id, base_modifier) AS datetime_precision,
    NULL::varchar AS interval_type, NULL::int AS interval_precision, pg_get_expr(typdefaultbin, 0)::varchar AS domain_default,
    current_database() AS udt_catalog, udt_schema, udt_name, NULL::name AS scope_catalog, NULL::name AS scope_schema,
    NULL::name AS scope_name, NULL::int AS maximum_cardinality, '1'::name AS dtd_identifier
FROM information_schema._pg_types JOIN pg_type ON oid = type_id
WHERE typtype = 'd';

-- The constraints of tables. The standard counts NOT NULL as a check.
CREATE VIEW _pg_constraints AS
SELECT nspname, relname, r.oid AS relid, k.*
FROM pg_class r JOIN pg_namespace s ON s.oid = relnamespace JOIN (
    SELECT oid AS id, conrelid, conname, contype, condeferrable, condeferred, conkey, conindid, confrelid, confkey, NULL::name AS required
    FROM pg_constraint
    UNION ALL
    SELECT 0, attrelid, concat_ws('_', relnamespace, attrelid, attnum, 'not_null')::name, 'c', false, false, NULL, 0, 0, NULL, attname
    FROM pg_attribute JOIN pg_class ON oid = attrelid WHERE attnotnull AND relkind IN ('r', 'p')) k ON conrelid = r.oid
WHERE NOT pg_is_other_temp_schema(s.oid);

CREATE VIEW table_constraints AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, conname AS constraint_name,
    current_database() AS table_catalog, nspname AS table_schema, relname AS table_name,
    CASE contype WHEN 'p' THEN 'PRIMARY KEY' WHEN 'u' THEN 'UNIQUE' WHEN 'f' THEN 'FOREIGN KEY' ELSE 'CHECK' END::varchar AS constraint_type,
    CASE WHEN condeferrable THEN 'YES' ELSE 'NO' END::varchar(3) AS is_deferrable,
    CASE WHEN condeferred THEN 'YES' ELSE 'NO' END::varchar(3) AS initially_deferred, 'YES'::varchar(3) AS enforced,
    CASE WHEN contype <> 'u' THEN NULL WHEN indnullsnotdistinct THEN 'NO' ELSE 'YES' END::varchar(3) AS nulls_distinct
FROM information_schema._pg_constraints LEFT JOIN pg_index ON indexrelid = conindid;

CREATE VIEW check_constraints AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, conname AS constraint_name,
    coalesce(required || ' IS NOT NULL', substr(pg_get_constraintdef(id), 7))::varchar AS check_clause
FROM information_schema._pg_constraints WHERE contype = 'c'
UNION
SELECT current_database(), nspname, conname, substr(pg_get_constraintdef(k.oid), 7)::varchar
FROM pg_constraint k JOIN pg_namespace s ON s.oid = connamespace WHERE contypid <> 0;

CREATE VIEW domain_constraints AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, conname AS constraint_name,
    current_database() AS domain_catalog, nspname AS domain_schema, typname AS domain_name, 'NO'::varchar(3) AS is_deferrable,
    'NO'::varchar(3) AS initially_deferred
FROM pg_constraint JOIN pg_type t ON t.oid = contypid JOIN pg_namespace s ON s.oid = connamespace;

CREATE VIEW key_column_usage AS
SELECT current_database() AS constraint_catalog, nspname AS constraint_schema, conname AS constraint_name,
    current_database() AS table_catalog, nspname AS table_schema, relname AS table_name, attname AS column_name,
    array_position(conkey, attnum) AS ordinal_position,
    array_position(indkey::int2[], confkey[array_position(conkey, attnum)]) + 1 AS position_in_unique_constraint
FROM pg_constraint JOIN pg_class r ON r.oid = conrelid JOIN pg_namespace s ON s.oid = relnamespace
    JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
    LEFT JOIN pg_index ON indexrelid = conindid AND contype = 'f'
WHERE contype <> 'c' AND NOT pg_is_other_temp_schema(s.oid);

CREATE VIEW constraint_column_usage AS
SELECT current_database() AS table_catalog, rs.nspname AS table_schema, relname AS table_name, attname AS column_name,
    current_database() AS constraint_catalog, ks.nspname AS constraint_schema, conname AS constraint_name
FROM pg_constraint JOIN pg_namespace ks ON ks.oid = connamespace
    JOIN pg_class r ON r.oid = coalesce(nullif(confrelid, 0), conrelid) JOIN pg_namespace rs ON rs.oid = relnamespace
    JOIN pg_attribute ON attrelid = r.oid AND attnum = ANY (coalesce(confkey, conkey));

CREATE VIEW constraint_table_usage AS
SELECT current_database() AS table_catalog, rs.nspname AS table_schema, relname AS table_name, current_database() AS constraint_catalog,
    ks.nspname AS constraint_schema, conname AS constraint_name
FROM pg_constraint JOIN pg_namespace ks ON ks.oid = connamespace
    JOIN pg_class r ON r.oid = coalesce(nullif(confrelid, 0), conrelid) JOIN pg_namespace rs ON rs.oid = relnamespace
WHERE contype <> 'c';

CREATE VIEW referential_constraints AS
SELECT current_database() AS constraint_catalog, fs.nspname AS constraint_schema, f.conname AS constraint_name,
    CASE WHEN u.oid IS NOT NULL THEN current_database() END AS unique_constraint_catalog, us.nspname AS unique_constraint_schema,
    u.conname AS unique_constraint_name, CASE f.confmatchtype WHEN 'f' THEN 'FULL' ELSE 'NONE' END::varchar AS match_option,
    on_update.rule::varchar AS update_rule, on_delete.rule::varchar AS delete_rule
FROM pg_constraint f JOIN pg_namespace fs ON fs.oid = f.connamespace
    JOIN (VALUES ('a', 'NO ACTION'), ('r', 'RESTRICT'), ('c', 'CASCADE'), ('n', 'SET NULL'), ('d', 'SET DEFAULT')) on_update (code, rule) ON on_update.code = f.confupdtype::text
    JOIN (VALUES ('a', 'NO ACTION'), ('r', 'RESTRICT'), ('c', 'CASCADE'), ('n', 'SET NULL'), ('d', 'SET DEFAULT')) on_delete (code, rule) ON on_delete.code = f.confdeltype::text
    LEFT JOIN pg_constraint u ON u.conindid = f.conindid AND u.contype IN ('p', 'u') LEFT JOIN pg_namespace us ON us.oid = u.connamespace;

CREATE VIEW views AS
SELECT current_database() AS table_catalog, nspname AS table_schema, relname AS table_name,
    pg_get_viewdef(v.oid)::varchar AS view_definition,
    coalesce((SELECT upper(option_value) FROM pg_options_to_table(reloptions) WHERE option_name = 'check_option'), 'NONE')::varchar AS check_option,
    CASE WHEN pg_relation_is_updatable(v.oid, false) <> 0 THEN 'YES' ELSE 'NO' END::varchar(3) AS is_updatable,
  
    CASE WHEN pg_relation_is_updatable(v.oid, false) <> 0 THEN 'YES' ELSE 'NO' END::varchar(3) AS is_insertable_into,
    'NO'::varchar(3) AS is_trigger_updatable, 'NO'::varchar(3) AS is_trigger_deletable,
    'NO'::varchar(3) AS is_trigger_insertable_into
FROM pg_class v JOIN pg_namespace s ON s.oid = relnamespace
WHERE relkind = 'v' AND NOT pg_is_other_temp_schema(s.oid);

CREATE VIEW view_table_usage AS
SELECT DISTINCT current_database() AS view_catalog, vs.nspname AS view_schema, v.relname AS view_name, current_database() AS table_catalog,
    ts.nspname AS table_schema, t.relname AS table_name
FROM pg_depend JOIN pg_class v ON v.oid = objid JOIN pg_namespace vs ON vs.oid = v.relnamespace
    JOIN pg_class t ON t.oid = refobjid JOIN pg_namespace ts ON ts.oid = t.relnamespace
WHERE classid = 2618 AND deptype = 'n' AND t.relkind <> 'S';

CREATE VIEW sequences AS
SELECT current_database() AS sequence_catalog, nspname AS sequence_schema, relname AS sequence_name,
    format_type(seqtypid, NULL)::varchar AS data_type, _pg_numeric_precision(seqtypid, -1) AS numeric_precision,
    2 AS numeric_precision_radix, 0 AS numeric_scale, seqstart::varchar AS start_value, seqmin::varchar AS minimum_value,
    seqmax::varchar AS maximum_value, seqincrement::varchar AS increment,
    CASE WHEN seqcycle THEN 'YES' ELSE 'NO' END::varchar(3) AS cycle_option
FROM pg_sequence JOIN pg_class q ON q.oid = seqrelid JOIN pg_namespace s ON s.oid = relnamespace
WHERE NOT pg_is_other_temp_schema(s.oid) AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = seqrelid AND classid = 1259 AND deptype = 'i');

CREATE VIEW table_privileges AS
SELECT pg_get_userbyid(grantor) AS grantor, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE pg_get_userbyid(grantee) END AS grantee,
    current_database() AS table_catalog, nspname AS table_schema, relname AS table_name, privilege_type::varchar,
    CASE WHEN is_grantable OR grantee = relowner THEN 'YES' ELSE 'NO' END::varchar(3) AS is_grantable,
    CASE WHEN privilege_type = 'SELECT' THEN 'YES' ELSE 'NO' END::varchar(3) AS with_hierarchy
FROM pg_class JOIN pg_namespace s ON s.oid = relnamespace, aclexplode(coalesce(relacl, acldefault('r', relowner)))
WHERE relkind IN ('r', 'p', 'v', 'f') AND (grantee = 0 OR pg_has_role(grantee, 'USAGE') OR pg_has_role(grantor, 'USAGE'));

CREATE VIEW column_privileges AS
SELECT DISTINCT pg_get_userbyid(grantor) AS grantor, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE pg_get_userbyid(grantee) END AS grantee,
    current_database() AS table_catalog, nspname AS table_schema, relname AS table_name, attname AS column_name, privilege_type::varchar,
    CASE WHEN is_grantable OR grantee = relowner THEN 'YES' ELSE 'NO' END::varchar(3) AS is_grantable
FROM pg_class r JOIN pg_namespace s ON s.oid = relnamespace JOIN pg_attribute ON attrelid = r.oid AND NOT attisdropped,
    aclexplode(coalesce(relacl, acldefault('r', relowner)) || attacl)
WHERE relkind IN ('r', 'p', 'v', 'f') AND privilege_type IN ('SELECT', 'INSERT', 'UPDATE', 'REFERENCES')
    AND (grantee = 0 OR pg_has_role(grantee, 'USAGE') OR pg_has_role(grantor, 'USAGE'));

CREATE VIEW role_column_grants AS SELECT * FROM information_schema.column_privileges WHERE grantee <> 'PUBLIC' OR pg_has_role(grantor, 'USAGE');

CREATE VIEW usage_privileges AS
SELECT pg_get_userbyid(grantor) AS grantor, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE pg_get_userbyid(grantee) END AS grantee,
    current_database() AS object_catalog, coalesce(nspname, '') AS object_schema, object_name, kind::varchar AS object_type, privilege_type::varchar,
    CASE WHEN is_grantable OR grantee = holder THEN 'YES' ELSE 'NO' END::varchar(3) AS is_grantable
FROM (SELECT relnamespace, relname, 'SEQUENCE', relowner, coalesce(relacl, acldefault('s', relowner)) FROM pg_class WHERE relkind = 'S'
    UNION ALL SELECT typnamespace, typname, 'DOMAIN', typowner, coalesce(typacl, acldefault('T', typowner)) FROM pg_type WHERE typtype = 'd'
    UNION ALL SELECT NULL, srvname, 'FOREIGN SERVER', srvowner, coalesce(srvacl, acldefault('S', srvowner)) FROM pg_foreign_server
    UNION ALL SELECT NULL, fdwname, 'FOREIGN DATA WRAPPER', fdwowner, coalesce(fdwacl, acldefault('F', fdwowner)) FROM pg_foreign_data_wrapper
) usable (place, object_name, kind, holder, acl) LEFT JOIN pg_namespace s ON s.oid = place, aclexplode(acl)
WHERE privilege_type = 'USAGE' AND (grantee = 0 OR pg_has_role(grantee, 'USAGE') OR pg_has_role(grantor, 'USAGE'));

CREATE VIEW enabled_roles AS SELECT rolname AS role_name FROM pg_roles WHERE pg_has_role(oid, 'USAGE');

CREATE VIEW applicable_roles AS
SELECT pg_get_userbyid(member) AS grantee, pg_get_userbyid(roleid) AS role_name, CASE WHEN admin_option THEN 'YES' ELSE 'NO' END::varchar(3) AS is_grantable
FROM pg_auth_members WHERE pg_has_role(member, 'USAGE');

CREATE VIEW role_table_grants AS SELECT * FROM information_schema.table_privileges WHERE grantee <> 'PUBLIC' OR pg_has_role(grantor, 'USAGE');

CREATE VIEW routines AS
SELECT current_database() AS specific_catalog, nspname AS specific_schema, concat(proname, '_', p.oid)::name AS specific_name,
    current_database() AS routine_catalog, nspname AS routine_schema, proname AS routine_name,
    CASE prokind WHEN 'f' THEN 'FUNCTION' WHEN 'p' THEN 'PROCEDURE' END::varchar AS routine_type, data_type, udt_schema AS type_udt_schema,
    udt_name AS type_udt_name, CASE lanname WHEN 'sql' THEN 'SQL' ELSE 'EXTERNAL' END::varchar AS routine_body,
    prosrc::varchar AS routine_definition, upper(lanname)::varchar AS external_language,
    CASE WHEN provolatile = 'i' THEN 'YES' ELSE 'NO' END::varchar(3) AS is_deterministic,
    CASE WHEN prosecdef THEN 'DEFINER' ELSE 'INVOKER' END::varchar AS security_type,
    NULL::name AS module_catalog, NULL::name AS module_schema, NULL::name AS module_name, NULL::name AS udt_catalog, NULL::name
    AS udt_schema, NULL::name AS udt_name, NULL::int AS character_maximum_length, NULL::int AS character_octet_length, NULL::name
    AS character_set_catalog, NULL::name AS character_set_schema, NULL::name AS character_set_name, NULL::name AS collation_catalog, NULL::name
    AS collation_schema, NULL::name AS collation_name, NULL::int AS numeric_precision, NULL::int AS numeric_precision_radix, NULL::int
    AS numeric_scale, NULL::int AS datetime_precision, NULL::varchar AS interval_type, NULL::int AS interval_precision, current_database()
    AS type_udt_catalog, NULL::name AS scope_catalog, NULL::name AS scope_schema, NULL::name AS scope_name, NULL::int AS maximum_cardinality,
    CASE WHEN prokind <> 'p' THEN '0' END::name AS dtd_identifier, NULL::varchar AS external_name, 'GENERAL'::varchar AS parameter_style,
    'MODIFIES'::varchar AS sql_data_access,
    CASE WHEN prokind = 'p' THEN NULL WHEN proisstrict THEN 'YES' ELSE 'NO' END::varchar(3) AS is_null_call, NULL::varchar AS sql_path,
    'YES'::varchar(3) AS schema_level_routine, 0 AS max_dynamic_result_sets, NULL::timestamptz AS created, NULL::timestamptz AS last_altered
FROM pg_proc p JOIN pg_namespace s ON s.oid = pronamespace JOIN pg_language l ON l.oid = prolang
    JOIN information_schema._pg_types ON type_id = prorettype;

CREATE VIEW parameters AS
SELECT current_database() AS specific_catalog, nspname AS specific_schema, concat(proname, '_', p.oid)::name AS specific_name,
    place::int AS ordinal_position,
    CASE proargmodes[place] WHEN 'o' THEN 'OUT' WHEN 't' THEN 'OUT' WHEN 'b' THEN 'INOUT' ELSE 'IN' END::varchar AS parameter_mode,
    nullif(proargnames[place], '')::name AS parameter_name, data_type, NULL::int AS character_maximum_length,
    current_database() AS udt_catalog, udt_schema, udt_name, pg_get_function_arg_default(p.oid, place::int)::varchar AS parameter_default,
    'NO'::varchar(3) AS is_result, 'NO'::varchar(3) AS as_locator, NULL::int AS character_octet_length, NULL::name AS character_set_catalog,
    NULL::name AS character_set_schema, NULL::name AS character_set_name, NULL::name AS collation_catalog, NULL::name AS collation_schema,
    NULL::name AS collation_name, NULL::int AS numeric_precision, NULL::int AS numeric_precision_radix, NULL::int AS numeric_scale,
    NULL::int AS datetime_precision, NULL::varchar AS interval_type, NULL::int AS interval_precision, NULL::name AS scope_catalog,
    NULL::name AS scope_schema, NULL::name AS scope_name, NULL::int AS maximum_cardinality, place::name AS dtd_identifier
FROM pg_proc p JOIN pg_namespace s ON s.oid = pronamespace
    CROSS JOIN unnest(coalesce(proallargtypes, proargtypes::oid[])) WITH ORDINALITY a (argument_type, place)
    JOIN information_schema._pg_types ON type_id = argument_type;

CREATE VIEW triggers AS
SELECT current_database() AS trigger_catalog, nspname AS trigger_schema, tgname AS trigger_name, event::varchar AS event_manipulation,
    current_database() AS event_object_catalog, nspname AS event_object_schema, relname AS event_object_table,
    rank() OVER (PARTITION BY tgrelid, event, tgtype & 67 ORDER BY tgname)::int AS action_order,
    pg_get_expr(tgqual, tgrelid)::varchar AS action_condition,
    substring(pg_get_triggerdef(g.oid) FROM 'EXECUTE FUNCTION .*')::varchar AS action_statement,
    CASE tgtype & 1 WHEN 1 THEN 'ROW' ELSE 'STATEMENT' END::varchar AS action_orientation,
    CASE tgtype & 66 WHEN 2 THEN 'BEFORE' WHEN 64 THEN 'INSTEAD OF' ELSE 'AFTER' END::varchar AS action_timing,
    tgoldtable AS action_reference_old_table, tgnewtable AS action_reference_new_table, NULL::name AS action_reference_old_row,
    NULL::name AS action_reference_new_row, NULL::timestamptz AS created
FROM pg_trigger g JOIN pg_class r ON r.oid = tgrelid JOIN pg_namespace s ON s.oid = relnamespace
    JOIN (VALUES (4, 'INSERT'), (8, 'DELETE'), (16, 'UPDATE')) events (mask, event) ON tgtype & mask <> 0;

CREATE VIEW foreign_data_wrappers AS
SELECT current_database() AS foreign_data_wrapper_catalog, fdwname AS foreign_data_wrapper_name,
    pg_get_userbyid(fdwowner) AS authorization_identifier, NULL::varchar AS library_name, 'c'::varchar AS foreign_data_wrapper_language
FROM pg_foreign_data_wrapper;

CREATE VIEW foreign_servers AS
SELECT current_database() AS foreign_server_catalog, srvname AS foreign_server_name, current_database() AS foreign_data_wrapper_catalog,
    fdwname AS foreign_data_wrapper_name, srvtype::varchar AS foreign_server_type, srvversion::varchar AS foreign_server_version,
    pg_get_userbyid(srvowner) AS authorization_identifier
FROM pg_foreign_server JOIN pg_foreign_data_wrapper w ON w.oid = srvfdw;

CREATE VIEW foreign_server_options AS
SELECT current_database() AS foreign_server_catalog, srvname AS foreign_server_name, option_name::name,
    option_value::varchar FROM pg_foreign_server, pg_options_to_table(srvoptions);

CREATE VIEW foreign_tables AS
SELECT current_database() AS foreign_table_catalog, nspname AS foreign_table_schema, relname AS foreign_table_name,
    current_database() AS foreign_server_catalog, srvname AS foreign_server_name
FROM pg_foreign_table JOIN pg_class r ON r.oid = ftrelid JOIN pg_namespace s ON s.oid = relnamespace JOIN pg_foreign_server v ON v.oid = ftserver;

CREATE VIEW foreign_table_options AS
SELECT current_database() AS foreign_table_catalog, nspname AS foreign_table_schema, relname AS foreign_table_name, option_name::name,
    option_value::varchar
FROM pg_foreign_table JOIN pg_class r ON r.oid = ftrelid JOIN pg_namespace s ON s.oid = relnamespace, pg_options_to_table(ftoptions);

CREATE VIEW user_mappings AS
SELECT CASE umuser WHEN 0 THEN 'PUBLIC' ELSE usename END AS authorization_identifier, current_database() AS foreign_server_catalog,
    srvname AS foreign_server_name FROM pg_user_mappings;

CREATE VIEW user_mapping_options AS
SELECT CASE umuser WHEN 0 THEN 'PUBLIC' ELSE usename END AS authorization_identifier, current_database() AS foreign_server_catalog,
    srvname AS foreign_server_name, option_name::name, option_value::varchar
FROM pg_user_mappings, pg_options_to_table(umoptions);

CREATE VIEW column_options AS
SELECT current_database() AS table_catalog, nspname AS table_schema, relname AS table_name, attname AS column_name, option_name::name,
    option_value::varchar
FROM pg_attribute JOIN pg_class r ON r.oid = attrelid JOIN pg_namespace s ON s.oid = relnamespace, pg_options_to_table(attfdwoptions);

CREATE VIEW view_column_usage AS
SELECT DISTINCT current_database() AS view_catalog, vs.nspname AS view_schema, v.relname AS view_name, current_database() AS table_catalog,
    ts.nspname AS table_schema, t.relname AS table_name, attname AS column_name
FROM pg_depend JOIN pg_class v ON v.oid = objid JOIN pg_namespace vs ON vs.oid = v.relnamespace
    JOIN pg_class t ON t.oid = refobjid JOIN pg_namespace ts ON ts.oid = t.relnamespace
    JOIN pg_attribute ON attrelid = t.oid AND attnum = refobjsubid
WHERE classid = 2618 AND deptype = 'n' AND v.relkind = 'v' AND pg_has_role(t.relowner, 'USAGE');

CREATE VIEW triggered_update_columns AS
SELECT current_database() AS trigger_catalog, nspname AS trigger_schema, tgname AS trigger_name, current_database() AS event_object_catalog,
    nspname AS event_object_schema, relname AS event_object_table, attname AS event_object_column
FROM pg_trigger JOIN pg_class r ON r.oid = tgrelid JOIN pg_namespace s ON s.oid = relnamespace
    JOIN pg_attribute ON attrelid = tgrelid AND attnum = ANY (tgattr)
WHERE has_column_privilege(tgrelid, attnum, 'INSERT, UPDATE, REFERENCES');

CREATE VIEW routine_privileges AS
SELECT pg_get_userbyid(grantor) AS grantor, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE pg_get_userbyid(grantee) END AS grantee,
    current_database() AS specific_catalog, nspname AS specific_schema, concat(proname, '_', p.oid)::name AS specific_name,
    current_database() AS routine_catalog, nspname AS routine_schema, proname AS routine_name, privilege_type::varchar,
    CASE WHEN is_grantable OR grantee = proowner THEN 'YES' ELSE 'NO' END::varchar(3) AS is_grantable
FROM pg_proc p JOIN pg_namespace s ON s.oid = pronamespace, aclexplode(coalesce(proacl, acldefault('f', proowner)))
WHERE grantee = 0 OR pg_has_role(grantee, 'USAGE') OR pg_has_role(grantor, 'USAGE');

CREATE VIEW role_routine_grants AS SELECT * FROM information_schema.routine_privileges WHERE grantee <> 'PUBLIC' OR pg_has_role(grantor, 'USAGE');

CREATE VIEW role_usage_grants AS SELECT * FROM information_schema.usage_privileges WHERE grantee <> 'PUBLIC' OR pg_has_role(grantor, 'USAGE');

CREATE VIEW administrable_role_authorizations AS SELECT * FROM information_schema.applicable_roles WHERE is_grantable = 'YES';
