\set id random(1, :rows)
UPDATE entry SET k = k + 1 WHERE id = :id;
