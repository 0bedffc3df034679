-- Empty input, mixed scales, and sums beyond 64 bits.
SELECT count(*), sum(n), avg(n), min(n) FROM generate_series(1, 0) n;
----
count:int8|sum:int8|avg:numeric|min:int4
0|NULL|NULL|NULL

SELECT sum(n), avg(n), stddev(n), max(n) FROM (VALUES (1.5), (2.25), (NULL), (1e30)) t(n);
----
sum:numeric|avg:numeric|stddev:numeric|max:numeric
1000000000000000000000000000003.75|333333333333333333333333333334.58|577350269189625764509148780500.8749|1000000000000000000000000000000

SELECT sum(n), avg(n), string_agg(n::text, NULL) FROM generate_series(9223372036854775805, 9223372036854775807) n;
----
sum:numeric|avg:numeric|string_agg:text
27670116110564327418|9223372036854775806|922337203685477580592233720368547758069223372036854775807
