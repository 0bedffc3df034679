SELECT t, f, to_number(t, f) FROM (VALUES ('12,454.8-', '99G999D9S'), ('<7.25>', '9D99PR'), ('$ 1,200.559', 'L9,999.99'), ('-.5', 'FM9.9'), ('42nd', '99th'),
  ('1 2 3', '9 9 9'), ('77-', '99MI'), ('12345', '999V99'), ('1234', '9,999'), ('x5', '"x"9')) v(t, f);
----
t:text|f:text|to_number:numeric
12,454.8-|99G999D9S|-12454.8
<7.25>|9D99PR|-7.25
$ 1,200.559|L9,999.99|1200.55
-.5|FM9.9|-0.5
42nd|99th|42
1 2 3|9 9 9|123
77-|99MI|-77
12345|999V99|123.450000000000000000
1234|9,999|1234
x5|"x"9|5

SELECT to_number('abc', '999');
----
ERROR 22P02: invalid input syntax for type numeric: " "

CREATE DOMAIN even AS int CHECK (VALUE % 2 = 0);
----
CREATE DOMAIN

SELECT t, pg_input_is_valid(t, 'int2') AS small, pg_input_is_valid(t, 'even') AS even, pg_input_is_valid(t, 'varchar(2)') AS short FROM unnest('{7,40000,x,NULL}'::text[]) t;
----
t:text|small:bool|even:bool|short:bool
7|t|f|t
40000|f|t|f
x|f|f|t
NULL|NULL|NULL|NULL

SELECT * FROM pg_input_error_info('1000', 'numeric(3)');
----
message:text|detail:text|hint:text|sql_error_code:text
numeric field overflow|A field with precision 3, scale 0 must round to an absolute value less than 10^3.|NULL|22003

SELECT * FROM pg_input_error_info('{2}', 'even[]');
----
message:text|detail:text|hint:text|sql_error_code:text
NULL|NULL|NULL|NULL

SELECT make_interval(1, days => 3, secs => 1.5), make_date(day => 2, month => 3, year => 2020);
----
make_interval:interval|make_date:date
1 year 3 days 00:00:01.5|2020-03-02

SELECT make_date(year => 1, 2, 3);
----
ERROR 42601: positional argument cannot follow named argument

-- Back references and lookaround.
SELECT regexp_replace('the the cat Cat sat', '\m(\w+) \1\M', '\1', 'gi'), regexp_match('abcd', '(?:a|ab|abc)(?=.)'), 'ab' ~ 'a(?!b)' AS negative,
  regexp_replace('1234567', '(?<=\d)(?=(\d{3})+$)', ',', 'g'), regexp_split_to_array('aXbYc', '(?<![a-z])|(?=[A-Z])'), substring('xaaay' from '(a+?)\1');
----
regexp_replace:text|regexp_match:_text|negative:bool|regexp_replace:text|regexp_split_to_array:_text|substring:text
the cat sat|{abc}|f|1,234,567|{a,X,b,Y,c}|a

SELECT 'a' ~ '\1(a)';
----
ERROR 2201B: invalid regular expression: invalid backreference number

SELECT unistr('a\0062\\\+01F600\uD83D\uDE00'), float4send(1), jsonb_set_lax('{"a": 1}', '{a}', NULL), jsonb_set_lax('{"a": 1}', '{a}', NULL, null_value_treatment => 'delete_key');
----
unistr:text|float4send:bytea|jsonb_set_lax:jsonb|jsonb_set_lax:jsonb
ab\😀😀|\x3f800000|{"a": null}|{}

SET bytea_output = escape;
----
SET

SELECT '\x005c41ff'::bytea;
----
bytea:bytea
\000\\A\377

SELECT array_shuffle('{1,2,3}'::int[]) @> '{1,2,3}' AS keeps, array_dims(array_sample('[2:4][1:2]={{1,2},{3,4},{5,6}}'::int[], 2));
----
keeps:bool|array_dims:text
t|[1:2][1:2]

-- ours
SELECT xpath_exists('a', 'b');
----
ERROR 0A000: function xpath_exists is not supported
