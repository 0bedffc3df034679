-- The sign sits next to the first digit, unless the template places it.
SELECT n, to_char(n, '9,990.00'), to_char(n, 'FM999.99'), to_char(n, '0999S'), to_char(n, 'MI999D9'), to_char(n, '999PR'), to_char(n, 'SG999th') FROM (VALUES (0), (0.25), (-0.004), (-12.345), (211), (1234.5)) v(n);
----
n:numeric|to_char:text|to_char:text|to_char:text|to_char:text|to_char:text|to_char:text
0|     0.00|0.|0000+|    .0|"   0 "|+  0th
0.25|     0.25|.25|0000+|    .3|"   0 "|+  0th
-0.004|     0.00|0.|0000+|    .0|"   0 "|+  0th
-12.345|   -12.35|-12.35|0012-|- 12.3| <12>|- 12
211|   211.00|211.|0211+| 211.0|" 211 "|+211th
1234.5| 1,234.50|###.##|1235+| ###.#|" ### "|+###

SELECT to_char(n, '9.99EEEE'), to_char(n::float8, '9.9EEEE'), to_char(n, '999') FROM (VALUES (0), (-0.00123), (99999), ('NaN'::numeric)) v(n);
----
to_char:text|to_char:text|to_char:text
 0.00e+00| 0.0e+00|   0
-1.23e-03|-1.2e-03|   0
 10.00e+04| 1.0e+05| ###
 #.######| #.#####| NaN

SELECT to_char(1994, 'RN'), to_char(48::int8, 'FMrn'), to_char(0, 'RN'), to_char(12.46, '99V9'), to_char(7, '"no. "9 \"x');
----
to_char:text|to_char:text|to_char:text|to_char:text|to_char:text
        MCMXCIV|xlviii|###############| 125|no.  7 "x

-- A float shows only its significant digits.
SELECT to_char(1234.56789::float4, '9999.9999'), to_char(-0.1::float8, '0.99999999999999999999'), to_char(1e10::float8, '99.9'), to_char('Infinity'::float8, '99');
----
to_char:text|to_char:text|to_char:text|to_char:text
 1234.57|-0.10000000000000| ##.#| ##

SELECT to_char(1, '9.9.9');
----
ERROR 42601: multiple decimal points

SELECT to_char(1, 'S9MI');
----
ERROR 42601: cannot use "S" and "MI" together
