package engine

import (
	"strings"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// stalledCommit is a server on which a commit that takes an account from 10 to 5 is in the log, whose sync lasts until resume.
type stalledCommit struct {
	*testServer
	disk   *disk
	resume func()
}

func stallCommit(t *testing.T) stalledCommit {
	var gate sync.RWMutex
	d := newDisk()
	s := startServer(t, errorfs.Wrap(d.mount(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileSyncData && strings.HasSuffix(op.Path, ".log") {
			gate.RLock()
			defer gate.RUnlock()
		}
		return nil
	})))
	first := s.connect()
	first.run("CREATE TABLE account (id int PRIMARY KEY, balance int CHECK (balance >= 0)); INSERT INTO account VALUES (1, 10)")
	first.run("BEGIN; UPDATE account SET balance = 5")
	gate.Lock()
	var committing sync.WaitGroup
	committing.Go(func() { first.run("COMMIT") })
	return stalledCommit{s, d, func() { gate.Unlock(); committing.Wait() }}
}

const withdrawal = "UPDATE account SET balance = balance - 1 WHERE id = 1"

func TestAnUpdateOvertakesACommitThatAwaitsTheDisk(t *testing.T) {
	t.Parallel()
	for _, losesPower := range []bool{false, true} {
		s, want := stallCommit(t), "4"
		c := s.connect()
		c.run("BEGIN; " + withdrawal)
		s.connect().expect("SELECT balance FROM account", "10")
		if losesPower {
			s.disk.cut()
			want = "10"
		}
		s.resume()
		c.run("COMMIT")
		s.disk.reboot(s.testServer, 0)
		s.connect().expect("SELECT balance FROM account", want)
	}
}

func TestNoClientHearsOfAnOvertakenCommit(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		before, waits, want string
		fails               pgerr.Code
	}{
		{before: withdrawal, waits: "SELECT balance FROM account", want: "4"},
		{before: withdrawal, waits: "ROLLBACK"},
		{waits: withdrawal + " RETURNING balance", want: "4"},
		{waits: withdrawal + " AND balance = 10"},
		{waits: "UPDATE account SET balance = balance - 7", fails: pgerr.CheckViolation},
		{waits: "UPDATE account SET id = balance"},
		{waits: "DELETE FROM account"},
		{waits: "SELECT balance FROM account FOR UPDATE", want: "5"},
		{before: "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", waits: withdrawal, fails: pgerr.SerializationFailure},
	} {
		s := stallCommit(t)
		second := s.connect()
		second.run("BEGIN; %s", c.before)
		finish := second.block(c.waits)
		s.resume()
		if err := finish(); (err != nil || c.fails != "") && !pgerr.Is(err, c.fails) || strings.Join(second.lines, "") != c.want {
			t.Errorf("%s: got %q and %v", c.waits, second.lines, err)
		}
	}
}

func TestOvertakersLoseNoUpdate(t *testing.T) {
	t.Parallel()
	d := newDisk()
	s := startServer(t, d.mount())
	s.connect().run("CREATE TABLE account (id int PRIMARY KEY, balance int); CREATE INDEX ON account (balance); INSERT INTO account VALUES (1, 400)")
	var clients sync.WaitGroup
	for _, sql := range []string{withdrawal, withdrawal, "BEGIN; " + withdrawal + "; ROLLBACK", "BEGIN; SELECT FROM account FOR UPDATE; " + withdrawal + "; COMMIT"} {
		c := s.connect()
		clients.Go(func() {
			for range 100 {
				c.run("%s", sql)
			}
		})
	}
	clients.Wait()
	d.reboot(s, 0)
	s.connect().expect("SET enable_seqscan = off; SELECT balance FROM account WHERE balance > 0", "100")
}
