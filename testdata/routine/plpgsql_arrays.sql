-- Subscripts of one long array, and of arrays that change from row to row.
SELECT sum(a[i]), count(a[i + 1]), sum(a[6001 - i]::int8 * i) FROM (SELECT array_agg(g) AS a FROM generate_series(1, 6000) g) q, generate_subscripts(a, 1) i;
----
sum:int8|count:int8|sum:numeric
18003000|5999|36018002000

SELECT k, md5(string_agg(coalesce(a[i], '-'), ',' ORDER BY i)) FROM (SELECT g % 3 AS k, array_agg(nullif(repeat('x', g % 200), 'xxxxx') ORDER BY g) AS a FROM generate_series(1, 900) g GROUP BY 1) q, generate_series(0, 301) i GROUP BY k ORDER BY k;
----
k:int4|md5:text
0|3bafb07d3de944c94ff6aa5e13a1488c
1|86ab2775248aa8c166911146ff426b00
2|9a8dc22257e9b4c8f7e3d0ac87283525

SELECT sum((array_fill(g, ARRAY[10, 10], ARRAY[0, -2]))[9][g % 12]) FROM generate_series(1, 60) g;
----
sum:int8
1160

SELECT sum(a[i] * j) FROM (SELECT a, i FROM (SELECT array_agg(g) AS a FROM generate_series(1, 3000) g) q, generate_subscripts(a, 1) i ORDER BY -i OFFSET 0) s JOIN generate_series(1, 9000) j ON j % 3000 = i;
----
sum:int8
67473001500

-- Variables are changed in place.
CREATE FUNCTION build(n int) RETURNS text LANGUAGE plpgsql AS $$
DECLARE a int[] := '{}'; b int[]; t text[]; u text[] := '{}'; total int8 := 0;
BEGIN
  FOR i IN 1..n LOOP
    a := a || i; b[i] := cardinality(a) * 2; t := array_append(t, md5(i::text)); u := u || ARRAY[t[i], NULL];
  END LOOP;
  FOR i IN 1..array_length(a, 1) LOOP
    a[i] := a[i] + b[array_upper(b, 1) + 1 - i]; t[i] := t[i] || a[i]; total := total + a[i];
  END LOOP;
  RETURN total || ' ' || md5(a::text || b::text || t::text || u::text);
END$$;
----
CREATE FUNCTION

SELECT build(3000), build(1), build(2);
----
build:text|build:text|build:text
13504500 95ea02c8b3c362cc26565e6deae8595e|3 25fc3f457df38c18f81c997d32f3058b|9 f8c11dedc93c51a4398eb191b57b0418

-- Whatever reads the whole array sees the changes, and a copy does not.
CREATE FUNCTION readers(a int[], OUT seen text, OUT last int[]) LANGUAGE plpgsql AS $$
DECLARE b int[]; c CURSOR FOR SELECT a; x int; r record; z ALIAS FOR a;
BEGIN
  a[1] := 10; b := a; a[2] := 20; seen := b::text;
  a[3] := 30; seen := seen || (SELECT sum(v) FROM unnest(a) v);
  a := a || 4; SELECT $1 INTO b; seen := seen || b::text;
  a := a || 5; SELECT readers.a INTO b; seen := seen || b::text;
  a[1] := 6; SELECT z INTO b; seen := seen || b::text;
  a[1] := 7; OPEN c; a[1] := 8; FETCH c INTO b; CLOSE c; seen := seen || b::text;
  a[1] := 9; EXECUTE 'SELECT $1' INTO b USING a; seen := seen || b::text;
  a[2] := 0; FOREACH x IN ARRAY a LOOP a[5] := -1; seen := seen || x; END LOOP;
  FOR r IN SELECT a[g] AS v FROM generate_series(1, 3) g LOOP a[3] := 0; seen := seen || r.v; END LOOP;
  a[2] := 1; CALL doubled(a); a[1] := a[1] + 1; seen := seen || a::text;
  a := '{1}'; seen := seen || a[1] || cardinality(a);
  last := a; last := last || last; last[4] := 4;
