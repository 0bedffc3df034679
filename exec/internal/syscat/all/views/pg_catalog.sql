CREATE VIEW pg_roles AS
SELECT rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication, rolconnlimit,
    '********' AS rolpassword, rolvaliduntil, rolbypassrls, setconfig AS rolconfig, oid
FROM pg_authid LEFT JOIN pg_db_role_setting ON setrole = oid AND setdatabase = 0;

CREATE VIEW pg_user AS
SELECT rolname AS usename, oid AS usesysid, rolcreatedb AS usecreatedb, rolsuper AS usesuper, rolreplication AS userepl,
    rolbypassrls AS usebypassrls, rolpassword AS passwd, rolvaliduntil AS valuntil, rolconfig AS useconfig
FROM pg_roles WHERE rolcanlogin;

CREATE VIEW pg_tables AS
SELECT nspname AS schemaname, relname AS tablename, pg_get_userbyid(relowner) AS tableowner, NULL::name AS tablespace,
    relhasindex AS hasindexes, relhasrules AS hasrules, relhastriggers AS hastriggers, relrowsecurity AS rowsecurity
FROM pg_class JOIN pg_namespace s ON s.oid = relnamespace
WHERE relkind IN ('r', 'p');

CREATE VIEW pg_views AS
SELECT nspname AS schemaname, relname AS viewname, pg_get_userbyid(relowner) AS viewowner, pg_get_viewdef(v.oid) AS definition
FROM pg_class v JOIN pg_namespace s ON s.oid = relnamespace
WHERE relkind = 'v';

CREATE VIEW pg_indexes AS
SELECT nspname AS schemaname, t.relname AS tablename, i.relname AS indexname, NULL::name AS tablespace, pg_get_indexdef(indexrelid) AS indexdef
FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_class t ON t.oid = indrelid JOIN pg_namespace s ON s.oid = t.relnamespace;

CREATE VIEW pg_sequences AS
SELECT nspname AS schemaname, relname AS sequencename, pg_get_userbyid(relowner) AS sequenceowner, seqtypid::regtype AS data_type,
    seqstart AS start_value, seqmin AS min_value, seqmax AS max_value, seqincrement AS increment_by, seqcycle AS cycle,
    seqcache AS cache_size, pg_sequence_last_value(seqrelid) AS last_value
FROM pg_sequence JOIN pg_class q ON q.oid = seqrelid JOIN pg_namespace s ON s.oid = relnamespace
WHERE NOT pg_is_other_temp_schema(s.oid);

CREATE VIEW pg_user_mappings AS
SELECT m.oid AS umid, umserver AS srvid, srvname, umuser,
    CASE umuser WHEN 0 THEN 'public' ELSE pg_get_userbyid(umuser) END AS usename,
    CASE WHEN (SELECT rolsuper FROM pg_authid WHERE rolname = current_user) OR umuser = 0 AND pg_has_role(srvowner, 'USAGE')
        OR pg_get_userbyid(umuser) = current_user AND has_server_privilege(umserver, 'USAGE') THEN umoptions END AS umoptions
FROM pg_user_mapping m JOIN pg_foreign_server v ON v.oid = umserver;

CREATE VIEW pg_available_extensions AS
SELECT name, default_version, extversion AS installed_version, comment FROM pg_available_extensions() LEFT JOIN pg_extension ON extname = name;

CREATE VIEW pg_available_extension_versions AS
SELECT name, default_version AS version, installed_version IS NOT NULL AS installed, true AS superuser, name <> 'postgres_fdw' AS trusted,
    name <> 'plpgsql' AS relocatable, CASE name WHEN 'plpgsql' THEN 'pg_catalog'::name END AS schema, NULL::name[] AS requires, comment
FROM pg_available_extensions;

CREATE VIEW pg_shadow AS
SELECT usename, usesysid, usecreatedb, usesuper, userepl, usebypassrls, rolpassword AS passwd, valuntil, useconfig
FROM pg_user JOIN pg_authid ON oid = usesysid;

CREATE VIEW pg_group AS
SELECT rolname AS groname, r.oid AS grosysid, ARRAY(SELECT member FROM pg_auth_members WHERE roleid = r.oid) AS grolist
FROM pg_roles r WHERE NOT rolcanlogin;

CREATE VIEW pg_matviews AS
SELECT nspname AS schemaname, relname AS matviewname, pg_get_userbyid(relowner) AS matviewowner, NULL::name AS tablespace,
    relhasindex AS hasindexes, relispopulated AS ispopulated, pg_get_viewdef(v.oid) AS definition
FROM pg_class v JOIN pg_namespace s ON s.oid = relnamespace
WHERE relkind = 'm';

CREATE VIEW pg_policies AS
  SELECT nspname AS schemaname, relname AS tablename, polname AS policyname,
    CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END AS permissive,
    CASE WHEN 0 = ANY (polroles) THEN ARRAY['public'::name]
      ELSE ARRAY(SELECT rolname FROM pg_roles r WHERE r.oid = ANY (polroles) ORDER BY 1) END AS roles,
    CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END AS cmd,
    pg_get_expr(polqual, polrelid) AS qual, pg_get_expr(polwithcheck, polrelid) AS with_check
  FROM pg_policy JOIN pg_class c ON c.oid = polrelid JOIN pg_namespace n ON n.oid = relnamespace;
