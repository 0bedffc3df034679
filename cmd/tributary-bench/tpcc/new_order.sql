\set w random(1, :warehouses)
\set d random(1, 10)
\set c random(1, 3000)
BEGIN;
SELECT c_discount, c_last, c_credit, w_tax FROM customer JOIN warehouse ON w_id = c_w_id WHERE w_id = :w AND c_d_id = :d AND c_id = :c;
UPDATE district SET d_next_o_id = d_next_o_id + 1 WHERE d_w_id = :w AND d_id = :d RETURNING d_next_o_id - 1 AS o, d_tax \gset
INSERT INTO orders VALUES (:w, :d, :o, :c, now(), NULL, 10);
INSERT INTO new_order VALUES (:w, :d, :o);
{{range $line := 10}}
\set i {{$line}} * 10000 + random(1, 10000)
\set supply CASE WHEN random(1, 100) = 1 THEN 1 + :w % :warehouses ELSE :w END
\set q random(1, 10)
SELECT i_price AS price, i_name, i_data FROM item WHERE i_id = :i \gset
UPDATE stock SET s_quantity = s_quantity - :q + CASE WHEN s_quantity < :q + 10 THEN 91 ELSE 0 END, s_ytd = s_ytd + :q, s_order_cnt = s_order_cnt + 1
    WHERE s_w_id = :supply AND s_i_id = :i RETURNING s_quantity, s_dist;
INSERT INTO order_line VALUES (:w, :d, :o, {{$line}} + 1, :i, :supply, NULL, :q, :price::numeric * :q::int, 'the district of the stock');
{{end}}
COMMIT;
