-- Result scales, and numbers that outgrow a word.
SELECT 1 / 3.0, 1.50 * 2.0, 144115188075855871.0 + 1, round(-2.5), round(1250, -2), sqrt(2.0), ln(2.0), exp(1.0), 2.0 ^ 0.5;
----
?column?:numeric|?column?:numeric|?column?:numeric|round:numeric|round:numeric|sqrt:numeric|ln:numeric|exp:numeric|?column?:numeric
0.33333333333333333333|3.000|144115188075855872.0|-3|1300|1.414213562373095|0.6931471805599453|2.7182818284590452|1.4142135623730950

SELECT 'Infinity'::numeric * 0, 1 / 'Infinity'::numeric, trim_scale(1.500);
----
?column?:numeric|?column?:numeric|trim_scale:numeric
NaN|0|1.5

SELECT 99.995::numeric(4, 2);
----
ERROR 22003: numeric field overflow
