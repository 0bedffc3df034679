SET timezone = 'Asia/Kolkata';
----
SET

SELECT f, to_char(timestamptz '2023-01-01 00:05:06.789', f) FROM (VALUES ('Day|DY|Month|mon|RM|'), ('FMDay, FMDDth FMMonth Y,YYY'), ('IYYY-IW-ID IDDD'), ('HH12:MI:SS.MS a.m. SSSS FF2'), ('CC Q W WW DDD J'), ('TZ tz OF TZH:TZM'), ('"Year" YY \"')) v(f);
----
f:text|to_char:text
"Day|DY|Month|mon|RM|"|"Sunday   |SUN|January  |jan|I   |"
FMDay, FMDDth FMMonth Y,YYY|Sunday, 1st January 2,023
IYYY-IW-ID IDDD|2022-52-7 364
HH12:MI:SS.MS a.m. SSSS FF2|12:05:06.789 a.m. 306 78
CC Q W WW DDD J|21 1 1 01 001 2459946
TZ tz OF TZH:TZM|IST ist +05:30 +05:30
"Year" YY \"|Year 23 "

SELECT to_char(timestamp '0044-03-15 BC', 'YYYY B.C. CC'), to_char(timestamp 'infinity', 'YYYY'), to_char(timestamp '2023-01-01', '');
----
to_char:text|to_char:text|to_char:text
0044 B.C. -01|NULL|NULL

SELECT to_char(interval '15 mons 3 days 27:04:05', 'YY MM DD HH24 HH12 MI SS');
----
to_char:text
01 03 03 27 03 04 05

SELECT to_char(interval '1 day', 'Day');
----
ERROR 22007: invalid format specification for an interval value

SELECT to_date('20230704', 'YYYYMMDD'), to_date(' 4   jul/23', 'DD Mon YY'), to_date('2020 53 7', 'IYYY IW ID'), to_date('2024 60', 'YYYY DDD'), to_date('7', 'MM');
----
to_date:date|to_date:date|to_date:date|to_date:date|to_date:date
2023-07-04|2023-07-04|2021-01-03|2024-02-29|0001-07-01 BC

SELECT to_timestamp('2023-07-04 12:30:01.5 am -03:30', 'YYYY-MM-DD HH:MI:SS.MS AM TZH:TZM');
----
to_timestamp:timestamptz
2023-07-04 09:30:01.5+05:30

SELECT to_date('2023-02-29', 'YYYY-MM-DD');
----
ERROR 22008: date/time field value out of range: "2023-02-29"

SELECT to_date('2023 Jly', 'YYYY Mon');
----
ERROR 22007: invalid value "Jly" for "Mon"

SELECT to_date('20237', 'YYYYMMDD');
----
ERROR 22007: source string too short for "MM" formatting field

SELECT to_date('2023 10', 'YYYY IW');
----
ERROR 22007: invalid combination of date conventions

SELECT to_timestamp('13 pm', 'HH pm');
----
ERROR 22007: hour "13" is invalid for the 12-hour clock
