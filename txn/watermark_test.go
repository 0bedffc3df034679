package txn

import (
	"testing"
	"testing/synctest"
)

// slowDisk is a Local whose sync lasts until the channel is closed.
type slowDisk chan struct{}

func (slowDisk) Stage() (bool, error) { return true, nil }
func (slowDisk) Append(bool) error    { return nil }
func (d slowDisk) Sync()              { <-d }
func (slowDisk) End()                 {}

func TestWatermarkNeverPassesACommitThatAwaitsTheDisk(t *testing.T) {
	for _, secondSyncs := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			m := NewManager()
			commit := func(disk slowDisk, sync bool) Stamp {
				x := m.Begin(&Owner{})
				x.Local = disk
				stamp := x.Snapshot().Stamp()
				go func() {
					if err := x.Commit(t.Context(), sync); err != nil {
						t.Error(err)
					}
				}()
				synctest.Wait()
				return stamp
			}
			slow, done := make(slowDisk), make(slowDisk)
			close(done)
			first, second := commit(slow, true), commit(done, secondSyncs)
			// A later sync covers the first commit too. Without one, the second is neither seen nor acknowledged.
			early := m.Begin(&Owner{}).Snapshot()
			if early.Sees(first) != secondSyncs || early.Sees(second) != secondSyncs || second.Live() == secondSyncs {
				t.Errorf("sync %v: sees the first %v, the second %v", secondSyncs, early.Sees(first), early.Sees(second))
			}
			close(slow)
			synctest.Wait()
			if late := m.Begin(&Owner{}).Snapshot(); !late.Sees(first) || !late.Sees(second) || early.Sees(first) != secondSyncs {
				t.Errorf("sync %v: a commit is hidden, or an old snapshot has changed", secondSyncs)
			}
		})
	}
}
