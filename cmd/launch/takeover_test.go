package launch

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

var takeovers = flag.Int("takeovers", 1, "how many times to kill the coordinator, and to pause it")

// ledger moves money between accounts on two shards, and lists each transfer in an ordinary table.
type ledger struct {
	t     *testing.T
	home  string
	ports [2]int
	// active is the index of the port that the last coordinator was started on.
	active int

	mu           sync.Mutex
	acknowledged []string
	// highest is the greatest id that has been acknowledged.
	highest int
}

func freePort(t *testing.T) int {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = l.Close() }()
	return l.Addr().(*net.TCPAddr).Port
}

// startCoordinator gives it a new, empty data directory, and the other port.
func (b *ledger) startCoordinator() *exec.Cmd {
	b.active = 1 - b.active
	cmd := exec.CommandContext(b.t.Context(), os.Args[0], "serve", "-D", b.t.TempDir(), "-p", strconv.Itoa(b.ports[b.active]), "--home", b.home)
	cmd.Env, cmd.Stderr = append(os.Environ(), asCommand+"=1"), os.Stderr
	if err := cmd.Start(); err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it by now
	return cmd
}

// run tries some statements on the active coordinator until they succeed.
func (b *ledger) run(sql string) string {
	b.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		var lines []string
		conn, err := pgconn.Connect(b.t.Context(), fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable", b.ports[b.active]))
		if err == nil {
			lines, err = query(b.t.Context(), conn, sql)
			_ = conn.Close(b.t.Context())
		}
		if err == nil {
			return lines[len(lines)-1]
		} else if time.Now().After(deadline) {
			b.t.Fatalf("%s: %v", sql, err)
		}
	}
}

// work is one client, which keeps to one port and never gives up on a request.
func (b *ledger) work(ctx context.Context, port int) {
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		conn, err := pgconn.Connect(ctx, fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable", port))
		if err != nil {
			continue
		}
		for err == nil {
			err = b.transfer(ctx, conn)
		}
		_ = conn.Close(ctx)
	}
}

func (b *ledger) transfer(ctx context.Context, conn *pgconn.PgConn) error {
	b.mu.Lock()
	before := b.highest
	b.mu.Unlock()
	from := 1 + rand.IntN(500)
	lines, err := query(ctx, conn, fmt.Sprintf(`UPDATE accounts SET balance = balance - 1 WHERE id = %d;
		UPDATE accounts SET balance = balance + 1 WHERE id = %d; INSERT INTO transfers DEFAULT VALUES RETURNING id`, from, from+500))
	if err != nil {
		return err
	}
	id, _ := strconv.Atoi(lines[1])
	if id <= before {
		b.t.Errorf("id %d came after %d", id, before)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.acknowledged, b.highest = append(b.acknowledged, lines[1]), max(b.highest, id)
	return nil
}

// audit waits for more transfers, and then checks that none is lost or made in part.
func (b *ledger) audit() {
	b.t.Helper()
	count := func() int {
		b.mu.Lock()
		defer b.mu.Unlock()
		return len(b.acknowledged)
	}
	for before, deadline := count(), time.Now().Add(time.Minute); count() < before+30; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatal("no more transfers are made")
		}
	}
	b.mu.Lock()
	ids := b.acknowledged
	b.mu.Unlock()
	if got := b.run(fmt.Sprintf(`SELECT (SELECT sum(balance) FROM accounts), (SELECT sum(balance) FROM accounts WHERE id > 500) - count(*),
		count(*) FILTER (WHERE id = ANY ('{%s}')) FROM transfers`, strings.Join(ids, ","))); got != fmt.Sprint("0\t0\t", len(ids)) {
		b.t.Fatalf("of %d transfers, the books say %q", len(ids), got)
	}
}

// replicated is a primary with a synchronous standby.
type replicated struct{ primary, standby *pgtest.Server }

func newReplicated(t *testing.T, databases ...string) replicated {
	primary := pgtest.New(t, pgtest.Config{Major: pgtest.Newest(), Settings: map[string]string{"fsync": "off"}})
	admin := connect(t, primary.URL("postgres"))
	for _, name := range databases {
		mustRun(t, admin, "CREATE DATABASE "+name)
	}
	r := replicated{primary, pgtest.NewStandby(t, primary)}
	mustRun(t, admin, "ALTER SYSTEM SET synchronous_standby_names = '*'")
	mustRun(t, admin, "SELECT pg_reload_conf()")
	return r
}

func mustRun(t *testing.T, conn *pgconn.PgConn, sql string) {
	t.Helper()
	if _, err := query(t.Context(), conn, sql); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}

// url names the standby first, so that it has to be passed over.
func (r replicated) url(database string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d,127.0.0.1:%d/%s?sslmode=disable", r.standby.Port, r.primary.Port, database)
}

func (r replicated) failOver(t *testing.T) {
	if err := r.primary.Crash(); err != nil {
		t.Fatal(err)
	}
	mustRun(t, connect(t, r.standby.URL("postgres")), "SELECT pg_promote()")
}

func TestLosingEachMachine(t *testing.T) {
	t.Parallel()
	home, shards := newReplicated(t, "home", "west"), newReplicated(t, "east")
	b := &ledger{t: t, home: home.url("home"), ports: [2]int{freePort(t), freePort(t)}}
	active := b.startCoordinator()
	b.run(fmt.Sprintf(`SELECT add_shard_server('east', '%s'), add_shard_server('west', '%s'); CREATE TABLE transfers (id serial PRIMARY KEY);
		CREATE TABLE accounts (id int PRIMARY KEY, balance int); SELECT create_distributed_table('accounts', 'id', shard_count => 2);
		INSERT INTO accounts SELECT n, 0 FROM generate_series(1, 1000) n`, shards.url("east"), home.url("west")))
	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	for i := range 8 {
		clients.Go(func() { b.work(ctx, b.ports[i%2]) })
	}
	for range *takeovers {
		for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
			b.audit()
			old, start := active, time.Now()
			if err := old.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			active = b.startCoordinator()
			b.run("SELECT count(*) FROM accounts")
			t.Logf("serving %v after the coordinator was %v", time.Since(start).Round(time.Millisecond), signal)
			b.audit()
			_ = old.Process.Signal(syscall.SIGCONT) // it may be dead
			if _, failed := errors.AsType[*exec.ExitError](old.Wait()); !failed {
				t.Fatal("the old coordinator did not stop with a failure")
			}
		}
	}
	for _, r := range []replicated{shards, home} {
		b.audit()
		r.failOver(t)
	}
	b.audit()
	stop()
	clients.Wait()
	for _, r := range []replicated{shards, home} {
		conn := connect(t, r.standby.URL("postgres"))
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
			if lines, err := query(t.Context(), conn, "SELECT gid FROM pg_prepared_xacts"); err == nil && len(lines) == 1 {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("still prepared: %v, %v", lines, err)
			}
		}
	}
}
