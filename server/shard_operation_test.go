package server_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

func testShardImport(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[1])
	c.shards[0].run(`CREATE TABLE "a'b" (gone int, "x y" varchar(3) NOT NULL DEFAULT 'd', n numeric(4,1)[], twice int GENERATED ALWAYS AS (length("x y") * 2) STORED);
		ALTER TABLE "a'b" DROP gone; CREATE TABLE empty (); CREATE VIEW one AS SELECT 1 AS n;
		CREATE TABLE whole (k int) PARTITION BY LIST (k); CREATE TABLE part PARTITION OF whole DEFAULT`)
	c.run(`CREATE SCHEMA every; IMPORT FOREIGN SCHEMA public EXCEPT (one) FROM SERVER s0 INTO every OPTIONS (import_default 'true');
		IMPORT FOREIGN SCHEMA public LIMIT TO (part, one, absent) FROM SERVER s0 INTO public`)
	c.run(`INSERT INTO every."a'b" (n) VALUES ('{1.26}'); INSERT INTO every.whole VALUES (4); INSERT INTO every.empty DEFAULT VALUES`)
	c.expect(`SELECT * FROM every."a'b", part, one, every.empty`, "d,{1.3},2,4,1")
	c.fails("SELECT * FROM every.one", "42P01", "one")
	c.fails("SELECT * FROM every.part", "42P01", "part")
	c.fails("IMPORT FOREIGN SCHEMA public FROM SERVER s0 INTO every", "42P07", "importing foreign table")
	c.fails("IMPORT FOREIGN SCHEMA absent FROM SERVER s0 INTO every", "HV00Q", `"s0"`)
	c.fails("IMPORT FOREIGN SCHEMA public FROM SERVER s0 INTO every OPTIONS (colour 'red')", "HV00D", "colour")

	c.shards[0].run(`CREATE SCHEMA app; CREATE SCHEMA kinds; CREATE TYPE kinds."Mood" AS ENUM ('sad', 'it''s ok');
		CREATE FUNCTION app.fine(int) RETURNS bool LANGUAGE sql AS 'SELECT true';
		CREATE DOMAIN app.floor AS int CHECK (VALUE < 100) CHECK (app.fine(VALUE));
		CREATE COLLATION app.bytes (locale = 'C');
		CREATE TYPE app.spot AS (town varchar(9) COLLATE "C", floors app.floor[], mood kinds."Mood"); CREATE TYPE app.area AS (outline polygon);
		CREATE TABLE app.visit (id app.floor, outline polygon, area app.area, moods kinds."Mood"[], spot app.spot, note text COLLATE app.bytes);
		CREATE TABLE app.log (old app.visit, at int); CREATE TABLE app.tag (name text); CREATE TABLE app.post (tag app.tag)`)
	c.run(`CREATE SCHEMA app; IMPORT FOREIGN SCHEMA app FROM SERVER s0 INTO app;
		CREATE SCHEMA again; IMPORT FOREIGN SCHEMA app LIMIT TO (visit) FROM SERVER s0 INTO again`)
	c.run(`INSERT INTO app.visit VALUES (1, '{sad}', '(Hull,{2},"it''s ok")', 'n'); INSERT INTO app.post VALUES ('(x)')`)
	c.expect(`SELECT id, moods, (spot).floors, (spot).mood > 'sad', pg_collation_for(note), (tag).name FROM again.visit, app.post WHERE id = 1`,
		"1,{sad},{2},t,app.bytes,x")
	c.fails("SELECT 100::app.floor", "23514", "floor_check")
	c.fails("SELECT outline FROM app.visit", "42703", "outline")
	// A row type that has lost a field would misread the server's rows.
	c.fails("SELECT old FROM app.log", "42703", "old")
}

