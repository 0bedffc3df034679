{{range $i := 10}}
\set k{{$i}} random(1, :rows)
{{end}}
SELECT id, k, body, note FROM entry WHERE k IN ({{range $i := 10}}{{if $i}}, {{end}}:k{{$i}}{{end}});
