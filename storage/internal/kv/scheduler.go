package kv

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

// scheduler lets Pebble run as many compactions as it asks for, except in the pause after one has failed.
// Pebble's own would start a failed compaction of level 0 again at once, without end.
type scheduler struct {
	faults  *faults
	db      pebble.DBForCompaction
	running atomic.Int64

	wake    chan struct{}
	stop    context.CancelFunc
	granter sync.WaitGroup
}

// Register starts the goroutine that grants the compactions that TrySchedule has refused.
func (s *scheduler) Register(_ int, db pebble.DBForCompaction) {
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	s.db, s.wake = db, make(chan struct{}, 1)
	s.granter.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-s.wake:
			case <-time.After(Interval):
			}
			for ctx.Err() == nil && s.grant() {
			}
		}
	})
}

func (s *scheduler) grant() bool {
	if waiting, _ := s.db.GetWaitingCompaction(); !waiting || !s.admit() {
		return false
	}
	if !s.db.Schedule(s) {
		s.running.Add(-1)
		return false
	}
	return true
}

func (s *scheduler) admit() bool {
	if s.running.Add(1) > int64(s.db.GetAllowedWithoutPermission()) || s.faults.pausing() {
		s.running.Add(-1)
		return false
	}
	return true
}

func (s *scheduler) Unregister() {
	s.stop()
	s.granter.Wait()
}

func (s *scheduler) TrySchedule() (bool, pebble.CompactionGrantHandle) { return s.admit(), s }

func (s *scheduler) UpdateGetAllowedWithoutPermission() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// Done ends a compaction. With the three methods below, it makes the scheduler each one's handle.
func (s *scheduler) Done() {
	s.running.Add(-1)
	s.UpdateGetAllowedWithoutPermission()
}

func (*scheduler) Started()                                          {}
func (*scheduler) MeasureCPU(pebble.CompactionGoroutineKind)         {}
func (*scheduler) CumulativeStats(pebble.CompactionGrantHandleStats) {}
