package operator

import (
	"sync/atomic"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/vector"
)

// Account adds up the memory that a session's statement, cursors and pending events hold. Its workers share it.
type Account struct {
	// Limit is max_statement_memory.
	Limit atomic.Int64
	// Admit fails if the server has no room for a large allocation.
	Admit func(bytes int64) error
	// Crowded reports whether the server would be left with little room after an allocation.
	Crowded func(bytes int64) bool
	held    atomic.Int64
}

// Held is the sum of the holdings.
func (a *Account) Held() int64 { return a.held.Load() }

// Holding returns a new and empty one.
func (a *Account) Holding() Holding { return Holding{Account: a} }

// Reserve comes before an allocation that no holding will count.
func (a *Account) Reserve(bytes int64) error {
	if bytes < int64(vector.Large) {
		return nil
	} else if err := a.Check(bytes); err != nil {
		return err
	}
	return a.Admit(bytes)
}

// Check fails if so many more bytes would pass the limit.
func (a *Account) Check(more int64) error {
	if limit := a.Limit.Load(); a.held.Load()+more > limit {
		return pgerr.New(pgerr.OutOfMemory, "out of memory").
			WithDetail("The statement and the session's cursors need more than max_statement_memory (%dkB).", limit>>10)
	}
	return nil
}

// Holding is one holder's part of an Account. One goroutine uses it at a time.
type Holding struct {
	Account       *Account
	Size, charged int64
	// admitted is the size up to which the server has said that there is room to grow.
	admitted int64
	// ceiling, unless 0, is the size past which it should spill because the server is crowded.
	ceiling int64
}

// chargeUnit keeps small holders, and most changes to large ones, from touching the account.
var chargeUnit = threshold.Of[int64](64<<10, 64)

// Set says how much is held, or is about to be. The charge stands even if it fails.
func (h *Holding) Set(size int64) error {
	h.Size = size
	if size&^(chargeUnit-1) == h.charged {
		return nil
	}
	return h.charge()
}

// Add is Set for a change in size.
func (h *Holding) Add(bytes int64) error { return h.Set(max(h.Size+bytes, 0)) }

// Outgrows reports whether a holder of some size should spill. Once half of the account is taken, all but the
// smallest should, whatever their room: a statement may have dozens of them, in its workers or its partitions.
func (h *Holding) Outgrows(size, room int64) bool {
	if size > room || h.ceiling > 0 && size > h.ceiling {
		return true
	}
	limit := h.Account.Limit.Load()
	return size > max(limit/512, chargeUnit) && h.Account.Held() > limit/2
}

// Release gives it all back.
func (h *Holding) Release() {
	h.admitted, h.ceiling = 0, 0
	_ = h.Set(0) // only growth fails
}

func (h *Holding) charge() error {
	change := h.Size&^(chargeUnit-1) - h.charged
	h.charged += change
	h.Account.held.Add(change)
	if change < 0 {
		return nil
	} else if err := h.Account.Check(0); err != nil || h.Size < max(int64(vector.Large), h.admitted) {
		return err
	}
	// A slice grows by being copied, so there must be room for as much again.
	h.admitted = h.Size + h.Size/8
	// One that can spill must do so a step before it would be refused. work_mem does not see to that, as it knows of no other user of memory.
	// The session's other holders, such as those of its workers, may be about to grow into the same room.
	if h.ceiling == 0 && h.Account.Crowded(h.Size+max(h.Size, h.Account.Held())) {
		h.ceiling = h.Size - h.Size/8
		return h.Account.Reserve(change) // it needs no room to grow, unless it turns out that it cannot spill
	}
	return h.Account.Admit(h.Size)
}
