SELECT * FROM generate_series(5, 1, -2);
----
generate_series:int4
5
3
1

SELECT * FROM generate_series(2, 1);
----
generate_series:int4

SELECT * FROM generate_series(1, NULL);
----
generate_series:int4

SELECT * FROM generate_series(1, 2, 0);
----
ERROR 22023: step size cannot equal zero

-- The step past the last value must not overflow.
SELECT * FROM generate_series(2147483646, 2147483647);
----
generate_series:int4
2147483646
2147483647

SELECT * FROM generate_series(9223372036854775800, 9223372036854775807, 5);
----
generate_series:int8
9223372036854775800
9223372036854775805

SELECT * FROM generate_series(0, 1, 0.4);
----
generate_series:numeric
0
0.4
0.8

SELECT * FROM generate_series(timestamp '2024-01-31', '2024-04-01', '1 month');
----
generate_series:timestamp
2024-01-31 00:00:00
2024-02-29 00:00:00
2024-03-29 00:00:00

SELECT * FROM generate_series('1', '2');
----
ERROR 42725: function generate_series(unknown, unknown) is not unique
