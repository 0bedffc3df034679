CREATE TABLE ticket (id serial, small int2, code varchar(2));
----
CREATE TABLE

-- None of these uses up an id.
INSERT INTO ticket (small) VALUES (40000);
----
ERROR 22003: smallint out of range

INSERT INTO ticket (code) VALUES ('abc');
----
ERROR 22001: value too long for type character varying(2)

INSERT INTO ticket (small) VALUES (1), (40000);
----
ERROR 22003: smallint out of range

INSERT INTO ticket (small) VALUES (1) RETURNING id;
----
id:int4
1
