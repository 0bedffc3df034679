package server_test

import (
	"strings"
	"testing"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

func testShardPolicies(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0])
	c.partition("t", "k int, tenant int, note text", "LIST (k)", "FOR VALUES IN (0)", "DEFAULT")
	c.run(`CREATE ROLE tenant; GRANT ALL ON t TO tenant; ALTER TABLE t ENABLE ROW LEVEL SECURITY;
		CREATE USER MAPPING FOR tenant SERVER s0 OPTIONS (user 'postgres', password_required 'false');
		INSERT INTO t VALUES (0, 1, '1'), (0, 2, 'secret'), (1, 1, '2'), (1, 2, 'secret');
		CREATE FUNCTION mine(int) RETURNS bool LANGUAGE plpgsql STABLE AS 'BEGIN RETURN $1 = 1; END'; SET app.tenant = 1`)
	// The shard applies the first, at a cost that would put it after the user's condition. The second stays here.
	for _, policy := range []string{"tenant + 0 + 0 + 0 + 0 = current_setting('app.tenant')::int", "mine(tenant)"} {
		c.run("BEGIN; CREATE POLICY own ON t USING (" + policy + "); SET LOCAL ROLE tenant")
		c.expect("SELECT sum(note::int) FROM t WHERE 2 / (tenant - 2) < 0", "3")
		c.expect("SELECT count(*) FROM t a JOIN t b ON a.k = b.k AND 1 / (a.tenant - 2) = 1 / (b.tenant - 2) WHERE a.k = 0", "1")
		c.expect("SELECT count(*) FROM (SELECT 1 / (tenant - 2) AS n FROM t WHERE k = 0) s JOIN (VALUES (-1)) v (n) USING (n)", "1")
		c.expect("SELECT note FROM t WHERE k = 0 FOR UPDATE", "1")
		c.expect("UPDATE t SET note = '3' WHERE k = 0 RETURNING tenant", "1")
		c.expect("DELETE FROM t WHERE k = 1 AND note::int > 0 RETURNING tenant", "1")
		for _, sql := range []string{"UPDATE t SET tenant = 2 WHERE k = 0", "INSERT INTO t VALUES (0, 2)", "UPDATE t SET k = 1, tenant = 2"} {
			c.fails("SAVEPOINT s; "+sql, "42501", "row-level security")
			c.run("ROLLBACK TO s")
		}
		c.expect("WITH gone AS (DELETE FROM t RETURNING 1) SELECT count(*) FROM gone", "1")
		c.run("ROLLBACK")
	}

	c.run("CREATE POLICY own ON t USING (tenant = current_setting('app.tenant')::int); SET ROLE tenant")
	if plan := c.run("EXPLAIN (VERBOSE) SELECT count(*) FROM t WHERE note = 'x'"); !strings.Contains(plan, "count(*) FROM public.t_0 WHERE") {
		t.Errorf("the policy keeps work from the shard: %s", plan)
	}
}
