CREATE TABLE events (
    id bigint NOT NULL, seen timestamp NOT NULL, user_id bigint NOT NULL, session_id bigint NOT NULL,
    kind text NOT NULL, country text NOT NULL, device text NOT NULL,
    url text NOT NULL, referrer text, title text NOT NULL, phrase text, agent text NOT NULL,
    duration int NOT NULL, load_time double precision NOT NULL, revenue numeric(10, 2)
);
CREATE TABLE users (id bigint NOT NULL, email text NOT NULL, plan text NOT NULL, country text NOT NULL, signed_up date NOT NULL, age int NOT NULL);
