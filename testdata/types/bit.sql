SELECT B'101', X'1F', B'', 'x0a'::varbit, '101'::bit, '101'::bit(5), '101'::varbit(2), 5::bit(8), (-2)::bit(40), 3::bit, X'FFFFFFFF'::int, X'FFFFFFFF'::bigint;
----
?column?:bit|?column?:bit|?column?:bit|varbit:varbit|bit:bit|bit:bit|varbit:varbit|bit:bit|bit:bit|bit:bit|int4:int4|int8:int8
101|00011111|""|00001010|1|10100|10|00000101|1111111111111111111111111111111111111110|1|-1|4294967295

SELECT B'12';
----
ERROR 22P02: "2" is not a valid binary digit

SELECT 'a'::bit(0);
----
ERROR 22023: length for type bit must be at least 1

SELECT ('x' || substr(md5('a'), 1, 16))::bit(64)::bigint;
----
int8:int8
919145239626757800

CREATE TABLE flags (fixed bit(4) PRIMARY KEY DEFAULT B'0000', open bit varying(6) CHECK (open & B'10' <> B'10'), one bit DEFAULT 1::bit);
----
CREATE TABLE

INSERT INTO flags VALUES ('101');
----
ERROR 22026: bit string length 3 does not match type bit(4)

INSERT INTO flags VALUES ('1010', '1010101');
----
ERROR 22001: bit string too long for type bit varying(6)

INSERT INTO flags VALUES ('1010', '01'), (DEFAULT, NULL), (B'0110', B'00');
----
INSERT 0 3

INSERT INTO flags VALUES ('1111', '11');
----
ERROR 23514: new row for relation "flags" violates check constraint "flags_open_check"

SELECT *, fixed || open, ~fixed, fixed << 1, position(B'1' IN fixed), substring(fixed FROM 2 FOR 2) FROM flags ORDER BY fixed;
----
fixed:bit|open:varbit|one:bit|?column?:varbit|?column?:bit|?column?:bit|position:int4|substring:bit
0000|NULL|1|NULL|1111|0000|0|00
0110|00|1|011000|1001|1100|2|11
1010|01|1|101001|0101|0100|1|01

SELECT fixed FROM flags WHERE fixed > B'0110';
----
fixed:bit
1010

SELECT bit_and(fixed), bit_or(fixed), bit_xor(fixed) FROM flags;
----
bit_and:bit|bit_or:bit|bit_xor:bit
0000|1110|1100

SELECT v FROM unnest('{10,1,100000000,"",0,11}'::varbit[]) v ORDER BY v;
----
v:varbit
""
0
1
10
100000000
11

SELECT format_type(atttypid, atttypmod), pg_get_expr(adbin, adrelid) FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum) WHERE attrelid = 'flags'::regclass AND attnum > 0 ORDER BY attnum;
----
format_type:text|pg_get_expr:text
bit(4)|'0000'::"bit"
bit varying(6)|NULL
bit(1)|(1)::bit(1)

SELECT data_type, character_maximum_length FROM information_schema.columns WHERE table_name = 'flags' ORDER BY ordinal_position;
----
data_type:varchar|character_maximum_length:int4
bit|4
bit varying|6
bit|1
