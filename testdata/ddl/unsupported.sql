-- What is missing is named as a statement spells it.
-- ours
CREATE TABLESPACE far LOCATION '/far';
----
ERROR 0A000: CREATE TABLESPACE is not supported

-- ours
CREATE TYPE span AS RANGE (subtype = int);
----
ERROR 0A000: CREATE TYPE ... AS RANGE is not supported

-- ours
CREATE LANGUAGE other HANDLER other_handler;
----
ERROR 0A000: CREATE LANGUAGE is not supported

-- ours
CREATE TEXT SEARCH TEMPLATE words (lexize = words_lexize);
----
ERROR 0A000: CREATE TEXT SEARCH TEMPLATE is not supported

-- ours
ALTER TEXT SEARCH TEMPLATE words RENAME TO others;
----
ERROR 0A000: ALTER TEXT SEARCH TEMPLATE is not supported

-- ours
DROP OPERATOR CLASS reversed USING btree;
----
ERROR 42704: operator class "reversed" does not exist for access method "btree"

-- ours
GRANT SET ON PARAMETER work_mem TO PUBLIC;
----
ERROR 0A000: a privilege on a PARAMETER is not supported
