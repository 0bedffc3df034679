CREATE SCHEMA shop;
COMMENT ON SCHEMA shop IS 'What is sold';
CREATE EXTENSION postgres_fdw;
COMMENT ON EXTENSION postgres_fdw IS 'Shards';
CREATE TYPE mood AS ENUM ('sad', 'ok', 'it''s great');
COMMENT ON TYPE mood IS 'How it went';
CREATE DOMAIN shop.sku AS varchar(12) NOT NULL DEFAULT 'none' CHECK (VALUE <> '') CONSTRAINT short CHECK (length(VALUE) < 11);
COMMENT ON CONSTRAINT short ON DOMAIN shop.sku IS 'Fits a label';
CREATE TYPE shop.size AS (width int, label text);
CREATE SEQUENCE ticket AS int START 100 INCREMENT 5 CYCLE;

CREATE TABLE customer (
    id serial PRIMARY KEY,
    gone int,
    email varchar(80) NOT NULL UNIQUE,
    "Full Name" text DEFAULT 'nobody',
    status varchar(10) DEFAULT 'new' CHECK (status IN ('new', 'old')),
    feeling mood DEFAULT 'ok',
    tags text[] DEFAULT '{}',
    extra jsonb DEFAULT '{"a": 1}',
    token uuid DEFAULT gen_random_uuid(),
    seen inet,
    joined timestamptz(3) DEFAULT now(),
    stamped timestamp DEFAULT CURRENT_TIMESTAMP,
    born date DEFAULT CURRENT_DATE,
    active boolean NOT NULL DEFAULT true,
    balance bigint DEFAULT -1
);
ALTER TABLE customer DROP COLUMN gone;
COMMENT ON TABLE customer IS 'Who buys';
COMMENT ON COLUMN customer.email IS 'Where to write';
CREATE INDEX customer_lower ON customer (lower(email), (id + 1) DESC NULLS LAST) INCLUDE (status) WHERE active AND feeling <> 'sad';
CREATE INDEX ON customer (email varchar_pattern_ops);
CREATE INDEX ON customer USING hash (token);
COMMENT ON INDEX customer_lower IS 'For logins';

CREATE TABLE shop.item (
    id bigint GENERATED ALWAYS AS IDENTITY (START 10) PRIMARY KEY,
    code shop.sku,
    price numeric(10,2) NOT NULL DEFAULT 0 CONSTRAINT priced CHECK (price > 0 AND (price < 1000 OR code IS NULL)),
    taxed numeric GENERATED ALWAYS AS ((price + 1) * 1.2) STORED,
    size shop.size,
    grade char(2),
    ticket int DEFAULT nextval('ticket'),
    UNIQUE NULLS NOT DISTINCT (code, grade) DEFERRABLE
);
COMMENT ON CONSTRAINT priced ON shop.item IS 'Nothing is free';

CREATE TABLE sale (
    id int,
    day date,
    customer int REFERENCES customer ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    item bigint REFERENCES shop.item ON UPDATE RESTRICT,
    amount numeric CHECK (amount BETWEEN 0 AND 5000),
    PRIMARY KEY (id, day)
) PARTITION BY RANGE (day);
CREATE TABLE sale_2024 PARTITION OF sale FOR VALUES FROM ('2024-01-01') TO ('2025-01-01') PARTITION BY HASH (id);
CREATE TABLE sale_2024_even PARTITION OF sale_2024 FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE sale_2024_odd PARTITION OF sale_2024 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE sale_old PARTITION OF sale FOR VALUES FROM (MINVALUE) TO ('2020-01-01');
CREATE TABLE sale_rest PARTITION OF sale DEFAULT;
CREATE INDEX ON sale (customer);

CREATE SERVER east FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', dbname 'east');
COMMENT ON SERVER east IS 'Never connected to';
CREATE USER MAPPING FOR postgres SERVER east OPTIONS (user 'reader');
CREATE USER MAPPING FOR PUBLIC SERVER east;
CREATE TABLE visit (region text, hits int) PARTITION BY LIST (lower(region));
CREATE TABLE visit_west PARTITION OF visit FOR VALUES IN ('west', 'north', NULL);
CREATE FOREIGN TABLE visit_east PARTITION OF visit FOR VALUES IN ('east') SERVER east OPTIONS (table_name 'visit');
CREATE FOREIGN TABLE rate (code text OPTIONS (column_name 'iso') NOT NULL, value float8) SERVER east;

CREATE TABLE note (body text NOT NULL CHECK (body NOT LIKE '%!%'));
CREATE TABLE reminder (due date, during daterange) INHERITS (note) WITH (fillfactor = 90, parallel_workers = 1);
ALTER TABLE reminder RESET (parallel_workers), SET (autovacuum_enabled = off);
CREATE INDEX ON reminder (during) WITH (fillfactor = 70);
CREATE TABLE shop.box OF shop.size (width DEFAULT 1, UNIQUE (label) WITH (fillfactor = 80));

CREATE VIEW regular AS SELECT id, email AS address, 'x' AS mark FROM customer WHERE active AND status NOT IN ('old', 'gone') WITH CHECK OPTION;
CREATE VIEW shop.report AS
    WITH big AS (SELECT * FROM sale WHERE amount > 10)
    SELECT c.email, count(*) FILTER (WHERE b.amount > 20) AS large, sum(b.amount * 2 + 1) AS total,
        CASE WHEN max(day) IS NULL THEN 'never' ELSE 'once' END AS bought, string_agg(DISTINCT c.email::text, ',' ORDER BY c.email::text) AS grades,
        rank() OVER (ORDER BY sum(b.amount) DESC ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) AS place
    FROM customer c LEFT JOIN big b ON b.customer = c.id JOIN shop.item i ON i.id = b.item
    WHERE EXISTS (SELECT 1 FROM regular r WHERE r.id = c.id) OR c.id IN (SELECT hits FROM visit_west)
    GROUP BY c.email HAVING count(*) > 0 ORDER BY total DESC, 1 LIMIT 10;
