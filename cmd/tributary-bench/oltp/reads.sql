{{range 10}}
\set id random(1, :rows)
SELECT body FROM entry WHERE id = :id;
{{end}}
{{define "range"}}
\set low random(1, :rows)
\set high :low + 99
{{end}}
{{template "range"}}
SELECT body FROM entry WHERE id BETWEEN :low AND :high;
{{template "range"}}
SELECT sum(k) FROM entry WHERE id BETWEEN :low AND :high;
{{template "range"}}
SELECT body FROM entry WHERE id BETWEEN :low AND :high ORDER BY body;
{{template "range"}}
SELECT DISTINCT body FROM entry WHERE id BETWEEN :low AND :high ORDER BY body;
