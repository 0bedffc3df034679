SELECT interval '2 yrs 3 mons 4 d 5:06:07.8', interval '@ 3 hours 2 min ago', interval '2-3', interval '4 5:06', interval 'P2Y3M4DT5H6.5S', interval 'P0002-03-04T05:06:07';
----
interval:interval|interval:interval|interval:interval|interval:interval|interval:interval|interval:interval
2 years 3 mons 4 days 05:06:07.8|-03:02:00|2 years 3 mons|4 days 05:06:00|2 years 3 mons 4 days 05:00:06.5|2 years 3 mons 4 days 05:06:07

-- Fractions go down to smaller units.
SELECT interval '1.25 years', interval '2.5 months', interval '0.5 weeks', interval '1 mon 1 day' * 1.5, interval '1 year' / 7;
----
interval:interval|interval:interval|interval:interval|?column?:interval|?column?:interval
1 year 3 mons|2 mons 15 days|3 days 12:00:00|1 mon 16 days 12:00:00|1 mon 21 days 10:17:08.5344

SELECT interval '2 hours 3 hours';
----
ERROR 22007: invalid input syntax for type interval: "2 hours 3 hours"

SELECT interval '3000000000 days';
----
ERROR 22015: interval field value out of range: "3000000000 days"

SELECT interval '200000000 years';
----
ERROR 22008: interval out of range

SELECT interval '2000000000 days' + interval '2000000000 days';
----
ERROR 22008: interval out of range

SELECT interval '1 day' / 0;
----
ERROR 22012: division by zero

-- The declared fields guide parsing, and cut the value.
SELECT interval '7' hour, interval '7:08' minute to second, interval '3 7:08:09' day to hour, interval '17 months' year, interval(1) '2.25 sec';
----
interval:interval|interval:interval|interval:interval|interval:interval|interval:interval
07:00:00|00:07:08|3 days 07:00:00|1 year|00:00:02.3

-- Equal lengths are one group, however they are written.
SELECT count(DISTINCT i) FROM (VALUES (interval '1 mon'), ('30 days'), ('720 hours'), ('29 days')) v(i);
----
count:int8
2

SELECT sum(i), avg(i), min(i), max(i) FROM (VALUES (interval '1 mon'), ('1 day'), (NULL), ('-3 hours')) v(i);
----
sum:interval|avg:interval|min:interval|max:interval
1 mon 1 day -03:00:00|10 days 07:00:00|-03:00:00|1 mon

SELECT justify_hours('-1 day 50 hours'), justify_days('1 mon -65 days'), justify_interval('2 mons -1 sec');
----
justify_hours:interval|justify_days:interval|justify_interval:interval
1 day 02:00:00|-1 mons -5 days|1 mon 29 days 23:59:59

SELECT extract(epoch FROM i), extract(month FROM i), extract(second FROM i), date_trunc('hour', i) FROM (VALUES (interval '-14 mons 3 days -25:30:01.5')) v(i);
----
extract:numeric|extract:numeric|extract:numeric|date_trunc:interval
-36574201.500000|-2|-1.500000|-1 years -2 mons +3 days -25:00:00

SELECT make_interval(1, 2, 3, 4, 5, 6, 7.5), make_interval(0, 6);
----
make_interval:interval|make_interval:interval
1 year 2 mons 25 days 05:06:07.5|6 mons

CREATE TABLE spans (i interval);
----
CREATE TABLE

INSERT INTO spans VALUES ('0'), ('-14 mons'), ('-3 days -04:05:06.5'), ('1 mon -1 day 00:00:01');
----
INSERT 0 4

SELECT i FROM spans ORDER BY i;
----
i:interval
-1 years -2 mons
-3 days -04:05:06.5
00:00:00
1 mon -1 days +00:00:01

SET intervalstyle = postgres_verbose;
----
SET

SELECT i FROM spans ORDER BY i;
----
i:interval
@ 1 year 2 mons ago
@ 3 days 4 hours 5 mins 6.5 secs ago
@ 0
@ 1 mon -1 days 1 sec

SET intervalstyle = iso_8601;
----
SET

SELECT i FROM spans ORDER BY i;
----
i:interval
P-1Y-2M
P-3DT-4H-5M-6.5S
PT0S
P1M-1DT1S

SET intervalstyle = sql_standard;
----
SET

SELECT i FROM spans ORDER BY i;
----
i:interval
-1-2
-3 4:05:06.5
0
+0-1 -1 +0:00:01

-- In this style a lone leading minus covers every field.
SELECT interval '-2 3:00' = interval '-2 days -3 hours';
----
?column?:bool
t