END$$;
----
CREATE FUNCTION

CREATE PROCEDURE doubled(INOUT a int[]) LANGUAGE plpgsql AS $$BEGIN a := a || a; END$$;
----
CREATE PROCEDURE

SELECT v, (readers(v)).* FROM (VALUES (ARRAY[1, 2]), (ARRAY[3, 4, 5])) t(v) ORDER BY 1;
----
v:_int4|seen:text|last:_int4
{1,2}|{10,2}60{10,20,30,4}{10,20,30,4,5}{6,20,30,4,5}{7,20,30,4,5}{9,20,30,4,5}9030459030{10,1,0,4,-1,9,1,0,4,-1}11|{1,1,NULL,4}
{3,4,5}|{10,4,5}60{10,20,30,4}{10,20,30,4,5}{6,20,30,4,5}{7,20,30,4,5}{9,20,30,4,5}9030459030{10,1,0,4,-1,9,1,0,4,-1}11|{1,1,NULL,4}

CREATE SEQUENCE steps;
----
CREATE SEQUENCE

CREATE DOMAIN short AS int[] CHECK (cardinality(VALUE) < 3);
----
CREATE DOMAIN

-- Changes of shape, errors, modifiers and domains.
CREATE FUNCTION edges() RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE a int[]; m int[] := '{{1,2},{3,4}}'; n numeric(4,1)[] := '{1}'; d short := '{1,2}'; none int[];
BEGIN
  RETURN NEXT a[1]; RETURN NEXT cardinality(a);
  a[5] := 1; a[8] := 2; a[3 - nextval('steps')] := 3; RETURN NEXT a; RETURN NEXT array_dims(a); RETURN NEXT currval('steps');
  a := a || none; a := a || '{}'::int[]; a := a || NULL::int; a := 0 || a; a[2:3] := '{7,7}'; RETURN NEXT a;
  m[2][1] := 0; m := m || ARRAY[5, 6]; m[3][2] := m[1][2]; RETURN NEXT m; RETURN NEXT m[1]; RETURN NEXT array_ndims(m);
  n[2] := 1.26; n := n || 2.26; RETURN NEXT n;
  BEGIN m[4][1] := 1; EXCEPTION WHEN OTHERS THEN RETURN NEXT sqlerrm; END;
  BEGIN m := m || 1; EXCEPTION WHEN OTHERS THEN RETURN NEXT sqlerrm; END;
  BEGIN a[NULL] := 1; EXCEPTION WHEN OTHERS THEN RETURN NEXT sqlerrm; END;
  BEGIN a[4] := 4; a[4] := 1 / (a[4] - 4); EXCEPTION WHEN OTHERS THEN RETURN NEXT a; END;
  BEGIN d[3] := 3; EXCEPTION WHEN OTHERS THEN RETURN NEXT sqlerrm; END;
  BEGIN d := d || 3; EXCEPTION WHEN OTHERS THEN RETURN NEXT d[2]; END;
  FOR i IN 1..2 LOOP DECLARE fresh int[] := '{0}'; BEGIN fresh := fresh || i; RETURN NEXT fresh; END; END LOOP;
  RETURN NEXT m;
END$$;
----
CREATE FUNCTION

SELECT * FROM edges() WITH ORDINALITY ORDER BY 2;
----
edges:text|ordinality:int8
NULL|1
NULL|2
[2:8]={3,NULL,NULL,1,NULL,NULL,2}|3
[2:8]|4
1|5
[2:10]={7,7,NULL,NULL,1,NULL,NULL,2,NULL}|6
{{1,2},{0,4},{5,2}}|7
NULL|8
2|9
{1.0,1.3,2.3}|10
array subscript out of range|11
argument must be empty or one-dimensional array|12
array subscript in assignment must not be null|13
[2:10]={7,7,4,NULL,1,NULL,NULL,2,NULL}|14
value for domain short violates check constraint "short_check"|15
2|16
{0,1}|17
{0,2}|18
{{1,2},{0,4},{5,2}}|19
