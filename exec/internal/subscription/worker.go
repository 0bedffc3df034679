package subscription

import (
	"context"
	"time"

	"github.com/tributarydb/tributary/exec/internal/subscription/publisher"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

const (
	// batchTime is how long the publisher's transactions are gathered into one of ours.
	batchTime = 50 * time.Millisecond
	// idleTime is how often a position is stored that has moved only past others' changes.
	idleTime = time.Second
)

// worker follows the publisher for as long as one connection lasts.
type worker struct {
	*catalog.Subscription
	host    Host
	report  func(func(*Status))
	ctx     context.Context
	session Session
	stream  fdw.Stream

	// origin is what has been stored, and next what the open transaction will store.
	origin, next catalog.Origin
	// copied has the tables that it has copied, as of the position copiedAt. It commits nothing before it has come that far.
	copied   map[types.OID]bool
	copiedAt fdw.LSN
	// singlyUntil is the last transaction that is not to share one of ours.
	singlyUntil fdw.LSN

	// current is the commit of the publisher's latest transaction, and batched counts those in ours.
	current                          fdw.LSN
	batched                          int
	open, inside, copying, committed bool
	heard                            fdw.Event
	changes                          applier
}

// run returns only with an error.
func (w *worker) run(ctx context.Context) (err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w.ctx, w.next = ctx, w.origin
	feed, err := w.dial()
	if err != nil {
		return err
	}
	defer feed.Close()
	if w.session, err = w.host.Connect(ctx, w.Subscription, stop); err != nil {
		return err
	}
	defer w.session.Close()
	w.changes = applier{worker: w, targets: map[*fdw.PublishedTable]*target{}}
	w.report(func(s *Status) { s.PID = w.session.PID() })
	if err := w.checkSlot(feed); err != nil {
		return err
	} else if err := w.copyNewTables(); err != nil {
		return err
	}
	w.stream, err = feed.Follow(ctx, fdw.Feed{Slot: w.Slot, Publications: w.Publications, From: fdw.LSN(w.next.Position), OwnChangesOnly: w.OwnChangesOnly})
	for err == nil {
		err = w.applyBatch()
	}
	return err
}

func (w *worker) dial() (fdw.Link, error) {
	return publisher.Dial(w.ctx, w.host.Wrapper, w.host.Catalog(), w.Subscription)
}

// checkSlot refuses one that has let go of changes which were never stored here. The publisher would pass over those in silence.
func (w *worker) checkSlot(feed fdw.Link) error {
	const hint = "Drop the subscription, empty its tables, and create it again."
	rows, err := feed.Query(w.ctx, "SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE slot_name = "+quote.QuoteLiteral(w.Slot))
	if err != nil {
		return err
	} else if len(rows) == 0 {
		return pgerr.New(pgerr.UndefinedObject, `replication slot "%s" does not exist on the publisher`, w.Slot).WithHint(hint)
	}
	if confirmed, _ := publisher.ParseLSN(rows[0][0]); w.origin.Position != 0 && uint64(confirmed) > w.origin.Position {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `replication slot "%s" no longer has the changes that come next`, w.Slot).
			WithDetail("It is at %s, and this subscription at %s, as after a restore from a backup.", confirmed, fdw.LSN(w.origin.Position)).WithHint(hint)
	}
	return nil
}

// begin opens our transaction, unless it is open.
func (w *worker) begin() (err error) {
	if !w.open {
		w.open = true
		_, err = w.session.Exec(0, "BEGIN")
	}
	return err
}

// applyBatch reads until it is time to commit, and does.
func (w *worker) applyBatch() error {
	deadline := time.Now().Add(idleTime)
	for {
		event, err := w.stream.Next(deadline)
		if err == nil {
			err = w.handle(&event)
		}
		if err != nil {
			return err
		} else if event.Kind == fdw.Begin && w.batched == 1 {
			deadline = time.Now().Add(batchTime)
		} else if event.Kind != fdw.Idle && event.Kind != fdw.Commit && event.Kind != fdw.Progress {
			continue
		}
		due := !time.Now().Before(deadline) || event.Kind == fdw.Commit && w.current <= w.singlyUntil
		if due && !w.inside && w.next.Position >= uint64(w.copiedAt) {
			return w.commit(event.Kind == fdw.Commit)
		} else if event.Kind == fdw.Idle {
			deadline = time.Now().Add(batchTime)
		}
	}
}

func (w *worker) handle(event *fdw.Event) error {
	switch event.Kind {
	case fdw.Idle:
	case fdw.Begin:
		if w.current, w.inside, w.batched = event.Position, true, w.batched+1; w.batched == 1 {
			w.report(func(s *Status) { s.Behind = event.Committed })
		}
	case fdw.Commit, fdw.Progress:
		w.inside, w.heard, w.next.Position = false, *event, max(w.next.Position, uint64(event.Position))
	default:
		if uint64(w.current) != w.Skip {
			return w.changes.add(event)
		}
	}
	return nil
}

// commit stores the changes with their position, and then confirms that. more says that others may be waiting.
func (w *worker) commit(more bool) error {
	stored := w.open || w.batched > 0 || w.next.Position != w.origin.Position
	if stored {
		if err := w.store(); err != nil {
			return err
		} else if err := w.stream.Confirm(fdw.LSN(w.origin.Position)); err != nil {
			return err
		}
	}
	w.report(func(s *Status) {
		if s.Failure, s.Following = nil, true; !more {
			s.Behind = time.Time{}
		}
		if w.heard.Position > s.Received {
			s.Received, s.Sent, s.Heard = w.heard.Position, w.heard.Sent, time.Now()
		}
	})
	return nil
}

func (w *worker) store() error {
	if err := w.begin(); err != nil {
		return err
	} else if err := w.changes.flush(); err != nil {
		return err
	}
	w.session.Record(&w.next)
	if _, err := w.session.Exec(0, "COMMIT"); err != nil {
		return err
	}
	w.origin, w.open, w.batched, w.committed, w.copying = w.next, false, 0, true, false
	w.report(func(s *Status) { s.Origin, s.Stored = w.origin, time.Now() })
	return nil
}
