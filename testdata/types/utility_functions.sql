SELECT hashtext('nightly import'), hashtext(''), hashtextextended('nightly import', 7), hashint4(-1), hashint8(5000000000), hashint4extended(1, 0);
----
hashtext:int4|hashtext:int4|hashtextextended:int8|hashint4:int4|hashint8:int4|hashint4extended:int8
1462865014|-1477818771|4092603426884604209|385747274|-694934712|-3670598878359251130

SELECT normalize(U&'e\0301\FB01'), normalize(U&'\00E9\FB01', NFKD), U&'e\0301' IS NORMALIZED, U&'e\0301' IS NFD NORMALIZED;
----
normalize:text|normalize:text|is_normalized:bool|is_normalized:bool
éﬁ|éfi|f|t

SELECT parse_ident(' Public . "My ""T""".É'), parse_ident('a.f(int)', false);
----
parse_ident:_text|parse_ident:_text
{public,"My \"T\"",É}|{a,f}

SELECT parse_ident('a.f(int)');
----
ERROR 22023: string is not a valid identifier: "a.f(int)"

SELECT parse_ident('a.');
----
ERROR 22023: string is not a valid identifier: "a."

SELECT '192.168.001.000'::inet, '010.0/8'::cidr;
----
inet:inet|cidr:cidr
192.168.1.0|10.0.0.0/8

SELECT min(ip), max(ip), max(ip + 1), max(ip) - min(ip) FROM (VALUES ('192.0.2.9/24'::inet), ('192.0.2.20/24')) v(ip);
----
min:inet|max:inet|max:inet|?column?:int8
192.0.2.9/24|192.0.2.20/24|192.0.2.21/24|11

SELECT netmask(ip), hostmask(ip), broadcast(ip), ~ip, ip & ip, ip | ~ip, inet_merge(ip, ip + 300) FROM (VALUES ('192.0.2.9/23'::inet), ('2001:db8::1/70')) v(ip);
----
netmask:inet|hostmask:inet|broadcast:inet|?column?:inet|?column?:inet|?column?:inet|inet_merge:cidr
255.255.254.0|0.0.1.255|192.0.3.255/23|63.255.253.246/23|192.0.2.9/23|255.255.255.255/23|192.0.2.0/23
ffff:ffff:ffff:ffff:fc00::|::3ff:ffff:ffff:ffff|2001:db8::3ff:ffff:ffff:ffff/70|dffe:f247:ffff:ffff:ffff:ffff:ffff:fffe/70|2001:db8::1/70|ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff/70|2001:db8::/70

SELECT '255.255.255.255'::inet + 1;
----
ERROR 22003: result is out of range

SELECT '::1'::inet - '1.2.3.4'::inet;
----
ERROR 22023: cannot subtract inet values of different sizes

SET default_with_oids = false;
----
SET

VACUUM (ONLY_DATABASE_STATS);
----
VACUUM
