package engine

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/tributarydb/tributary/exec/crashtest"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// disk loses power at a chosen write. The server runs on, but nothing that it does then will last.
type disk struct {
	files *vfs.MemFS
	// synced is what the files will be when the power is back.
	synced     atomic.Pointer[vfs.MemFS]
	writesLeft atomic.Int64
	off        atomic.Bool
}

func newDisk() *disk { return &disk{files: vfs.NewCrashableMem()} }

func (d *disk) mount() vfs.FS { return errorfs.Wrap(d.files, errorfs.InjectorFunc(d.count)) }

func (d *disk) count(op errorfs.Op) error {
	if op.Kind.ReadOrWrite() == errorfs.OpIsWrite && d.writesLeft.Add(-1) == 0 {
		d.cut()
	}
	return nil
}

func (d *disk) cut() {
	if !d.off.Swap(true) { // first, so that no answer after a lost sync is believed
		d.synced.Store(d.files.CrashClone(vfs.CrashCloneCfg{}))
	}
}

// reboot starts the server on what was synced, and will lose power again at the given write, unless that is 0.
func (d *disk) reboot(s *testServer, writes int64) {
	d.cut()
	s.stop()
	d.files = d.synced.Load()
	s.fs = d.mount()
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
		r, d := rand.New(rand.NewPCG(seed, 0)), newDisk()
		s := startServer(t, d.mount())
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
			d := newDisk()
			d.writesLeft.Store(writes)
			s := startServer(t, d.mount())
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
			d := newDisk()
			s := startServer(t, d.mount())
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
