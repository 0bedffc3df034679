package launch

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

// bank has an account and a ledger on each of its shards, and another here. A transfer changes two of each.
type bank struct {
	t      *testing.T
	dir    string
	shards []*pgtest.Server
	cmd    *exec.Cmd
	conn   *pgconn.PgConn

	last         atomic.Int64
	mu           sync.Mutex
	acknowledged []string
}

func lastValue(t *testing.T, conn *pgconn.PgConn, sql string) (string, error) {
	results, err := conn.Exec(t.Context(), sql).ReadAll()
	if err != nil || len(results[len(results)-1].Rows) == 0 {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func (b *bank) run(conn *pgconn.PgConn, sql string) string {
	b.t.Helper()
	value, err := lastValue(b.t, conn, sql)
	if err != nil {
		b.t.Fatalf("%.200s: %v", sql, err)
	}
	return value
}

func newBank(t *testing.T) *bank {
	b := &bank{t: t, dir: t.TempDir()}
	b.cmd, b.conn = startServer(t, "-D", b.dir)
	tables := map[string]string{"account": "(place int, balance int)", "ledger": "(place int, transfer int)"}
	b.run(b.conn, "CREATE EXTENSION postgres_fdw")
	for name, columns := range tables {
		b.run(b.conn, fmt.Sprintf("CREATE TABLE %s %s PARTITION BY LIST (place); CREATE TABLE %[1]s_here PARTITION OF %[1]s DEFAULT", name, columns))
	}
	for i := range 3 {
		b.shards = append(b.shards, pgtest.New(t, pgtest.Config{}))
		b.run(b.conn, fmt.Sprintf(`CREATE SERVER s%d FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '%d');
			CREATE USER MAPPING FOR CURRENT_USER SERVER s%[1]d`, i, b.shards[i].Port))
		for name, columns := range tables {
			b.run(connect(t, b.shards[i].URL("postgres")), "CREATE TABLE "+name+columns)
			b.run(b.conn, fmt.Sprintf("CREATE FOREIGN TABLE %s_%d PARTITION OF %[1]s FOR VALUES IN (%[2]d) SERVER s%[2]d OPTIONS (table_name '%[1]s')", name, i))
		}
	}
	b.run(b.conn, "INSERT INTO account SELECT n, 0 FROM generate_series(0, 3) n")
	return b
}

// work transfers and adds up, until it is stopped or the coordinator dies. It calls step after each transaction.
func (b *bank) work(conn *pgconn.PgConn, stop *atomic.Bool, step func()) {
	for ; !stop.Load() && !conn.IsClosed(); step() {
		id, from := b.last.Add(1), rand.IntN(3)
		to := from + 1 + rand.IntN(3-from)
		_, err := lastValue(b.t, conn, fmt.Sprintf(`SET LOCAL foreign_commit_wait = %t;
			UPDATE account SET balance = balance - %[2]d WHERE place = %[3]d; UPDATE account SET balance = balance + %[2]d WHERE place = %[4]d;
			INSERT INTO ledger VALUES (%[3]d, -%[2]d), (%[4]d, %[2]d)`, id%2 == 0, id, from, to))
		if err == nil {
			b.mu.Lock()
			b.acknowledged = append(b.acknowledged, fmt.Sprint(id))
			b.mu.Unlock()
		} else if e, ok := errors.AsType[*pgconn.PgError](err); ok && !strings.HasPrefix(e.Code, "08") && !strings.HasPrefix(e.Code, "57") {
			b.t.Errorf("a transfer failed, and not for a crash: %v", err)
		}
		if sum, err := lastValue(b.t, conn, "SELECT sum(balance) FROM account"); err == nil && sum != "0" {
			b.t.Errorf("the balances add up to %s", sum)
		}
	}
}

// crash runs clients, and meanwhile crashes a shard, the coordinator or both. Then it starts them again.
func (b *bank) crash(shard *pgtest.Server, coordinator bool) {
	var clients sync.WaitGroup
	var stop atomic.Bool
	var left atomic.Int64
	left.Store(20 + rand.Int64N(60))
	due := make(chan struct{})
	for range 4 {
		conn := connect(b.t, "postgres://postgres@"+b.conn.Conn().RemoteAddr().String()+"/postgres")
		clients.Go(func() {
			b.work(conn, &stop, func() {
				if left.Add(-1) == 0 {
					close(due)
				}
			})
			_ = conn.Close(b.t.Context())
		})
	}
	<-due
	var err error
	if shard != nil {
		err = shard.Crash()
	}
	stop.Store(shard != nil)
	if coordinator {
		err = errors.Join(err, b.cmd.Process.Kill())
		_ = b.cmd.Wait() // it says that it was killed
		b.cmd, b.conn = startServer(b.t, "-D", b.dir)
	}
	clients.Wait()
	if shard != nil {
		err = errors.Join(err, shard.Restart())
	}
	if err != nil {
		b.t.Fatal(err)
	}
}

// check reads at once, while transactions may still be in doubt, and then waits for none to be.
func (b *bank) check() {
	for _, sql := range []string{
		"SELECT sum(balance) FROM account",
		"SELECT count(*) FROM (SELECT FROM ledger GROUP BY abs(transfer) HAVING count(*) <> 2) halves",
		"SELECT count(*) FROM account a WHERE balance <> (SELECT coalesce(sum(transfer), 0) FROM ledger l WHERE l.place = a.place)",
		"SELECT count(*) FROM unnest('{" + strings.Join(b.acknowledged, ",") + "}'::int[]) id WHERE id NOT IN (SELECT transfer FROM ledger)",
	} {
		if got := b.run(b.conn, sql); got != "0" {
			b.t.Fatalf("%.200s gave %s", sql, got)
		}
	}
	for _, shard := range b.shards {
		conn := connect(b.t, shard.URL("postgres"))
		for deadline := time.Now().Add(time.Minute); b.run(conn, "SELECT gid FROM pg_prepared_xacts") != ""; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				b.t.Fatal("a transaction stays prepared")
			}
		}
		_ = conn.Close(b.t.Context())
	}
}

func TestTransfersSurviveCrashes(t *testing.T) {
	b := newBank(t)
	for round := 0; round < killCount() && !t.Failed(); round++ {
		var shard *pgtest.Server
		if round%3 > 0 {
			shard = b.shards[rand.IntN(len(b.shards))]
		}
		b.crash(shard, round%3 != 1)
		b.check()
	}
	t.Logf("%d of %d transfers were acknowledged", len(b.acknowledged), b.last.Load())
	if len(b.acknowledged) == 0 {
		t.Fail()
	}
}
