BEGIN;
{{template "reads.sql"}}
{{template "update_key.sql"}}
\set id random(1, :rows)
\set n random(1, 1000000000)
UPDATE entry SET body = repeat(md5(:n::text), 4) WHERE id = :id;
-- No two clients replace the same row, or the later insert would fail.
\set id random(0, :rows / :clients - 1) * :clients + :client_id + 1
\set k random(1, :rows)
DELETE FROM entry WHERE id = :id;
INSERT INTO entry VALUES (:id, :k, repeat(md5(:n::text), 4), repeat(md5(:n::text), 2));
COMMIT;
