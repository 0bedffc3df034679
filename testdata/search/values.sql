-- Lexemes are sorted and merged, and a repeated place keeps its greatest weight.
SELECT $$b:3,1A,3b a 'it''s here' b:20000 back\\slash$$::tsvector, ''::tsvector, '{"a:1 b",NULL}'::tsvector[];
----
tsvector:tsvector|tsvector:tsvector|tsvector:_tsvector
'a' 'b':1A,3B,16383 'back\\slash' 'it''s here'|""|{"'a':1 'b'",NULL}

SELECT 'a:0'::tsvector;
----
ERROR 42601: wrong position info in tsvector: "a:0"

SELECT $$'open$$::tsvector;
----
ERROR 42601: syntax error in tsvector: "'open"

SELECT repeat('x', 2047)::tsvector;
----
ERROR 54000: word is too long (2047 bytes, max 2046 bytes)

SELECT length(('a:' || string_agg(g::text, ','))::tsvector::text) FROM generate_series(1, 300) g;
----
length:int4
919

SELECT 'a & (b | !c:*ab) <2> (d <-> e)'::tsquery, '!!a'::tsquery, 'a <-> b <-> c'::tsquery;
----
tsquery:tsquery|tsquery:tsquery|tsquery:tsquery
"'a' & ( 'b' | !'c':*AB ) <2> ( 'd' <-> 'e' )"|!!'a'|'a' <-> 'b' <-> 'c'

SELECT 'a b'::tsquery;
----
ERROR 42601: syntax error in tsquery: "a b"

SELECT 'a &'::tsquery;
----
ERROR 42601: no operand in tsquery: "a &"

SELECT 'a <16385> b'::tsquery;
----
ERROR 22023: distance in phrase operator must be an integer value between zero and 16384 inclusive

-- Vectors are ordered by their size first, and queries are equal whatever their weights.
SELECT v FROM unnest('{zz,a,"a b",a:1,a:2,a:1A,""}'::tsvector[]) v ORDER BY v;
----
v:tsvector
""
'a'
'zz'
'a':2
'a':1A
'a':1
'a' 'b'

SELECT count(DISTINCT q) FROM unnest('{a,a:*,a:B,b,a&b,b&a}'::tsquery[]) q;
----
count:int8
4

SELECT q FROM unnest('{a,b,c,ab,!a,a&b,a|b,a<->b,a<2>b}'::tsquery[]) q ORDER BY q;
----
q:tsquery
'a'
'c'
'b'
'ab'
!'a'
'a' <2> 'b'
'a' <-> 'b'
'a' | 'b'
'a' & 'b'

SELECT 'a:1 b:2'::tsvector || 'b:1A c', strip('a:1 b:2'), length('a b a'::tsvector), setweight('a:1 b:2 c', 'a'), setweight('a:1 b:2', 'C', '{b,NULL}');
----
?column?:tsvector|strip:tsvector|length:int4|setweight:tsvector|setweight:tsvector
'a':1 'b':2,3A 'c'|'a' 'b'|2|'a':1A 'b':2A 'c'|'a':1 'b':2C

SELECT ts_delete('a:1 b c', 'b'), ts_delete('a:1 b c', ARRAY['a', 'c', NULL]), ts_filter('a:1A,2 b:3C c', '{a,c}'), tsvector_to_array('b a'), array_to_tsvector('{b,a,b}');
----
ts_delete:tsvector|ts_delete:tsvector|ts_filter:tsvector|tsvector_to_array:_text|array_to_tsvector:tsvector
'a':1 'c'|'b'|'a':1A 'b':3C|{a,b}|'a' 'b'

SELECT array_to_tsvector('{a,NULL}');
----
ERROR 22004: lexeme array may not contain nulls

SELECT array_to_tsvector('{a,""}');
----
ERROR 2200F: lexeme array may not contain empty strings

SELECT ts_filter('a:1', '{x}');
----
ERROR 22023: unrecognized weight: "x"

SELECT * FROM unnest('a:1A,2 b'::tsvector);
----
lexeme:text|positions:_int2|weights:_text
a|{1,2}|{A,D}
b|NULL|NULL

