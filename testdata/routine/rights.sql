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