CREATE VIEW everything (what, n) AS
    SELECT body, 1 FROM ONLY note
    UNION ALL SELECT v.word, g FROM (VALUES ('a'), ('b')) v (word), generate_series(1, 2) g
    UNION SELECT NULL, (SELECT max(id) FROM customer);
COMMENT ON VIEW regular IS 'Still here';
ALTER TABLE customer RENAME active TO enabled;
ALTER TABLE visit_west RENAME TO visit_local;

INSERT INTO customer (email, tags, token, seen, joined, stamped, born) VALUES
    ('a@example.com', '{x,"y z"}', '00000000-0000-0000-0000-000000000001', '10.0.0.1/8', '2024-01-02 03:04:05.678+00', '2024-01-02', '2000-02-29'),
    (E'b\t@example.com', NULL, NULL, '::1', NULL, NULL, NULL);
INSERT INTO shop.item (code, price, size, grade) VALUES ('A-1', 9.99, (3, 'big, "very"'), 'A'), ('B-2', 20, NULL, NULL);
INSERT INTO sale VALUES (1, '2024-03-01', 1, 10, 25), (2, '2024-04-01', 2, 11, 15), (3, '2019-01-01', 1, 11, 12), (4, '2026-01-01', 1, 10, 1);
INSERT INTO visit VALUES ('West', 1), (NULL, 2);
INSERT INTO note VALUES ('one');
INSERT INTO reminder VALUES ('two', '2025-01-01', '[2025-01-01,2025-02-01)');

CREATE USER keeper CREATEDB CONNECTION LIMIT 3;
CREATE ROLE "Night Shift" ADMIN keeper;
ALTER ROLE keeper SET work_mem = '8MB';
ALTER TABLE customer OWNER TO keeper;
ALTER SCHEMA shop OWNER TO keeper;
ALTER TYPE mood OWNER TO keeper;
ALTER VIEW everything SET (security_invoker = true);
GRANT USAGE ON SCHEMA shop TO "Night Shift";
GRANT SELECT, UPDATE (email) ON customer TO "Night Shift" WITH GRANT OPTION;
GRANT SELECT ON ALL TABLES IN SCHEMA shop TO PUBLIC;
GRANT USAGE ON SEQUENCE ticket TO keeper;
GRANT USAGE ON FOREIGN SERVER east TO keeper;
REVOKE USAGE ON TYPE mood FROM PUBLIC;
GRANT CREATE ON SCHEMA public TO keeper;
ALTER DEFAULT PRIVILEGES FOR ROLE keeper IN SCHEMA shop GRANT SELECT ON SEQUENCES TO "Night Shift";
ALTER DEFAULT PRIVILEGES FOR ROLE keeper REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC;

-- Routines and triggers.
CREATE SCHEMA logic;
CREATE FUNCTION logic.slug(title text, separator text DEFAULT '-') RETURNS text LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
    AS $$SELECT replace(lower(title), ' ', separator)$$;
COMMENT ON FUNCTION logic.slug IS 'A title as a part of a URL';
CREATE TABLE logic.page (id int PRIMARY KEY, title text CHECK (logic.slug(title) <> ''), edits int DEFAULT 0);
CREATE INDEX page_slug ON logic.page (logic.slug(title));
CREATE FUNCTION logic.pages(VARIADIC ids int[]) RETURNS TABLE (id int, title text) LANGUAGE plpgsql STABLE SECURITY DEFINER ROWS 5
    SET search_path = logic, pg_temp AS $$BEGIN RETURN QUERY SELECT p.id, p.title FROM page p WHERE p.id = ANY (ids); END$$;
REVOKE ALL ON FUNCTION logic.pages FROM PUBLIC;
CREATE PROCEDURE logic.forget(page logic.page, OUT gone boolean) LANGUAGE plpgsql AS $$BEGIN gone := true; END$$;
CREATE AGGREGATE logic.slugs(text) (SFUNC = logic.slug, STYPE = text, INITCOND = 'a b');
CREATE VIEW logic.link AS SELECT logic.slug(title, '_') AS path FROM logic.page;
CREATE FUNCTION logic.count_edit() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.edits := OLD.edits + 1; RETURN NEW; END$$;
CREATE TRIGGER edited BEFORE UPDATE OF title ON logic.page FOR EACH ROW WHEN (OLD.title <> NEW.title) EXECUTE FUNCTION logic.count_edit('a', 1);
COMMENT ON TRIGGER edited ON logic.page IS 'Counts edits';
CREATE TRIGGER added AFTER INSERT ON logic.page REFERENCING NEW TABLE AS fresh EXECUTE FUNCTION logic.count_edit();
ALTER TABLE logic.page DISABLE TRIGGER added;
CREATE TRIGGER unlinked INSTEAD OF DELETE ON logic.link FOR EACH ROW EXECUTE FUNCTION logic.count_edit();
CREATE TABLE logic.draft (id int, edits int) PARTITION BY RANGE (id);
CREATE TABLE logic.draft_rest PARTITION OF logic.draft DEFAULT;
CREATE TRIGGER edited BEFORE UPDATE ON logic.draft FOR EACH ROW EXECUTE FUNCTION logic.count_edit();
INSERT INTO logic.page VALUES (1, 'First Page');
