-- The parser keeps the branches of a CASE, and the terms of AND and OR, in flat lists. They can be of any length.
CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (7), (-7);
----
CREATE TABLE
INSERT 0 2

CREATE FUNCTION answer(query text) RETURNS bigint LANGUAGE plpgsql AS $$ DECLARE n bigint; BEGIN EXECUTE query INTO n; RETURN n; END $$;
----
CREATE FUNCTION

SELECT answer(format('SELECT sum(CASE %s END) FROM t', string_agg(format('WHEN id = %s THEN %s', g, g * 2), ' '))) FROM generate_series(1, 2500) g;
----
answer:int8
14

SELECT answer(format('SELECT sum(CASE id %s END) FROM t', string_agg(format('WHEN %s THEN %s', g, g * 2), ' '))) FROM generate_series(1, 2500) g;
----
answer:int8
14

SELECT answer('SELECT count(*) FROM t WHERE ' || string_agg(format('id = %s', g), ' OR ')) FROM generate_series(1, 2500) g;
----
answer:int8
1

SELECT answer('SELECT count(*) FROM t WHERE ' || string_agg(format('id <> %s', g), ' AND ')) FROM generate_series(1, 2500) g;
----
answer:int8
1

SELECT answer(format('SELECT count(*) FROM t WHERE id IN (%s)', string_agg(g::text, ','))) FROM generate_series(1, 10500) g;
----
answer:int8
1

SELECT answer(format('SELECT count(*) FROM t WHERE id NOT IN (%s)', string_agg(g::text, ','))) FROM generate_series(1, 10500) g;
----
answer:int8
1

-- A shard is asked for two columns for each of these, and takes at most 1,664.
SELECT answer(format('SELECT %s FROM t', string_agg(format('sum(id + %s)', g), ','))) FROM generate_series(1, 900) g;
----
answer:int8
2
