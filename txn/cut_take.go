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
	// deferredPause is how long a statement may hold them back for the snapshots that it cannot take at its start.
	deferredPause = time.Second
)

// Snapshots is the work of taking a statement's snapshots, which may have to be done again.
type Snapshots interface {
	// Take takes them, and tells the cut of those on servers. It reports whether more will be taken while the statement runs.
	Take(*Cut) (deferred bool)
	// Drop undoes Take.
	Drop()
}

// TakeCut takes a statement's snapshots of some places at a moment when no commit is visible in only part of them.
// repeated has the servers that it may take more than one of. The cut must be released when the statement ends.
// It adds them to c, unless that is nil.
// It tries without holding anything back, and pauses commits only if one interferes.
func (t *Txn) TakeCut(ctx context.Context, c *Cut, places, repeated []Place, work Snapshots) (*Cut, error) {
	fresh := c == nil
	if !fresh && c.held != nil {
		c.held, c.stillHeld = nil, append(c.stillHeld, c.held)
	} else if fresh {
		c = &Cut{manager: t.manager}
		if t.Isolation != ReadCommitted {
			t.cut, places = c, append(slices.Clip(places), Here)
		}
	}
	r := &cutRequest{txn: t, cut: c, fresh: fresh, kept: len(c.places), added: places, repeated: repeated, all: slices.Clone(places)}
	for _, p := range c.places {
		r.all = append(r.all, p.Place)
	}
	err := r.run(ctx, work)
	if err == nil {
		return c, nil
	}
	c.resume()
	c.restart(r.kept, nil)
	if fresh {
		t.cut = nil
	}
	return nil, err
}

// cutRequest is one call of TakeCut.
type cutRequest struct {
	txn *Txn
	cut *Cut
	// fresh is set if the cut is new. Otherwise kept counts the places that earlier statements gave it.
	fresh bool
	kept  int
	// added and repeated are the statement's places. all has the kept ones too.
	added, repeated, all []Place
}

// acrossPlaces reports whether a commit that wrote to two different places could tear the cut: the cut has both,
// and this request takes the snapshot of at least one. Two that were both taken earlier have been checked already.
func (r *cutRequest) acrossPlaces(a, b Place) bool {
	return a != b && slices.Contains(r.all, a) && slices.Contains(r.all, b) &&
		(slices.Contains(r.added, a) || slices.Contains(r.added, b))
}

// acrossSnapshots is like acrossPlaces, but also counts a commit on a single server that gets several snapshots,
// as when two partitions on it are read through two connections.
func (r *cutRequest) acrossSnapshots(a, b Place) bool {
	return r.acrossPlaces(a, b) || a == b && slices.Contains(r.repeated, a)
}

// run takes the snapshots until they are consistent, with ever longer pauses.
func (r *cutRequest) run(ctx context.Context, work Snapshots) error {
	c := r.cut
	for limit, pausing := firstPause, c.manager.gate.anyCanTear(r.acrossPlaces); ; pausing = true {
		if pausing {
			if err := c.hold(ctx, r.acrossSnapshots, limit); err != nil {
				return err
			}
			limit *= 2
		}
		consistent, err := r.take(ctx, work, pausing, min(limit, lastPause))
		if consistent {
			return nil
		}
		lasted := c.resume()
		work.Drop()
		if r.fresh {
			r.txn.releaseReadTS()
		}
		switch {
		case err != nil:
			return err
		case lasted && !r.fresh: // what a whole pause did not prevent had happened before the statement
			return errTorn
		case limit > lastPause:
			return errTorn
		}
	}
}

// take is one attempt. If it succeeds, commits are left paused only for snapshots that are still to be taken.
func (r *cutRequest) take(ctx context.Context, work Snapshots, paused bool, limit time.Duration) (consistent bool, err error) {
	c := r.cut
	c.restart(r.kept, r.added)
	c.order = c.manager.keepOrder(r.added, limit)
	deferred := work.Take(c)
	c.order.resume()
	if deferred && paused {
		c.held.extend(deferredPause)
	} else if deferred && !c.isTorn() {
		err = c.hold(ctx, r.acrossSnapshots, deferredPause)
		c.checkForTears(r.acrossSnapshots)
	}
	if err != nil || c.isTorn() {
		return false, err
	}
	if !deferred {
		c.resume()
	}
	return true, nil
}
