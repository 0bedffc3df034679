SELECT plan, count(*) FROM users WHERE NOT EXISTS (SELECT 1 FROM events WHERE user_id = users.id AND kind <> 'view') GROUP BY plan ORDER BY plan;
