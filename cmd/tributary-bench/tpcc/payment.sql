\set w random(1, :warehouses)
\set d random(1, 10)
\set cw CASE WHEN random(1, 100) <= 15 THEN 1 + :w % :warehouses ELSE :w END
\set c random(1, 3000)
\set name random(0, 999)
\set amount random(1, 5000)
BEGIN;
UPDATE warehouse SET w_ytd = w_ytd + :amount WHERE w_id = :w RETURNING w_name;
UPDATE district SET d_ytd = d_ytd + :amount WHERE d_w_id = :w AND d_id = :d RETURNING d_name;
\if random(1, 100) <= 60
SELECT c_id AS c FROM customer WHERE c_w_id = :cw AND c_d_id = :d AND c_last = 'name' || :name::int ORDER BY c_first LIMIT 1 OFFSET 1 \gset
\endif
UPDATE customer SET c_balance = c_balance - :amount, c_ytd_payment = c_ytd_payment + :amount, c_payment_cnt = c_payment_cnt + 1
    WHERE c_w_id = :cw AND c_d_id = :d AND c_id = :c RETURNING c_first, c_last, c_credit, c_balance;
INSERT INTO history VALUES (:w, :d, :cw, :c, now(), :amount, 'a payment');
COMMIT;
