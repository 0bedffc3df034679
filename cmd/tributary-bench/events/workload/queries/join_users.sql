SELECT plan, age / 10, count(*), sum(revenue) FROM events JOIN users ON users.id = user_id GROUP BY 1, 2 ORDER BY 1, 2;
