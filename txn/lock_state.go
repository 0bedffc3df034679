package txn

import "maps"

// LockState is a lock that is held or awaited.
type LockState struct {
	HeldLock
	PID     int32
	Granted bool
}

// LockStates lists all locks at one moment, in no particular order.
func (m *Manager) LockStates() (states []LockState) {
	m.locks.mu.Lock()
	defer m.locks.mu.Unlock()
	for tag, l := range m.locks.locks {
		for _, h := range l.holders {
			for mode, count := range h.counts {
				if count > 0 {
					states = append(states, LockState{HeldLock{tag, Mode(mode)}, h.owner.PID, true})
				}
			}
		}
		for _, w := range l.queue {
			states = append(states, LockState{HeldLock{tag, w.mode}, w.owner.PID, false})
		}
	}
	return states
}

// AwaitedIDs has, by PID, the transaction that each owner is waiting for to give up a row.
func (m *Manager) AwaitedIDs() map[int32]ID {
	m.ids.mu.Lock()
	running := maps.Clone(m.ids.running)
	m.ids.mu.Unlock()
	m.locks.mu.Lock()
	defer m.locks.mu.Unlock()
	awaited := map[int32]ID{}
	for id, t := range running {
		for _, w := range t.waiters {
			awaited[w.owner.PID] = id
		}
	}
	return awaited
}
