CREATE TABLE item (id int, qty int DEFAULT 1);
----
CREATE TABLE

COPY item FROM STDIN WITH (FORMAT binary, DEFAULT 'auto');
----
ERROR 42601: cannot specify DEFAULT in BINARY mode

COPY item TO STDOUT WITH (DEFAULT 'auto');
----
ERROR 0A000: COPY DEFAULT only available using COPY FROM
