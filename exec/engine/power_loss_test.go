package engine

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/vfs"
	"github.com/cockroachdb/pebble/vfs/errorfs"

	"github.com/tributarydb/tributary/exec/crashtest"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// disk loses power at a chosen write. The server runs on, but nothing that it does then will last.
type disk struct {
	*vfs.MemFS
	writesLeft atomic.Int64
	off        atomic.Bool
}

func (d *disk) MaybeError(op errorfs.Op, _ string) error {
	if op.OpKind() == errorfs.OpKindWrite && d.writesLeft.Add(-1) == 0 {
		d.cut()
	}
	return nil
}

func (d *disk) cut() {
	d.off.Store(true) // first, so that no answer after an ignored sync is believed
	d.SetIgnoreSyncs(true)
}

// reboot starts the server on what was synced, and will lose power again at the given write, unless that is 0.
func (d *disk) reboot(s *testServer, writes int64) {
	d.cut()
	s.stop()
	d.ResetToSyncedState()
	d.SetIgnoreSyncs(false)
	d.off.Store(false)
	d.writesLeft.Store(writes)
	s.start()
}

func (d *disk) connect(s *testServer) crashtest.Conn {
	c := s.connect()
	return func(sql, input string) ([]string, error) {
		c.copyData = input
		lines, err := c.query(sql)
		if err != nil {
			return nil, fmt.Errorf("%s: %w (%s)", sql, err, pgerr.From(err).Code)
		} else if d.off.Load() {
			return nil, crashtest.ErrCrashed
		}
		return lines, nil
	}
}

func TestPowerLoss(t *testing.T) {
	forSeeds(t, func(t *testing.T, seed uint64) {
		r, d := rand.New(rand.NewPCG(seed, 0)), &disk{MemFS: vfs.NewStrictMem()}
		s := startServer(t, errorfs.Wrap(d.MemFS, d))
		load, err := crashtest.New(d.connect(s), seed)
		for round := 0; round < 8 && err == nil; round++ {
			d.writesLeft.Store(1 + r.Int64N(200))
			if err = load.Run(func() crashtest.Conn { return d.connect(s) }); err != nil {
				break
			}
			for range r.IntN(3) {
				d.reboot(s, 1+r.Int64N(40)) // during recovery
			}
			d.reboot(s, 0)
			err = load.Check(d.connect(s))
		}
		if err != nil || load.Commits.Load() == 0 {
			t.Fatalf("after %d transactions: %v", load.Commits.Load(), err)
		}
	})
}

func TestPowerLossWhileCreatingTheDataDirectory(t *testing.T) {
	for writes, reached := int64(1), true; reached; writes++ {
		t.Run(fmt.Sprint(writes), func(t *testing.T) {
			d := &disk{MemFS: vfs.NewStrictMem()}
			d.writesLeft.Store(writes)
			s := startServer(t, errorfs.Wrap(d.MemFS, d))
			reached = d.off.Load()
			d.reboot(s, 0)
			s.connect().run("CREATE TABLE t AS SELECT 1")
			d.reboot(s, 0)
			s.connect().expect("TABLE t", "1")
		})
		reached = reached && !t.Failed()
	}
}

// Each fold is followed by a sync, so the cut falls at every step between a page's old image and its new one.
func TestPowerLossDuringFolds(t *testing.T) {
	const tables = 4
	for writes, reached := int64(1), true; reached; writes++ {
		t.Run(fmt.Sprint(writes), func(t *testing.T) {
			d := &disk{MemFS: vfs.NewStrictMem()}
			s := startServer(t, errorfs.Wrap(d.MemFS, d))
			c := s.connect()
			for i := range tables {
				c.run("CREATE TABLE t%d (k int PRIMARY KEY, v text)", i)
				c.run("INSERT INTO t%d SELECT g, 'old' FROM generate_series(1, 14) g", i)
				c.run("UPDATE t%d SET k = k + 100, v = 'new' WHERE k IN (2, 13)", i)
				c.run("DELETE FROM t%d WHERE k BETWEEN 5 AND 9", i)
			}
			d.writesLeft.Store(writes)
			for i := range tables {
				c.run("VACUUM t%d", i)
				c.run("CHECKPOINT")
			}
			reached = d.off.Load()
			d.reboot(s, 0)
			c = s.connect()
			for _, access := range []string{"enable_indexscan = off", "enable_seqscan = off"} {
				c.run("RESET ALL; SET %s", access)
				for i := range tables {
					c.expect(fmt.Sprintf("SELECT string_agg(k || v, ' ' ORDER BY k) FROM t%d WHERE k > 0", i),
						"1old 3old 4old 10old 11old 12old 14old 102new 113new")
				}
			}
		})
		reached = reached && !t.Failed()
	}
}
