package launch

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// TestMovesSurviveCrashes kills the coordinator, or crashes either server, ever later in a move that a writer runs beside.
func TestMovesSurviveCrashes(t *testing.T) {
	b := &bank{t: t, dir: t.TempDir()}
	b.cmd, b.conn = startServer(t, "-D", b.dir)
	for i := range 2 {
		b.shards = append(b.shards, pgtest.New(t, pgtest.Config{Major: 16, Settings: map[string]string{"wal_level": "logical"}}))
		b.run(b.conn, fmt.Sprintf("SELECT add_shard_server('s%d', '%s')", i, b.shards[i].URL("postgres")))
	}
	b.run(b.conn, `CREATE TABLE account (id int PRIMARY KEY, balance int); INSERT INTO account SELECT n, 0 FROM generate_series(1, 2000) n;
		CREATE TABLE ledger (id int); SELECT create_distributed_table('account', 'id', shard_count => 1), create_distributed_table('ledger', 'id', colocate_with => 'account')`)
	const move = "SELECT move_shard(1, CASE shard_server_of('account', 1) WHEN 's0' THEN 's1' ELSE 's0' END)"
	start := time.Now()
	b.run(b.conn, move)
	whole := time.Since(start)
	await := func(conn *pgconn.PgConn, sql, want string) {
		for deadline := time.Now().Add(time.Minute); b.run(conn, sql) != want; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s never gave %s", sql, want)
			}
		}
	}
	acknowledged := 0
	for round := range *kills {
		url := "postgres://postgres@" + b.conn.Conn().RemoteAddr().String() + "/postgres"
		mover, writer := connect(t, url), connect(t, url)
		var clients sync.WaitGroup
		var stop atomic.Bool
		clients.Go(func() { _, _ = lastValue(t, mover, move) }) // either outcome is right
		clients.Go(func() {
			for !stop.Load() {
				if _, err := lastValue(t, writer, "UPDATE account SET balance = balance + 1 WHERE id = 7; INSERT INTO ledger VALUES (7)"); err != nil {
					return
				}
				acknowledged++
			}
		})
		time.Sleep(2 * whole * time.Duration(round+1) / time.Duration(*kills))
		var err error
		if victim := round % 3; victim == 0 {
			err = b.cmd.Process.Kill()
			_ = b.cmd.Wait() // it says that it was killed
			b.cmd, b.conn = startServer(t, "-D", b.dir)
		} else {
			err = errors.Join(b.shards[victim-1].Crash(), b.shards[victim-1].Restart())
		}
		stop.Store(true)
		if clients.Wait(); err != nil {
			t.Fatal(err)
		}
		if got := b.run(b.conn, fmt.Sprintf("SELECT count(*) = 2000 AND sum(balance) = (SELECT count(*) FROM ledger) AND sum(balance) >= %d FROM account", acknowledged)); got != "t" {
			t.Fatalf("round %d lost or doubled a row", round)
		}
		for i, shard := range b.shards {
			await(connect(t, shard.URL("postgres")), `SELECT (SELECT count(*) FROM pg_tables WHERE schemaname LIKE 'tributary%') +
				10 * (SELECT count(*) FROM pg_replication_slots) + 100 * (SELECT count(*) FROM pg_publication)`,
				b.run(b.conn, fmt.Sprintf("SELECT count(*) FROM pg_shards WHERE server_name = 's%d'", i)))
		}
	}
}
