CREATE EXTENSION btree_gist;
----
CREATE EXTENSION

CREATE TABLE booking (id int PRIMARY KEY, room int, during tsrange, cancelled bool DEFAULT false, EXCLUDE USING gist (room WITH =, during WITH &&) WHERE (NOT cancelled));
----
CREATE TABLE

INSERT INTO booking VALUES (1, 1, '[2030-01-01 10:00,2030-01-01 11:00)'), (2, 1, '[2030-01-01 11:00,2030-01-01 12:00)'), (3, 2, '[2030-01-01 10:00,)');
----
INSERT 0 3

INSERT INTO booking VALUES (4, 1, '[2030-01-01 11:30,2030-01-01 13:00)');
----
ERROR 23P01: conflicting key value violates exclusion constraint "booking_room_during_excl"

-- Two rows of one statement conflict too.
INSERT INTO booking VALUES (4, 3, '(,)'), (5, 3, '[2030-01-01,2030-01-02)');
----
ERROR 23P01: conflicting key value violates exclusion constraint "booking_room_during_excl"

-- A NULL, an empty range and a row outside the predicate conflict with nothing.
INSERT INTO booking VALUES (4, NULL, '(,)', false), (5, NULL, '(,)', false), (6, 1, 'empty', false), (7, 1, '(,)', true);
----
INSERT 0 4

UPDATE booking SET cancelled = false WHERE id = 7;
----
ERROR 23P01: conflicting key value violates exclusion constraint "booking_room_during_excl"

-- The bound alone changes, which leaves the index's terms as they were.
UPDATE booking SET during = '[2030-01-01 10:00,2030-01-01 11:00]' WHERE id = 1;
----
ERROR 23P01: conflicting key value violates exclusion constraint "booking_room_during_excl"

UPDATE booking SET during = '[2030-01-01 09:00,2030-01-01 11:00)' WHERE id = 1;
----
UPDATE 1

INSERT INTO booking VALUES (8, 2, '[2031-01-01,2031-01-02)'), (9, 4, '(,)'), (10, 4, '(,)') ON CONFLICT DO NOTHING RETURNING id;
----
id:int4
9

INSERT INTO booking VALUES (8, 2, '(,)') ON CONFLICT ON CONSTRAINT booking_room_during_excl DO UPDATE SET room = 5;
----
ERROR 42809: ON CONFLICT DO UPDATE not supported with exclusion constraints

BEGIN; DELETE FROM booking WHERE id = 3; INSERT INTO booking VALUES (8, 2, '(,)'); COMMIT;
----
BEGIN
DELETE 1
INSERT 0 1
COMMIT

SELECT conname, contype, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'booking'::regclass ORDER BY 1;
----
conname:name|contype:char|pg_get_constraintdef:text
booking_pkey|p|PRIMARY KEY (id)
booking_room_during_excl|x|EXCLUDE USING gist (room WITH =, during WITH &&) WHERE ((NOT cancelled))

SELECT indisexclusion, indisunique, pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = 'booking'::regclass ORDER BY 3;
----
indisexclusion:bool|indisunique:bool|pg_get_indexdef:text
t|f|CREATE INDEX booking_room_during_excl ON public.booking USING gist (room, during) WHERE (NOT cancelled)
f|t|CREATE UNIQUE INDEX booking_pkey ON public.booking USING btree (id)

CREATE TABLE copied (LIKE booking INCLUDING ALL);
----
CREATE TABLE

INSERT INTO copied SELECT g, g % 3, tsrange('2030-01-01'::timestamp + g * interval '1 hour', '2030-01-01'::timestamp + (g + 3) * interval '1 hour') FROM generate_series(1, 400) g;
----
INSERT 0 400

ALTER TABLE copied ALTER room TYPE bigint USING room % 2 * (id / 398) + room * (1 - id / 398);
----
ERROR 23P01: could not create exclusion constraint "copied_room_during_excl"

DROP INDEX booking_room_during_excl;
----
ERROR 2BP01: cannot drop index booking_room_during_excl because constraint booking_room_during_excl on table booking requires it

-- Rows that are there are checked.
CREATE TABLE zoo (cage int, animal text);
----
CREATE TABLE

INSERT INTO zoo VALUES (1, 'lion'), (1, 'lion'), (2, 'zebra');
----
INSERT 0 3

ALTER TABLE zoo ADD CONSTRAINT alone EXCLUDE (cage WITH =);
----
ERROR 23P01: could not create exclusion constraint "alone"

-- local
ALTER TABLE zoo ADD CONSTRAINT peace EXCLUDE USING gist (cage WITH =, animal WITH <>) DEFERRABLE INITIALLY DEFERRED;
----
ALTER TABLE

BEGIN; INSERT INTO zoo VALUES (2, 'lion'); UPDATE zoo SET cage = 3 WHERE animal = 'zebra'; COMMIT;
----
BEGIN
INSERT 0 1
UPDATE 1
COMMIT

-- local
BEGIN; INSERT INTO zoo VALUES (3, 'lion'); COMMIT;
----
BEGIN
INSERT 0 1
ERROR 23P01: conflicting key value violates exclusion constraint "peace"

-- local
ALTER TABLE zoo RENAME CONSTRAINT peace TO quiet;
----
ALTER TABLE

-- local
ALTER TABLE zoo DROP CONSTRAINT quiet;
----
ALTER TABLE

ALTER TABLE zoo ADD EXCLUDE USING gist (cage WITH <);
----
ERROR 42809: operator <(integer,integer) is not commutative

ALTER TABLE zoo ADD EXCLUDE USING gin (cage WITH =);
----
ERROR 0A000: access method "gin" does not support exclusion constraints

CREATE TABLE parted (a int, EXCLUDE (a WITH =)) PARTITION BY LIST (a);
----
ERROR 0A000: exclusion constraints are not supported on partitioned tables
