SET timezone = 'UTC';
----
SET

SELECT timestamp '2023-07-04T10:11:12.5', timestamp 'Tue Jul 4 10:11:12 pm 2023', timestamp '20230704T101112', timestamp 'epoch';
----
timestamp:timestamp|timestamp:timestamp|timestamp:timestamp|timestamp:timestamp
2023-07-04 10:11:12.5|2023-07-04 22:11:12|2023-07-04 10:11:12|1970-01-01 00:00:00

-- A zone is checked and then ignored.
SELECT timestamp '2023-07-04 10:00+09', timestamp '2023-07-04 24:00';
----
timestamp:timestamp|timestamp:timestamp
2023-07-04 10:00:00|2023-07-05 00:00:00

SELECT timestamp '2023-07-04 10:00 Mars/Base';
----
ERROR 22023: time zone "mars/base" not recognized

SELECT timestamp '2023-07-04 25:00';
----
ERROR 22008: date/time field value out of range: "2023-07-04 25:00"

SELECT timestamp '294277-06-01';
----
ERROR 22008: timestamp out of range: "294277-06-01"

-- Halves round away from the year 2000.
SELECT '2023-07-04 10:00:00.5'::timestamp(0), '1993-07-04 10:00:00.5'::timestamp(0), 'infinity'::timestamp(0);
----
timestamp:timestamp|timestamp:timestamp|timestamp:timestamp
2023-07-04 10:00:01|1993-07-04 10:00:00|infinity

-- Months are added before days, and stop at the month's end.
SELECT timestamp '2024-01-31' + interval '1 month 1 day', timestamp '2024-02-29' - interval '1 year';
----
?column?:timestamp|?column?:timestamp
2024-03-01 00:00:00|2023-02-28 00:00:00

SELECT timestamp '294276-06-01' + interval '1 year';
----
ERROR 22008: timestamp out of range

SELECT timestamp '2024-03-01' - timestamp '2023-12-30 12:00', age(timestamp '2024-03-01', timestamp '2023-12-30 12:00'), age(timestamp '2023-01-31', timestamp '2023-03-01');
----
?column?:interval|age:interval|age:interval
61 days 12:00:00|2 mons 1 day 12:00:00|-1 mons -1 days

SELECT timestamp 'infinity' - timestamp '2020-01-01';
----
ERROR 22008: cannot subtract infinite timestamps

SELECT u, date_trunc(u, timestamp '2000-08-17 13:14:15.678912') FROM (VALUES ('ms'), ('hour'), ('week'), ('quarter'), ('decade'), ('century')) v(u);
----
u:text|date_trunc:timestamp
ms|2000-08-17 13:14:15.678
hour|2000-08-17 13:00:00
week|2000-08-14 00:00:00
quarter|2000-07-01 00:00:00
decade|2000-01-01 00:00:00
century|1901-01-01 00:00:00

SELECT u, extract(epoch FROM t), date_part(u, t) FROM (VALUES ('milliseconds'), ('doy'), ('julian')) v(u), (VALUES (timestamp '1969-12-31 18:00:01.25')) w(t) ORDER BY u;
----
u:text|extract:numeric|date_part:float8
doy|-21598.750000|365
julian|-21598.750000|2440587.7500144676
milliseconds|-21598.750000|1250

SELECT date_trunc('fortnight', timestamp '2020-01-01');
----
ERROR 22023: unit "fortnight" not recognized for type timestamp without time zone

SELECT extract(timezone FROM timestamp '2020-01-01');
----
ERROR 0A000: unit "timezone" not supported for type timestamp without time zone

-- Bins before the origin also start at their lower end.
SELECT date_bin('20 min', timestamp '1999-12-31 23:55', timestamp '2000-01-01');
----
date_bin:timestamp
1999-12-31 23:40:00

SELECT date_bin('1 month', timestamp '2020-01-01', timestamp '2000-01-01');
----
ERROR 0A000: timestamps cannot be binned into intervals containing months or years

SELECT * FROM generate_series(timestamp '2024-01-31', '2024-04-30', '1 month');
----
generate_series:timestamp
2024-01-31 00:00:00
2024-02-29 00:00:00
2024-03-29 00:00:00
2024-04-29 00:00:00

SELECT * FROM generate_series(timestamp '2024-01-02', '2024-01-01', '-12 hours');
----
generate_series:timestamp
2024-01-02 00:00:00
2024-01-01 12:00:00
2024-01-01 00:00:00

SELECT * FROM generate_series(timestamp '2024-01-01', '2024-01-02', '1 day -24 hours');
----
ERROR 22023: step size cannot equal zero

-- Periods that only touch do not overlap; a missing end matters only sometimes.
SELECT (timestamp '2024-01-01', interval '1 day') OVERLAPS (timestamp '2024-01-02', interval '1 day'), (timestamp '2024-01-05', timestamp '2024-01-01') OVERLAPS (timestamp '2024-01-02', NULL::timestamp), (timestamp '2024-01-01', NULL::timestamp) OVERLAPS (timestamp '2024-01-02', timestamp '2024-01-03');
----
overlaps:bool|overlaps:bool|overlaps:bool
f|t|NULL

SELECT make_timestamp(2024, 2, 29, 23, 59, 59.5), to_timestamp(1700000000.25), to_timestamp('-Infinity'::float8);
----
make_timestamp:timestamp|to_timestamp:timestamptz|to_timestamp:timestamptz
2024-02-29 23:59:59.5|2023-11-14 22:13:20.25+00|-infinity

SELECT now() = transaction_timestamp(), now() <= statement_timestamp(), timestamptz 'now' = now();
----
?column?:bool|?column?:bool|?column?:bool
t|t|t
