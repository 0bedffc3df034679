CREATE TABLE item (i_id int PRIMARY KEY, i_name text NOT NULL, i_price numeric(5,2) NOT NULL, i_data text NOT NULL);
CREATE TABLE warehouse (w_id int PRIMARY KEY, w_name text NOT NULL, w_tax numeric(4,4) NOT NULL, w_ytd numeric(14,2) NOT NULL);
CREATE TABLE district (d_w_id int, d_id int, d_name text NOT NULL, d_tax numeric(4,4) NOT NULL, d_ytd numeric(14,2) NOT NULL, d_next_o_id int NOT NULL,
    PRIMARY KEY (d_w_id, d_id));
CREATE TABLE customer (c_w_id int, c_d_id int, c_id int, c_first text NOT NULL, c_last text NOT NULL, c_credit char(2) NOT NULL,
    c_discount numeric(4,4) NOT NULL, c_balance numeric(12,2) NOT NULL, c_ytd_payment numeric(12,2) NOT NULL, c_payment_cnt int NOT NULL,
    c_delivery_cnt int NOT NULL, c_data text NOT NULL, PRIMARY KEY (c_w_id, c_d_id, c_id));
CREATE TABLE history (h_w_id int NOT NULL, h_d_id int, h_c_w_id int, h_c_id int, h_date timestamp, h_amount numeric(6,2), h_data text);
CREATE TABLE orders (o_w_id int, o_d_id int, o_id int, o_c_id int NOT NULL, o_entry_d timestamp NOT NULL, o_carrier_id int, o_ol_cnt int NOT NULL,
    PRIMARY KEY (o_w_id, o_d_id, o_id));
CREATE TABLE new_order (no_w_id int, no_d_id int, no_o_id int, PRIMARY KEY (no_w_id, no_d_id, no_o_id));
CREATE TABLE order_line (ol_w_id int, ol_d_id int, ol_o_id int, ol_number int, ol_i_id int NOT NULL, ol_supply_w_id int NOT NULL,
    ol_delivery_d timestamp, ol_quantity int NOT NULL, ol_amount numeric(6,2) NOT NULL, ol_dist_info text NOT NULL,
    PRIMARY KEY (ol_w_id, ol_d_id, ol_o_id, ol_number));
CREATE TABLE stock (s_w_id int, s_i_id int, s_quantity int NOT NULL, s_ytd int NOT NULL, s_order_cnt int NOT NULL, s_dist text NOT NULL, s_data text NOT NULL,
    PRIMARY KEY (s_w_id, s_i_id));

INSERT INTO item SELECT i, left(md5(i::text), 20), 1 + i % 99, md5(i::text) FROM generate_series(1, 100000) i;
INSERT INTO warehouse SELECT w, 'w' || w, 0.1, 300000 FROM generate_series(1, :warehouses) w;
INSERT INTO district SELECT w_id, d, 'd' || d, 0.1, 30000, 3001 FROM warehouse, generate_series(1, 10) d;
INSERT INTO customer SELECT d_w_id, d_id, c, left(md5(c::text), 12), 'name' || c % 1000, 'GC', 0.2, -10, 10, 1, 0, repeat(md5(c::text), 10)
    FROM district, generate_series(1, 3000) c ORDER BY 1, 2, 3;
INSERT INTO orders SELECT c_w_id, c_d_id, c_id, 1 + c_id * 7 % 3000, '2026-01-01', CASE WHEN c_id <= 2100 THEN 1 END, 10 FROM customer ORDER BY 1, 2, 3;
INSERT INTO new_order SELECT o_w_id, o_d_id, o_id FROM orders WHERE o_carrier_id IS NULL ORDER BY 1, 2, 3;
INSERT INTO order_line SELECT o_w_id, o_d_id, o_id, n, 1 + (o_id * 31 + n * 9973 + o_d_id) % 100000, o_w_id, NULL, 5, n, left(md5(n::text), 24)
    FROM orders, generate_series(1, 10) n ORDER BY 1, 2, 3, 4;
INSERT INTO stock SELECT w_id, i_id, 10 + i_id % 91, 0, 0, left(i_data, 24), i_data FROM warehouse, item ORDER BY 1, 2;
CREATE INDEX ON customer (c_w_id, c_d_id, c_last, c_first);
CREATE INDEX ON orders (o_w_id, o_d_id, o_c_id, o_id);
