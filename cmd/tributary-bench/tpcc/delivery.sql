\set w random(1, :warehouses)
\set carrier random(1, 10)
BEGIN;
{{range $district := 10}}
\set d {{$district}} + 1
SELECT no_o_id AS o FROM new_order WHERE no_w_id = :w AND no_d_id = :d ORDER BY no_o_id LIMIT 1 FOR UPDATE SKIP LOCKED \gset
DELETE FROM new_order WHERE no_w_id = :w AND no_d_id = :d AND no_o_id = :o;
UPDATE orders SET o_carrier_id = :carrier WHERE o_w_id = :w AND o_d_id = :d AND o_id = :o RETURNING o_c_id AS c \gset
UPDATE order_line SET ol_delivery_d = now() WHERE ol_w_id = :w AND ol_d_id = :d AND ol_o_id = :o;
SELECT sum(ol_amount) AS total FROM order_line WHERE ol_w_id = :w AND ol_d_id = :d AND ol_o_id = :o \gset
UPDATE customer SET c_balance = c_balance + :total, c_delivery_cnt = c_delivery_cnt + 1 WHERE c_w_id = :w AND c_d_id = :d AND c_id = :c;
{{end}}
COMMIT;
