SET timezone = 'america/new_york';
----
SET

-- A skipped time and a repeated time are both read as standard time.
SELECT timestamptz '2021-03-14 02:30', timestamptz '2021-11-07 01:30';
----
timestamptz:timestamptz|timestamptz:timestamptz
2021-03-14 03:30:00-04|2021-11-07 01:30:00-05

-- A day is not always 24 hours.
SELECT timestamptz '2021-03-13 12:00' + interval '1 day', timestamptz '2021-03-13 12:00' + interval '24 hours';
----
?column?:timestamptz|?column?:timestamptz
2021-03-14 12:00:00-04|2021-03-14 13:00:00-04

SELECT date_trunc('hour', timestamptz '2021-11-07 01:30-04'), date_trunc('day', timestamptz '2021-11-07 12:00'), date_trunc('day', timestamptz '2021-11-07 12:00', 'Asia/Tokyo');
----
date_trunc:timestamptz|date_trunc:timestamptz|date_trunc:timestamptz
2021-11-07 01:00:00-04|2021-11-07 00:00:00-04|2021-11-07 10:00:00-05

-- Before standard time, offsets had seconds; the present rules last for ever.
SELECT timestamptz '1850-01-01 00:00+00', timestamptz '9999-07-01 00:00+00';
----
timestamptz:timestamptz|timestamptz:timestamptz
1849-12-31 19:03:58-04:56:02|9999-06-30 20:00:00-04

-- A POSIX offset counts west, and a plain one east.
SELECT timestamptz '2021-01-01 12:00 UTC+3', timestamptz '2021-01-01 12:00 +3', timestamp '2021-01-01 12:00' AT TIME ZONE '+3', timestamp '2021-01-01 12:00' AT TIME ZONE interval '3 hours';
----
timestamptz:timestamptz|timestamptz:timestamptz|timezone:timestamptz|timezone:timestamptz
2021-01-01 10:00:00-05|2021-01-01 04:00:00-05|2021-01-01 10:00:00-05|2021-01-01 04:00:00-05

-- An abbreviation ignores the season, but follows its own history.
SELECT timestamptz '2021-07-01 12:00 CET', timestamptz '2012-07-01 12:00 MSK', timestamptz '2016-07-01 12:00 MSK';
----
timestamptz:timestamptz|timestamptz:timestamptz|timestamptz:timestamptz
2021-07-01 07:00:00-04|2012-07-01 04:00:00-04|2016-07-01 05:00:00-04

SELECT timestamptz '2021-01-01 12:00+16';
----
ERROR 22009: time zone displacement out of range: "2021-01-01 12:00+16"

SELECT timestamptz '2021-01-01 12:00' AT TIME ZONE 'Mars/Base';
----
ERROR 22023: time zone "Mars/Base" not recognized

SELECT t::date, t::time, t::timetz, t::timestamp, extract(timezone_hour FROM t) FROM (VALUES (timestamptz '2021-07-01 02:00+00')) v(t);
----
t:date|t:time|t:1266|t:timestamp|extract:numeric
2021-06-30|22:00:00|22:00:00-04|2021-06-30 22:00:00|-4

SELECT date '2021-07-01'::timestamptz, make_timestamptz(2021, 7, 1, 0, 0, 0, 'Asia/Kathmandu');
----
timestamptz:timestamptz|make_timestamptz:timestamptz
2021-07-01 00:00:00-04|2021-06-30 14:15:00-04

SELECT * FROM generate_series(timestamptz '2021-03-13', '2021-03-15', '1 day');
----
generate_series:timestamptz
2021-03-13 00:00:00-05
2021-03-14 00:00:00-05
2021-03-15 00:00:00-04

SET datestyle = 'Postgres, DMY';
----
SET

SELECT timestamptz '2021-07-01 02:00:00.25+00';
----
timestamptz:timestamptz
Wed 30 Jun 22:00:00.25 2021 EDT

SET TIME ZONE -3.5;
----
SET

SELECT timestamptz '2021-07-01 02:00+00', current_setting('timezone');
----
timestamptz:timestamptz|current_setting:text
Wed 30 Jun 22:30:00 2021 -03:30|<-03:30>+03:30

SET datestyle = 'ISO, MDY';
----
SET

SET TIME ZONE 'AAA-1BBB,M3.5.0,M10.5.0/3';
----
SET

SELECT timestamptz '2021-01-01 00:00+00', timestamptz '2021-07-01 00:00+00';
----
timestamptz:timestamptz|timestamptz:timestamptz
2021-01-01 01:00:00+01|2021-07-01 02:00:00+02