SELECT 'a'::tsquery && 'b', 'a'::tsquery || 'b', !!'a'::tsquery, 'a'::tsquery <-> 'b', tsquery_phrase('a', 'b', 3), 'a & b'::tsquery @> 'b', 'c'::tsquery <@ 'a | b';
----
?column?:tsquery|?column?:tsquery|?column?:tsquery|?column?:tsquery|tsquery_phrase:tsquery|?column?:bool|?column?:bool
'a' & 'b'|"'a' | 'b'"|!'a'|'a' <-> 'b'|'a' <3> 'b'|t|f

SELECT numnode('a & !b'), querytree('a & !b'), querytree('a | !b');
----
numnode:int4|querytree:text|querytree:text
4|'a'|T

-- A phrase needs places, and a lexeme without any has every weight.
SELECT q, 'a:1A b:2 cd:3'::tsvector @@ q AS placed, q @@ 'a b cd'::tsvector AS stripped FROM unnest('{a:A,b:A,c:*,a<->b,b<->a,a<2>c:*,!a<->cd,a<->!b,!(a<->b),(a|b)<->cd}'::tsquery[]) WITH ORDINALITY t(q, n) ORDER BY n;
----
q:tsquery|placed:bool|stripped:bool
'a':A|t|t
'b':A|f|t
'c':*|t|t
'a' <-> 'b'|t|f
'b' <-> 'a'|f|f
'a' <2> 'c':*|t|f
!'a' <-> 'cd'|t|f
'a' <-> !'b'|f|f
!( 'a' <-> 'b' )|f|t
"( 'a' | 'b' ) <-> 'cd'"|t|f

SELECT ts_rank(v, q), ts_rank(v, q, 33), ts_rank_cd(v, q), ts_rank_cd('{1,1,1,1}', v, q, 4) FROM (VALUES ('a:1A,7 b:3,8 c:4'::tsvector)) t(v), unnest('{a,a&b,a|c,a<->b,z}'::tsquery[]) q ORDER BY 1, 3;
----
ts_rank:float4|ts_rank:float4|ts_rank_cd:float4|ts_rank_cd:float4
0|0|0|0
0.341959|0.116832316|1.2|0.6666667
0.5739355|0.18168852|0.1|1
0.5739355|0.18168852|0.2159091|0.42777777
0.6231253|0.19423576|1.1|0.16666667

SELECT ts_rank('{1,1,1}', 'a', 'a');
----
ERROR 42725: function ts_rank(unknown, unknown, unknown) is not unique

SELECT ts_rank('{1,1,1,2}', 'a', 'a');
----
ERROR 42725: function ts_rank(unknown, unknown, unknown) is not unique

SELECT ts_rewrite('a & b & c', 'c & a', 'x | y'), ts_rewrite('a <-> !b', 'b', 'c');
----
ts_rewrite:tsquery|ts_rewrite:tsquery
"'b' & ( 'y' | 'x' )"|'a' <-> !'c'

CREATE TABLE aliases (target tsquery, substitute tsquery);
----
CREATE TABLE

INSERT INTO aliases VALUES ('a', 'b & c'), ('d & g', 'e'), (NULL, 'f');
----
INSERT 0 3

SELECT ts_rewrite('a | d & g & h', 'SELECT * FROM aliases ORDER BY numnode(target)');
----
ts_rewrite:tsquery
'b' & 'c' | 'e' & 'h'

SELECT ts_rewrite('a', 'SELECT 1');
----
ERROR 22023: ts_rewrite query must return two tsquery columns

SELECT * FROM ts_stat($$VALUES ('a:1A,2 b'::tsvector), ('a:1 c:2B'), (NULL)$$) ORDER BY word;
----
word:text|ndoc:int4|nentry:int4
a|2|3
b|1|1
c|1|1

SELECT * FROM ts_stat($$VALUES ('a:1A,2 b'::tsvector), ('a:1 c:2B')$$, 'ab') ORDER BY word;
----
word:text|ndoc:int4|nentry:int4
a|1|1
c|1|1

SELECT * FROM ts_stat('SELECT 1 WHERE false');
----
ERROR 22023: ts_stat query must return one tsvector column
