SELECT '10.1.2.3'::inet, '10.1.2.3/8'::inet, '10.1/16'::cidr, '192.168.1'::cidr, '::1'::inet, 'fe80::/10'::cidr, '10.1.2.3'::inet::text, '10.1.2.3/8'::inet::cidr;
----
inet:inet|inet:inet|cidr:cidr|cidr:cidr|inet:inet|cidr:cidr|text:text|cidr:cidr
10.1.2.3|10.1.2.3/8|10.1.0.0/16|192.168.1.0/24|::1|fe80::/10|10.1.2.3/32|10.0.0.0/8

SELECT '10.1.2.3/8'::cidr;
----
ERROR 22P02: invalid cidr value: "10.1.2.3/8"

SELECT '10.1.2.300'::inet;
----
ERROR 22P02: invalid input syntax for type inet: "10.1.2.300"

SELECT '10.1.2.3/33'::inet;
----
ERROR 22P02: invalid input syntax for type inet: "10.1.2.3/33"

SELECT a, host(a), masklen(a), family(a), network(a), a << '10.0.0.0/8', a <<= '10.0.0.0/8', a >> '10.0.0.1', a && '10.9.0.0/16' FROM unnest('{::1,10.0.0.1,10.0.0.0/8,9.9.9.9,10.0.0.2/8,10.0.0.0/9,10.200.0.0/8}'::inet[]) a ORDER BY a;
----
a:inet|host:text|masklen:int4|family:int4|network:cidr|?column?:bool|?column?:bool|?column?:bool|?column?:bool
9.9.9.9|9.9.9.9|32|4|9.9.9.9/32|f|f|f|f
10.0.0.0/8|10.0.0.0|8|4|10.0.0.0/8|f|t|t|t
10.0.0.2/8|10.0.0.2|8|4|10.0.0.0/8|f|t|t|t
10.200.0.0/8|10.200.0.0|8|4|10.0.0.0/8|f|t|t|t
10.0.0.0/9|10.0.0.0|9|4|10.0.0.0/9|t|t|t|t
10.0.0.1|10.0.0.1|32|4|10.0.0.1/32|t|t|f|f
::1|::1|128|6|::1/128|f|f|f|f

SELECT set_masklen('10.1.2.3'::inet, 16), set_masklen('10.1.2.0/24'::cidr, 16);
----
set_masklen:inet|set_masklen:cidr
10.1.2.3/16|10.1.0.0/16
