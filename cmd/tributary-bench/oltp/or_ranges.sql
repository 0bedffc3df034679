{{range $i := 10}}
\set low{{$i}} random(1, :rows)
\set high{{$i}} :low{{$i}} + 5
{{end}}
SELECT count(k) FROM entry WHERE {{range $i := 10}}{{if $i}} OR {{end}}k BETWEEN :low{{$i}} AND :high{{$i}}{{end}};
