BEGIN;
{{template "reads.sql"}}
COMMIT;
