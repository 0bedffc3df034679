SELECT v::point FROM unnest(ARRAY['1,2', ' ( 1.5 , -2e3 ) ', '(nan,inf)']) v;
----
v:point
(1,2)
(1.5,-2000)
(NaN,Infinity)

SELECT '(1,2'::point;
----
ERROR 22P02: invalid input syntax for type point: "(1,2"

SELECT v::macaddr FROM unnest('{8:0:2b:1:2:3,08-00-2B-01-02-03,08002b:010203,0800.2b01.0203,0800-2b01-0203,08002b010203}'::text[]) v;
----
v:macaddr
08:00:2b:01:02:03
08:00:2b:01:02:03
08:00:2b:01:02:03
08:00:2b:01:02:03
08:00:2b:01:02:03
08:00:2b:01:02:03

SELECT '0800:2b01:0203'::macaddr;
----
ERROR 22P02: invalid input syntax for type macaddr: "0800:2b01:0203"

SELECT '08:00:2b:01:02:300'::macaddr;
----
ERROR 22003: invalid octet value in "macaddr" value: "08:00:2b:01:02:300"

SELECT v::macaddr8 FROM unnest('{08:00:2b:01:02:03,08002b01-02030405}'::text[]) v;
----
v:macaddr8
08:00:2b:ff:fe:01:02:03
08:00:2b:01:02:03:04:05

SELECT '08:00-2b:01:02:03'::macaddr8;
----
ERROR 22P02: invalid input syntax for type macaddr8: "08:00-2b:01:02:03"

SELECT v::money FROM unnest(ARRAY['1', '$1,234.567', '(12.5)', '-$ 3', '4-', '.005', '']) v;
----
v:money
$1.00
$1,234.57
-$12.50
-$3.00
-$4.00
$0.01
$0.00

SELECT '1.2.3'::money;
----
ERROR 22P02: invalid input syntax for type money: "1.2.3"

SELECT '92233720368547758.08'::money;
----
ERROR 22003: value "92233720368547758.08" is out of range for type money

CREATE TABLE shops (at point, mac macaddr UNIQUE, takings money);
----
CREATE TABLE

CREATE INDEX ON shops (takings);
----
CREATE INDEX

CREATE INDEX ON shops ((at[0]));
----
CREATE INDEX

CREATE INDEX ON shops (at);
----
ERROR 42704: data type point has no default operator class for access method "btree"

INSERT INTO shops VALUES (point(1, 2), '08:00:2b:01:02:03', 12.345), ('(4,6)', 'ff:00:00:00:00:01', -1000), (NULL, NULL, '7');
----
INSERT 0 3

UPDATE shops SET at[1] = 3 WHERE takings > '0' RETURNING at, at[0], at[2];
----
at:point|at:float8|at:float8
(1,3)|1|NULL
NULL|NULL|NULL

SELECT *, at <-> '(0,0)' FROM shops ORDER BY mac;
----
at:point|mac:macaddr|takings:money|?column?:float8
(1,3)|08:00:2b:01:02:03|$12.35|3.1622776601683795
(4,6)|ff:00:00:00:00:01|-$1,000.00|7.211102550927979
NULL|NULL|$7.00|NULL

SELECT sum(takings), min(takings), max(takings), sum(takings)::numeric, json_agg(takings ORDER BY takings) FROM shops;
----
sum:money|min:money|max:money|sum:numeric|json_agg:json
-$980.65|-$1,000.00|$12.35|-980.65|["-$1,000.00", "$7.00", "$12.35"]

SELECT DISTINCT at FROM shops;
----
ERROR 42883: could not identify an equality operator for type point

SELECT takings + 1 FROM shops;
----
ERROR 42883: operator does not exist: money + integer
