-- Sizes and times are shown in the largest unit that divides them.
SET work_mem = 8192;
----
SET

SHOW work_mem;
----
work_mem:text
8MB

SET work_mem = '1.5MB';
----
SET

SHOW work_mem;
----
work_mem:text
1536kB

SET statement_timeout = '120s';
----
SET

SHOW statement_timeout;
----
statement_timeout:text
2min

RESET statement_timeout;
----
RESET

SHOW statement_timeout;
----
statement_timeout:text
0

SET work_mem = '1kB';
----
ERROR 22023: 1 kB is outside the valid range for parameter "work_mem" (64 .. 2147483647)

SET work_mem = '4mb';
----
ERROR 22023: invalid value for parameter "work_mem": "4mb"

SET enable_sort = maybe;
----
ERROR 22023: parameter "enable_sort" requires a Boolean value

SET intervalstyle = fancy;
----
ERROR 22023: invalid value for parameter "intervalstyle": "fancy"

SET no_such_setting = 1;
----
ERROR 42704: unrecognized configuration parameter "no_such_setting"

SET server_version = '1';
----
ERROR 55P02: parameter "server_version" cannot be changed

SET max_connections = 5;
----
ERROR 55P02: parameter "max_connections" cannot be changed without restarting the server

-- Each half of DateStyle can be set alone.
SET datestyle = dmy;
----
SET

SET datestyle = sql;
----
SET

SHOW datestyle;
----
DateStyle:text
SQL, DMY

SET datestyle = iso, german;
----
ERROR 22023: invalid value for parameter "DateStyle": "iso, german"

SET datestyle = iso, mdy;
----
SET

SET timezone = 'europe/isle_of_man';
----
SET

SHOW timezone;
----
TimeZone:text
Europe/Isle_of_Man

SET TIME ZONE INTERVAL '+05:45' HOUR TO MINUTE;
----
SET

SHOW timezone;
----
TimeZone:text
<+05:45>-05:45

SET timezone = 'Mars/Base';
----
ERROR 22023: invalid value for parameter "TimeZone": "Mars/Base"

SET search_path = Sales, "Mixed Case", public;
----
SET

SHOW search_path;
----
search_path:text
sales, "Mixed Case", public

RESET search_path;
----
RESET

-- A custom setting exists once it has been set, and is empty after a reset.
SHOW myapp.tenant;
----
ERROR 42704: unrecognized configuration parameter "myapp.tenant"

SET myapp.tenant = 'acme';
----
SET

SELECT current_setting('MyApp.Tenant');
----
current_setting:text
acme

RESET myapp.tenant;
----
RESET

SELECT current_setting('myapp.tenant') = '';
----
?column?:bool
t

-- SET is undone by a rollback, and SET LOCAL by a commit too.
BEGIN;
----
BEGIN

SET lock_timeout = '1s';
----
SET

ROLLBACK;
----
ROLLBACK

SHOW lock_timeout;
----
lock_timeout:text
0

BEGIN;
----
BEGIN

SET LOCAL lock_timeout = '2s';
----
SET

SHOW lock_timeout;
----
lock_timeout:text
2s

COMMIT;
----
COMMIT

SHOW lock_timeout;
----
lock_timeout:text
0
