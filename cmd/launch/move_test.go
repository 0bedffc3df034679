package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tributarydb/tributary/fdw/pgtest"
)

const pauseDir = "TRIBUTARY_TEST_PAUSE_DIR"

// phasePauser is a server's log. It stops a move at the phase that a file in dir is named for, which it renames to "paused", until that is gone.
type phasePauser struct {
	slog.Handler
	dir string
}

func (phasePauser) Enabled(context.Context, slog.Level) bool { return true }

func (p phasePauser) Handle(ctx context.Context, r slog.Record) error {
	paused := filepath.Join(p.dir, "paused")
	for a := range r.Attrs {
		if a.Key == "phase" && os.Rename(filepath.Join(p.dir, a.Value.String()), paused) == nil {
			for exists(paused) {
				time.Sleep(time.Millisecond)
			}
		}
	}
	if r.Level < slog.LevelInfo {
		return nil
	}
	return p.Handler.Handle(ctx, r)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// interruption is one thing that happens at one phase of one kind of move.
type interruption struct{ kind, phase, victim string }

func interruptions() (all []interruption) {
	add := func(kinds, phases, victims []string) {
		for _, kind := range kinds {
			for _, phase := range append(phases, "switching", "switched", "cleaning up") {
				for _, victim := range append(victims, "coordinator", "cancel") {
					all = append(all, interruption{kind, phase, victim})
				}
			}
		}
	}
	add([]string{"move_shard", "split_shard"},
		[]string{"preparing", "waiting for a snapshot", "copying", "building indexes", "waiting for transactions", "catching up"}, []string{"source", "target"})
	add([]string{"partition out", "partition in"}, []string{"preparing", "waiting for transactions", "copying", "building indexes"}, []string{"server"})
	return all
}

// movingBank has accounts whose balances add up to the number of rows in a ledger, once in shards and once in partitions.
type movingBank struct {
	*bank
	pauses string
	// acknowledged counts the deposits in each.
	acknowledged map[string]int
}

// TestMovesSurviveCrashes stops a move that a writer runs beside at a phase, and there cancels it or crashes one of its parties.
func TestMovesSurviveCrashes(t *testing.T) {
	b := &movingBank{bank: &bank{t: t, dir: t.TempDir()}, pauses: t.TempDir(), acknowledged: map[string]int{}}
	t.Setenv(pauseDir, b.pauses)
	b.cmd, b.conn = startServer(t, "-D", b.dir)
	for i := range 2 {
		b.shards = append(b.shards, pgtest.New(t, pgtest.Config{Major: 16, Settings: map[string]string{"wal_level": "logical"}}))
		b.run(b.conn, fmt.Sprintf("SELECT add_shard_server('s%d', '%s')", i, b.shards[i].URL("postgres")))
	}
	b.run(b.conn, `CREATE TABLE account (id int PRIMARY KEY, balance int); INSERT INTO account SELECT n, 0 FROM generate_series(1, 2000) n;
		CREATE TABLE account_ledger (id int); CREATE TABLE tiered_ledger (id int);
		CREATE TABLE tiered (id int PRIMARY KEY, balance int) PARTITION BY RANGE (id);
		CREATE TABLE cold PARTITION OF tiered FOR VALUES FROM (0) TO (1500); CREATE TABLE hot PARTITION OF tiered DEFAULT; INSERT INTO tiered TABLE account;
		SELECT create_distributed_table('account', 'id', shard_count => 1), create_distributed_table('account_ledger', 'id', colocate_with => 'account')`)
	all := interruptions()
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	for _, at := range all[:min(killCount(), len(all))] {
		t.Log(at, "gave", b.interrupt(at))
		b.expectSettled()
	}
}

// prepare returns a move's statement, the table that it is of, and its source.
func (b *movingBank) prepare(kind string) (move, table string, source int) {
	const out, in = "SELECT move_partition('cold', 's0')", "SELECT move_partition('cold')"
	switch kind {
	case "partition out":
		b.run(b.conn, in)
		return out, "tiered", 0
	case "partition in":
		b.run(b.conn, out)
		return in, "tiered", 0
	}
	if b.run(b.conn, "SELECT shard_server_of('account', 7)") == "s1" {
		source = 1
	}
	return fmt.Sprintf("SELECT %s(get_shard_id_for_distribution_column('account', 7), 's%d')", kind, 1-source), "account", source
}

// interrupt returns the move's error. Either outcome is right.
func (b *movingBank) interrupt(at interruption) (outcome error) {
	t := b.t
	move, table, source := b.prepare(at.kind)
	url := "postgres://postgres@" + b.conn.Conn().RemoteAddr().String() + "/postgres"
	mover, writer, paused := connect(t, url), connect(t, url), filepath.Join(b.pauses, "paused")
	if err := os.WriteFile(filepath.Join(b.pauses, at.phase), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	var clients sync.WaitGroup
	var stop atomic.Bool
	var failure error
	clients.Go(func() { _, outcome = lastValue(t, mover, move) })
	clients.Go(func() {
		for failure == nil && !stop.Load() {
			if _, failure = lastValue(t, writer, fmt.Sprintf("UPDATE %s SET balance = balance + 1 WHERE id = 7; INSERT INTO %[1]s_ledger VALUES (7)", table)); failure == nil {
				b.acknowledged[table]++
			}
		}
	})
	b.await(fmt.Sprint(at), func() bool { return exists(paused) })
	b.run(b.conn, "SELECT count(*) FROM "+table) // a read does not wait
	var err error
	switch at.victim {
	case "cancel":
		b.run(b.conn, "SELECT pg_cancel_backend(pid) FROM pg_stat_progress_move")
	case "coordinator":
		err = b.cmd.Process.Kill()
		_ = b.cmd.Wait() // it says that it was killed
		b.cmd, b.conn = startServer(t, "-D", b.dir)
	case "target":
		err = errors.Join(b.shards[1-source].Crash(), b.shards[1-source].Restart())
	default:
		err = errors.Join(b.shards[source].Crash(), b.shards[source].Restart())
	}
	if err = cmp.Or(err, os.Remove(paused)); err != nil {
		t.Fatal(err)
	}
	stop.Store(true)
	if clients.Wait(); at.victim == "cancel" && failure != nil {
		t.Fatalf("%v failed a writer: %v", at, failure)
	}
	_, _ = mover.Close(t.Context()), writer.Close(t.Context()) // they may be broken
	return outcome
}

func (b *movingBank) await(what string, holds func() bool) {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (b *movingBank) expectSettled() {
	for i, shard := range b.shards {
		conn := connect(b.t, shard.URL("postgres"))
		want := b.run(b.conn, fmt.Sprintf(`SELECT count(*) + (SELECT count(*) FROM pg_foreign_table WHERE %d = 0) FROM pg_shards WHERE server_name = 's%[1]d'`, i))
		b.await("the leftovers to go", func() bool {
			return want == b.run(conn, `SELECT (SELECT count(*) FROM pg_tables WHERE schemaname ~ '^(tributary.*[0-9]$|public)') +
				1000 * ((SELECT count(*) FROM pg_replication_slots) + (SELECT count(*) FROM pg_publication) + (SELECT count(*) FROM pg_prepared_xacts))`)
		})
		_ = conn.Close(b.t.Context()) // it has done its work
	}
	for _, table := range []string{"account", "tiered"} {
		if b.run(b.conn, fmt.Sprintf(`SELECT count(*) = 2000 AND count(DISTINCT id) = 2000 AND sum(balance) = (SELECT count(*) FROM %s_ledger)
			AND sum(balance) >= %d FROM %[1]s`, table, b.acknowledged[table])) != "t" {
			b.t.Fatalf("%s has lost or doubled a row", table)
		}
	}
}
