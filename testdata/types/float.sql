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
