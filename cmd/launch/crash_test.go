package launch

import (
	"bytes"
	"errors"
	"flag"
	"math/rand/v2"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tributarydb/tributary/exec/crashtest"
)

var kills = flag.Int("kills", 5, "how many times the crash test kills the server")

// killCount is that flag, but at most 2 with -short.
func killCount() int {
	if testing.Short() {
		return min(*kills, 2)
	}
	return *kills
}

// victim is a server that is killed while the statement that uses up its count is on its way.
type victim struct {
	cmd            *exec.Cmd
	url            string
	statementsLeft atomic.Int64
	killed         atomic.Bool
}

func startVictim(t *testing.T, dir string) *victim {
	cmd, conn := startServer(t, "-D", dir, "-c", "page_rows=8", "-c", "shared_buffers=64kB", "-c", "max_transaction_memory=2kB")
	return &victim{cmd: cmd, url: "postgres://postgres@" + conn.Conn().RemoteAddr().String() + "/postgres"}
}

func (v *victim) connect(t *testing.T) crashtest.Conn {
	conn := connect(t, v.url)
	return func(sql, input string) (lines []string, err error) {
		if v.statementsLeft.Add(-1) == 0 {
			v.killed.Store(true)
			go func() { _ = v.cmd.Process.Kill() }() // it fails only if the server is already gone
		}
		var results []*pgconn.Result
		if strings.HasPrefix(sql, "COPY") {
			_, err = conn.CopyFrom(t.Context(), strings.NewReader(input), sql)
		} else if results, err = conn.Exec(t.Context(), sql).ReadAll(); err == nil {
			for _, row := range results[len(results)-1].Rows {
				lines = append(lines, string(bytes.Join(row, []byte("|"))))
			}
		}
		if _, answered := errors.AsType[*pgconn.PgError](err); err != nil && !answered && v.killed.Load() {
			err = crashtest.ErrCrashed
		}
		return lines, err
	}
}

func TestKillUnderLoad(t *testing.T) {
	dir, r := t.TempDir(), rand.New(rand.NewPCG(1, 0))
	v := startVictim(t, dir)
	load, err := crashtest.New(v.connect(t), 1)
	for round := 0; round < killCount() && err == nil; round++ {
		v.statementsLeft.Store(200 + r.Int64N(1000))
		if err = load.Run(func() crashtest.Conn { return v.connect(t) }); err != nil {
			break
		}
		if v.cmd.Wait() == nil {
			t.Fatal("the server was not killed")
		}
		v = startVictim(t, dir)
		err = load.Check(v.connect(t))
	}
	if err != nil || load.Commits.Load() == 0 {
		t.Fatalf("after %d transactions: %v", load.Commits.Load(), err)
	}
}