func testShardAlter(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[1:]...)
	c.listed()
	c.shards[0].run(`CREATE VIEW who AS SELECT 0 AS k, length(current_user::text) AS v, 7 AS other;
		CREATE ROLE visitor LOGIN; GRANT ALL ON SCHEMA public TO visitor; GRANT SELECT ON who TO visitor`)
	c.shards[1].run("CREATE VIEW who AS SELECT 0 AS k, -1 AS other")
	const ask = "SELECT v FROM t WHERE k = 0"
	c.expect(ask, "")
	for _, step := range [][2]string{
		{"ALTER FOREIGN TABLE t_0 OPTIONS (table_name 'who')", "8"},
		{"ALTER USER MAPPING FOR CURRENT_USER SERVER s0 OPTIONS (user 'visitor')", "7"},
		{"ALTER USER MAPPING FOR CURRENT_USER SERVER s0 OPTIONS (DROP user)", "8"},
		{"ALTER FOREIGN TABLE t_0 ALTER v OPTIONS (column_name 'other')", "7"},
		{fmt.Sprintf("ALTER SERVER s0 OPTIONS (SET port '%d')", shards[2].Port), "-1"},
	} {
		c.run(step[0])
		c.expect(ask, step[1])
	}
	c.shards[0].await("SELECT count(*)"+wrapperBackends, "0")

	c.run("ALTER SERVER s1 OPTIONS (updatable 'false', truncatable 'false', stall_timeout '1')")
	c.fails("UPDATE t_1 SET v = 1", "55000", "does not allow updates")
	c.fails("TRUNCATE t_1", "55000", "does not allow truncates")
	c.stall(1, 0)
	c.shards[1].run("SELECT pg_advisory_lock(1)")
	c.fails("SELECT * FROM t_1", "08006", `"s1" was lost: it did not answer in time`)
	c.shards[1].await("SELECT count(*)"+wrapperBackends+" AND state = 'active'", "0")
	c.shards[1].run("SELECT pg_advisory_unlock(1)")
	c.expect("SELECT count(*) FROM t_1", "1")
}

func testShardPool(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[1])
	c.listed()
	c.run("ALTER SERVER s0 OPTIONS (pool_size '2', connect_timeout '1')")
	const pool = "SELECT * FROM pg_foreign_pools"
	other := newSQLClient(t, c.coordinator.URL("postgres"))
	other.run("BEGIN; INSERT INTO t VALUES (0, 1)")
	c.expect("SELECT count(*) FROM t a, t b, t_0 c", "0")
	c.await(pool, "s0,postgres,2,1,0,1")
	c.fails("INSERT INTO t VALUES (0, 2)", "53300", `"s0"`)
	other.run("COMMIT")
	c.expect(pool, "s0,postgres,2,2,0,0")
	c.expect("SELECT postgres_fdw_disconnect('s0'), postgres_fdw_disconnect_all()", "t,f")
	c.shards[0].await("SELECT count(*)"+wrapperBackends, "0")
}

func testShardTLS(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[2])
	c.run(`CREATE FOREIGN TABLE links (pid int, ssl bool) SERVER s0 OPTIONS (schema_name 'pg_catalog', table_name 'pg_stat_ssl');
		ALTER SERVER s0 OPTIONS (sslmode 'require')`)
	const ask = "SELECT count(*) FROM links WHERE ssl"
	c.fails(ask, "08001", "TLS")

	public, private, err := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, certificateErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, keyErr := x509.MarshalPKCS8PrivateKey(private)
	certificatePEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	root := filepath.Join(t.TempDir(), "root.crt")
	if err := errors.Join(err, certificateErr, keyErr, os.WriteFile(root, certificatePEM, 0o600),
		shards[2].WriteFile("server.crt", certificatePEM), shards[2].WriteFile("server.key", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))); err != nil {
		t.Fatal(err)
	}
	c.shards[0].run("ALTER SYSTEM SET ssl = on")
	c.shards[0].run("SELECT pg_reload_conf()")
	c.shards[0].await("SHOW ssl", "on")
	c.expect(ask, "1")
	c.run("ALTER SERVER s0 OPTIONS (SET sslmode 'verify-full')")
	c.fails(ask, "08001", "certificate")
	c.run("ALTER SERVER s0 OPTIONS (sslrootcert '" + root + "')")
	c.await(ask, "1")
}

func testConnectionsPerServer(t *testing.T, shards []*pgtest.Server) {
	c := newShardCluster(t, shards[0])
	c.run("CREATE TABLE t (k int) PARTITION BY LIST (k)")
	for k := range 6 {
		c.shards[0].run(fmt.Sprintf("CREATE VIEW t_%d AS SELECT %[1]d AS k FROM pg_sleep(0.05)", k))
		c.run(fmt.Sprintf("CREATE FOREIGN TABLE t_%d PARTITION OF t FOR VALUES IN (%[1]d) SERVER s0", k))
	}
	c.run("SELECT postgres_fdw_disconnect_all()")
	c.shards[0].await("SELECT count(*)"+wrapperBackends, "0")
	c.expect("SET max_foreign_connections_per_server = 2; SELECT sum(k) FROM t", "15")
	c.shards[0].expect("SELECT count(*) <= 3"+wrapperBackends, "t") // one more holds the snapshot
}
