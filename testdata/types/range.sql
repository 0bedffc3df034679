SELECT '(1,5]'::int4range AS a, ' [2,2) '::int8range AS b, '(,"1.50"]'::numrange AS c, '[2020-01-01,2020-01-31]'::daterange AS d, tsrange('2020-01-01 10:00', NULL, '()') AS e;
----
a:int4range|b:int8range|c:numrange|d:daterange|e:tsrange
[2,6)|empty|(,1.50]|[2020-01-01,2020-02-01)|("2020-01-01 10:00:00",)

SELECT int4range(2, 1);
----
ERROR 22000: range lower bound must be less than or equal to range upper bound

SELECT '[1,2'::int4range;
----
ERROR 22P02: malformed range literal: "[1,2"

CREATE TABLE span (r numrange PRIMARY KEY);
----
CREATE TABLE

INSERT INTO span VALUES ('empty'), ('(,)'), ('[1,2)'), ('[1,2]'), ('(2,3)'), ('(1,)'), ('(,1)');
----
INSERT 0 7

INSERT INTO span VALUES ('[1.0,2.00)');
----
ERROR 23505: duplicate key value violates unique constraint "span_pkey"

SELECT r, lower(r), upper(r), isempty(r), lower_inc(r), upper_inf(r), r @> 2.0 AS has, r && q AS meets, r <@ q AS inside, r << q AS below, r -|- q AS touches,
  r &< q AS ends, r &> q AS starts, r * q AS common, range_merge(r, q) FROM span, numrange(2, 3) q ORDER BY r;
----
r:numrange|lower:numeric|upper:numeric|isempty:bool|lower_inc:bool|upper_inf:bool|has:bool|meets:bool|inside:bool|below:bool|touches:bool|ends:bool|starts:bool|common:numrange|range_merge:numrange
empty|NULL|NULL|t|f|f|f|f|t|f|f|f|f|empty|[2,3)
(,1)|NULL|1|f|f|f|f|f|f|t|f|t|f|empty|(,3)
(,)|NULL|NULL|f|f|t|t|t|f|f|f|f|f|[2,3)|(,)
[1,2)|1|2|f|t|f|f|f|f|t|t|t|f|empty|[1,3)
[1,2]|1|2|f|t|f|t|t|f|f|f|t|f|[2,2]|[1,3)
(1,)|1|NULL|f|f|t|t|t|f|f|f|f|f|[2,3)|(1,)
(2,3)|2|3|f|f|f|f|t|t|f|f|t|t|(2,3)|[2,3)

SELECT int4range(1, 5) + '[5,9)' AS joined, int4range(1, 5) - '[3,9)' AS rest, int4range(1, 5) - '(,)' AS nothing, 3 <@ int4range(1, 3, '[]') AS has;
----
joined:int4range|rest:int4range|nothing:int4range|has:bool
[1,9)|[1,3)|empty|t

SELECT int4range(1, 9) - '[3,4)';
----
ERROR 22000: result of range difference would not be contiguous

-- An infinite date has no next day, and the last date has none that is valid.
SELECT '[-infinity,infinity]'::daterange AS closed, '(-infinity,infinity)'::daterange AS open, daterange('2020-01-01', 'infinity', '(]') AS made;
----
closed:daterange|open:daterange|made:daterange
[-infinity,infinity]|(-infinity,infinity)|[2020-01-02,infinity]

SELECT '[2020-01-01,5874897-12-31]'::daterange;
----
ERROR 22008: date out of range
