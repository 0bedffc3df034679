-- The spellings of one day.
SELECT '2023-07-04'::date, 'July 4, 2023'::date, '4-jul-23'::date, '20230704'::date, '2023.185'::date, 'J2460130'::date, '7/4/23'::date;
----
date:date|date:date|date:date|date:date|date:date|date:date|date:date
2023-07-04|2023-07-04|2023-07-04|2023-07-04|2023-07-04|2023-07-04|2023-07-04

-- Two-digit years turn at 70, except BC.
SELECT '1/2/69'::date, '1/2/70'::date, '1/2/70 BC'::date;
----
date:date|date:date|date:date
2069-01-02|1970-01-02|0070-01-02 BC

SET datestyle = 'ISO, DMY';
----
SET

SELECT '03/04/05'::date;
----
date:date
2005-04-03

SET datestyle = 'SQL, YMD';
----
SET

SELECT '03/04/05'::date, '0044-03-15 BC'::date;
----
date:date|date:date
04/05/2003|03/15/0044 BC

SET datestyle = 'German';
----
SET

SELECT date '2023-07-04';
----
date:date
04.07.2023

SET datestyle = 'ISO, MDY';
----
SET

SELECT '1900-02-29'::date;
----
ERROR 22008: date/time field value out of range: "1900-02-29"

SELECT '25/12/2023'::date;
----
ERROR 22008: date/time field value out of range: "25/12/2023"

SELECT '0000-06-01'::date;
----
ERROR 22008: date/time field value out of range: "0000-06-01"

SELECT 'next week'::date;
----
ERROR 22007: invalid input syntax for type date: "next week"

SELECT '5874898-02-02'::date;
----
ERROR 22008: date out of range: "5874898-02-02"

-- There is no year 0.
SELECT date '0001-01-01' - 1, 60 + date '2024-01-01', date '2024-03-01' - date '2023-03-01';
----
?column?:date|?column?:date|?column?:int4
0001-12-31 BC|2024-03-01|366

SELECT date '5874897-12-30' + 2;
----
ERROR 22008: date out of range

SELECT date 'infinity' + 1, date '-infinity' < date '4000-01-01 BC', isfinite(date 'infinity');
----
?column?:date|?column?:bool|isfinite:bool
infinity|t|f

SELECT date 'infinity' - date '2020-01-01';
----
ERROR 22008: cannot subtract infinite dates

SELECT date '2024-01-31' + interval '1 month', date '2024-01-31' + time '24:00', date '2024-01-31' < timestamp '2024-01-31 00:00:01';
----
?column?:timestamp|?column?:timestamp|?column?:bool
2024-02-29 00:00:00|2024-02-01 00:00:00|t

-- Early January can belong to the last ISO week of the year before.
SELECT extract(week FROM d), extract(isoyear FROM d), extract(dow FROM d), extract(isodow FROM d), extract(century FROM d) FROM (VALUES (date '2021-01-03'), ('2024-12-30'), ('0001-06-01 BC'), ('infinity')) v(d);
----
extract:numeric|extract:numeric|extract:numeric|extract:numeric|extract:numeric
53|2020|0|7|21
1|2025|1|1|21
22|-1|4|4|-1
NULL|Infinity|NULL|NULL|Infinity

SELECT extract(hour FROM date '2023-07-04');
----
ERROR 0A000: unit "hour" not supported for type date

SELECT date_part('hour', date '2023-07-04');
----
date_part:float8
0

SELECT make_date(2024, 2, 29), make_date(-1, 2, 29);
----
make_date:date|make_date:date
2024-02-29|0001-02-29 BC

SELECT make_date(2023, 2, 29);
----
ERROR 22008: date field value out of range: 2023-02-29

SELECT min(d), max(d) FROM (VALUES (date '2020-05-05'), (NULL), ('-infinity')) v(d);
----
min:date|max:date
-infinity|2020-05-05

-- Times wrap around midnight.
SELECT time '23:30' + interval '1 day 45 min', time '00:10' - interval '20 min', time '01:00' - time '03:30', time '12:15 am', time '071530';
----
?column?:time|?column?:time|?column?:interval|time:time|time:time
00:15:00|23:50:00|-02:30:00|00:15:00|07:15:30

SELECT '23:59:59.9999'::time(2), '23:59:60'::time;
----
time:time|time:time
24:00:00|24:00:00

SELECT '24:00:00.5'::time;
----
ERROR 22008: date/time field value out of range: "24:00:00.5"

SELECT timetz '10:00+02' = timetz '09:00+01', timetz '10:00+02' < timetz '09:00+01', timetz '10:00+02' AT TIME ZONE 'UTC';
----
?column?:bool|?column?:bool|timezone:1266
f|t|08:00:00+00
