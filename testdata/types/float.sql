-- Shortest output, special values and range errors.
SELECT 1e23::float8, 1e15::float8, 0.0001::float4, '-0'::float8 = 0, 'NaN'::float8 > 'Infinity', power(10::float8, -5);
----
float8:float8|float8:float8|float4:float4|?column?:bool|?column?:bool|power:float8
9.999999999999999e+22|1e+15|0.0001|t|t|1e-05

SELECT 1e308::float8 * 10;
----
ERROR 22003: value out of range: overflow

SELECT '1e-400'::float8;
----
ERROR 22003: "1e-400" is out of range for type double precision

-- The last digit is the C library's.
SELECT log(0.5::float8), acos(0.5), sin(2.5), cbrt(2.5::float8), 123456.789::float8 ^ -3.5, sind(-3.5), tand(100), cotd(2.5), asind(-0.7), acosd(-0.7), atand(0.5);
----
log:float8|acos:float8|sin:float8|cbrt:float8|?column?:float8|sind:float8|tand:float8|cotd:float8|asind:float8|acosd:float8|atand:float8
-0.3010299956639812|1.0471975511965979|0.5984721441039565|1.3572088082974532|1.5125076499711572e-18|-0.06104853953485688|-5.671281819617709|22.903765548431195|-44.4270040008057|134.4270040008057|26.565051177077986

-- The scale of a power that is an exact power of ten.
SELECT pow(0.000001, 2.50), pow(1000000, -2.5), pow(0.01, 1.5), pow(100, 2.5), pow(10000, 0.25), pow(1e-10, 0.1), pow(1e20, 0.5);
----
pow:numeric|pow:numeric|pow:numeric|pow:numeric|pow:numeric|pow:numeric|pow:numeric
0.0000000000000010000000000000000|0.0000000000000010000000000000000|0.0010000000000000000|100000.00000000000|10.0000000000000000|0.10000000000000000|10000000000.000000
