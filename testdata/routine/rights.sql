CREATE ROLE routine_guest;
----
CREATE ROLE

CREATE TABLE vault (n int);
----
CREATE TABLE

CREATE FUNCTION as_caller() RETURNS bigint LANGUAGE sql AS 'SELECT count(*) FROM public.vault';
----
CREATE FUNCTION

CREATE FUNCTION as_owner() RETURNS bigint LANGUAGE plpgsql SECURITY DEFINER AS 'BEGIN RETURN public.as_caller(); END';
----
CREATE FUNCTION

CREATE FUNCTION closed() RETURNS int LANGUAGE sql RETURN 1;
----
CREATE FUNCTION

REVOKE EXECUTE ON FUNCTION closed() FROM PUBLIC;
----
REVOKE

SET ROLE routine_guest;
----
SET

SELECT as_owner(), current_user;
----
as_owner:int8|current_user:name
0|routine_guest

SELECT as_caller();
----
ERROR 42501: permission denied for table vault

SELECT closed();
----
ERROR 42501: permission denied for function closed

DROP FUNCTION closed();
----
ERROR 42501: must be owner of function closed

SET session_replication_role = replica;
----
ERROR 42501: permission denied to set parameter "session_replication_role"

RESET ROLE;
----
RESET

DROP ROLE routine_guest;
----
DROP ROLE

-- Workers go on reading while the leader is in a definer's function, and are still the caller.
CREATE ROLE routine_reader;
----
CREATE ROLE

CREATE TABLE owned AS SELECT g AS n, 'routine_reader'::name AS owner FROM generate_series(1, 100) g;
----
SELECT 100

GRANT SELECT ON owned TO routine_reader;
----
GRANT

CREATE FUNCTION slowly_as_owner(n int) RETURNS int LANGUAGE plpgsql STABLE SECURITY DEFINER AS 'BEGIN PERFORM pg_sleep(0.0002); RETURN n; END';
----
CREATE FUNCTION

SET ROLE routine_reader;
----
SET

SELECT count(slowly_as_owner(n)) FROM owned WHERE owner = current_user;
----
count:int8
100

RESET ROLE;
----
RESET

DROP TABLE owned;
----
DROP TABLE

DROP ROLE routine_reader;
----
DROP ROLE
