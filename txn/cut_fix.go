package txn

import (
	"context"
	"slices"
	"time"
)

const (
	// firstPause is how long a reader may hold commits back. Each pause that runs out is followed by one twice as long.
	firstPause = 250 * time.Millisecond
	lastPause  = 2 * time.Second
	// loosePause is how long a statement may hold them back for the snapshots that it cannot take at its start.
	loosePause = time.Second
)

// Snapshots is the work of taking a statement's snapshots, which may have to be done again.
type Snapshots interface {
	// Take takes them, and tells the cut of those on servers. It reports whether more will be taken while the statement runs.
	Take(*Cut) (loose bool)
	// Drop undoes Take.
	Drop()
}

// Fix takes a statement's snapshots of some places at a moment when no commit is visible in only part of them.
// several has the servers that it may take more than one of. The cut must be released when the statement ends.
// It adds them to c, unless that is nil.
// It tries without holding anything back, and pauses commits only if one interferes.
func (t *Txn) Fix(ctx context.Context, c *Cut, places, several []Place, work Snapshots) (*Cut, error) {
	fresh := c == nil
	if !fresh && c.held != nil {
		c.held, c.stillHeld = nil, append(c.stillHeld, c.held)
	} else if fresh {
		c = &Cut{manager: t.manager}
		if t.Isolation != ReadCommitted {
			t.cut, places = c, append(slices.Clip(places), Here)
		}
	}
	f := &fixing{txn: t, cut: c, fresh: fresh, kept: len(c.places), added: places, several: several, all: slices.Clone(places)}
	for _, p := range c.places {
		f.all = append(f.all, p.Place)
	}
	err := f.run(ctx, work)
	if err == nil {
		return c, nil
	}
	c.resume()
	c.restart(f.kept, nil)
	if fresh {
		t.cut = nil
	}
	return nil, err
}

// fixing is one call of Fix.
type fixing struct {
	txn *Txn
	cut *Cut
	// fresh is set if the cut is new. Otherwise kept counts the places that earlier statements gave it.
	fresh bool
	kept  int
	// added and several are the statement's places. all has the kept ones too.
	added, several, all []Place
}

// apart reports whether a commit in two places could tear the cut.
func (f *fixing) apart(a, b Place) bool {
	return a != b && slices.Contains(f.all, a) && slices.Contains(f.all, b) &&
		(slices.Contains(f.added, a) || slices.Contains(f.added, b))
}

// pairs is apart, and also holds of a server with itself if it gets several snapshots.
func (f *fixing) pairs(a, b Place) bool {
	return f.apart(a, b) || a == b && slices.Contains(f.several, a)
}

// run takes the snapshots until they are whole, with ever longer pauses.
func (f *fixing) run(ctx context.Context, work Snapshots) error {
	c := f.cut
	for limit, pausing := firstPause, c.manager.gate.splitting(f.apart); ; pausing = true {
		if pausing {
			if err := c.hold(ctx, f.pairs, limit); err != nil {
				return err
			}
			limit *= 2
		}
		whole, err := f.take(ctx, work, pausing, min(limit, lastPause))
		if whole {
			return nil
		}
		lasted := c.resume()
		work.Drop()
		if f.fresh {
			f.txn.releaseReadTS()
		}
		switch {
		case err != nil:
			return err
		case lasted && !f.fresh: // what a whole pause did not prevent had happened before the statement
			return errTorn
		case limit > lastPause:
			return errTorn
		}
	}
}

// take is one attempt. If it succeeds, commits are left paused only for snapshots that are still to be taken.
func (f *fixing) take(ctx context.Context, work Snapshots, paused bool, limit time.Duration) (whole bool, err error) {
	c := f.cut
	c.restart(f.kept, f.added)
	c.order = c.manager.keepOrder(f.added, limit)
	loose := work.Take(c)
	c.order.resume()
	if loose && paused {
		c.held.extend(loosePause)
	} else if loose && !c.isTorn() {
		err = c.hold(ctx, f.pairs, loosePause)
		c.noteCrossings(f.pairs)
	}
	if err != nil || c.isTorn() {
		return false, err
	}
	if !loose {
		c.resume()
	}
	return true, nil
}
