SELECT hashtext('nightly import'), hashtext(''), hashtextextended('nightly import', 7), hashint4(-1), hashint8(5000000000), hashint4extended(1, 0);
----

SELECT normalize(U&'e\0301\FB01'), normalize(U&'\00E9\FB01', NFKD), U&'e\0301' IS NORMALIZED, U&'e\0301' IS NFD NORMALIZED;
----

SELECT parse_ident(' Public . "My ""T""".É'), parse_ident('a.f(int)', false);
----

SELECT parse_ident('a.f(int)');
----

SELECT parse_ident('a.');
----

SELECT '192.168.001.000'::inet, '010.0/8'::cidr;
----

SELECT min(ip), max(ip), max(ip + 1), max(ip) - min(ip) FROM (VALUES ('192.0.2.9/24'::inet), ('192.0.2.20/24')) v(ip);
----

SELECT netmask(ip), hostmask(ip), broadcast(ip), ~ip, ip & ip, ip | ~ip, inet_merge(ip, ip + 300) FROM (VALUES ('192.0.2.9/23'::inet), ('2001:db8::1/70')) v(ip);
----

SELECT '255.255.255.255'::inet + 1;
----

SELECT '::1'::inet - '1.2.3.4'::inet;
----

SET default_with_oids = false;
----

VACUUM (ONLY_DATABASE_STATS);
----
