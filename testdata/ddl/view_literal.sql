-- A view's literal keeps the meaning that it had when the view was made.
CREATE VIEW moment AS SELECT extract(epoch FROM timestamptz '2024-01-01 00:00') AS seconds, date '01/02/2024' - date '2024-01-01' AS days;
----
CREATE VIEW

SET TIME ZONE 'Asia/Tokyo';
----
SET

SET DateStyle = 'ISO, DMY';
----
SET

SELECT * FROM moment;
----
seconds:numeric|days:int4
1704067200.000000|1
