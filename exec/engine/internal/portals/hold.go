package portals

import (
	"context"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
)

// Hold stores the remaining rows of the cursors that outlive the transaction.
func (set *Set) Hold() error {
	if len(set.byName) == 0 {
		return nil
	}
	for _, p := range set.byName {
		if !p.Hold || p.held {
			continue
		}
		if err := p.readAhead(set.session.Context()); err != nil {
			return err
		}
		p.held = true
	}
	return nil
}

// AnyToHold reports whether the transaction has declared a cursor WITH HOLD.
func (set *Set) AnyToHold() bool {
	for _, p := range set.byName {
		if p.Hold && !p.held {
			return true
		}
	}
	return false
}

// HoldPinned stores the remaining rows of the loops of a routine that is ending the transaction.
func (set *Set) HoldPinned() error {
	for _, p := range set.byName {
		if p.pinned && !p.held {
			if err := p.readAhead(set.session.Context()); err != nil {
				return err
			}
			p.held = true
		}
	}
	return nil
}

// ReadCursorsAhead finishes the open portals that read through connections which are about to be written through.
// A server would show them that write.
func (set *Set) ReadCursorsAhead() error {
	for _, p := range set.byName {
		if p.Tree == nil || p.Failed || p.Plan.Modifies || !p.Run.Remote.SharesConnections {
			continue
		}
		keeps := p.Retention
		p.Failed = true
		read := p.readAhead
		if p.Writes.LocksOnFetch() {
			read = p.readAheadOfLocks
		}
		if err := read(set.session.Context()); err != nil {
			return err
		}
		p.Failed, p.Retention = false, keeps
	}
	return nil
}

// readAhead stores all the remaining rows.
func (p *Portal) readAhead(ctx context.Context) (err error) {
	if p.pulling {
		return nil
	}
	if b := p.current; b != nil {
		p.current, p.read = nil, p.first
		err = p.Store(b)
	}
	p.Context, p.Retention = ctx, KeepAll
	for more := true; more && err == nil; {
		more, err = p.pull()
	}
	return err
}

// readAheadOfLocks has a locking cursor's plan store the rows that it is yet to lock.
func (p *Portal) readAheadOfLocks(ctx context.Context) error {
	if p.pulling {
		return nil
	}
	p.Context = ctx
	err := p.whilePulling(p.Writes.ReadAhead)
	if p.Watch != nil && p.Watch.Met() {
		return plancache.ErrMetCommit
	}
	return err
}
