package home

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tributarydb/tributary/sql/pgerr"
)

const (
	// term is how long a write keeps the lease.
	term          = 3 * time.Second
	renewInterval = term / 6
	retryInterval = 100 * time.Millisecond
	// attemptTimeout bounds a request, with a second more for each megabyte.
	attemptTimeout = 5 * time.Second
	// patience is how long a statement waits for a lease that has lapsed, and a shutdown for the home.
	patience = 10 * time.Second
)

// Lease is a coordinator's hold on its home, and the log of its writes there.
type Lease struct {
	config *pgx.ConnConfig
	epoch  int64
	// expires is the time since began at which the term ends.
	began   time.Time
	expires atomic.Int64
	// giveUp is the time since began after which a home that cannot be reached ends the process, or 0.
	giveUp atomic.Int64
	wake   chan struct{}
	ended  chan struct{}

	mu sync.Mutex
	// pending has the records of the write with the number next. A nil value deletes one.
	pending map[string][]byte
	next    int64
	// durable is the number of the last write that was acknowledged, and advanced is closed when that changes.
	durable   int64
	advanced  chan struct{}
	releasing bool
}

func newLease(c *conn, epoch, sequence int64, taken time.Time) *Lease {
	l := &Lease{
		config: c.config, epoch: epoch, began: taken, wake: make(chan struct{}, 1), ended: make(chan struct{}),
		pending: map[string][]byte{}, next: sequence + 1, durable: sequence, advanced: make(chan struct{}),
	}
	l.expires.Store(int64(term))
	go l.run(c)
	return l
}

// Append adds records to the next write, and returns its number for Wait. A nil value deletes a record.
// Unless it is waited for, that write goes with the next renewal.
func (l *Lease) Append(records map[string][]byte) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.Copy(l.pending, records)
	return l.next
}

// Wait returns once a write and all earlier ones are durable. That may take until the home is back.
func (l *Lease) Wait(write int64) {
	for {
		l.mu.Lock()
		durable, advanced, unsent := l.durable >= write, l.advanced, l.next == write
		l.mu.Unlock()
		if durable {
			return
		} else if unsent {
			l.hurry()
		}
		<-advanced
	}
}

func (l *Lease) hurry() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

// Valid reports whether no other coordinator can have taken over.
func (l *Lease) Valid() bool { return int64(time.Since(l.began)) < l.expires.Load() }

// Await returns nil once the lease is valid.
func (l *Lease) Await(ctx context.Context) error {
	if l.Valid() {
		return nil
	}
	for timeout := time.After(patience); ; {
		l.mu.Lock()
		advanced := l.advanced
		l.mu.Unlock()
		if l.Valid() {
			return nil
		}
		select {
		case <-advanced:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-timeout:
			return pgerr.New(pgerr.CannotConnectNow, "the coordinator cannot reach its home").
				WithDetail("Another coordinator may have taken over, so this one serves nothing until the home answers.")
		}
	}
}

// Closing says that the server is shutting down, and so must not wait long for a home that is away.
func (l *Lease) Closing() { l.giveUp.CompareAndSwap(0, int64(time.Since(l.began)+patience)) }

// Release makes the last write, after which a standby takes over at once. It may be called again.
func (l *Lease) Release() {
	l.Closing()
	l.mu.Lock()
	l.releasing = true
	l.mu.Unlock()
	l.hurry()
	<-l.ended
}

// write is one transaction on the home.
type write struct {
	number       int64
	keys, values [][]byte
	bytes        int
	last         bool
}

func (l *Lease) run(c *conn) {
	defer close(l.ended)
	defer c.close()
	renew := time.NewTimer(renewInterval)
	defer renew.Stop()
	for w := (write{}); !w.last; renew.Reset(renewInterval) {
		select {
		case <-l.wake:
		case <-renew.C:
		}
		w = l.cut()
		sent := time.Since(l.began)
		if err := l.deliver(c, w); err != nil {
			slog.Error("stopping, so that this coordinator can do no harm", "error", err)
			os.Exit(1)
		}
		// A repeat of a write that had landed shows a standby nothing new, so the term runs from the first attempt.
		if l.expires.Store(int64(sent + term)); time.Since(l.began) > sent+renewInterval {
			l.hurry()
		}
		l.mu.Lock()
		close(l.advanced)
		l.durable, l.advanced = w.number, make(chan struct{})
		l.mu.Unlock()
	}
}

// cut takes what is pending.
func (l *Lease) cut() write {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-l.wake: // whoever asked has appended by now
	default:
	}
	w := write{number: l.next, last: l.releasing}
	for key, value := range l.pending {
		w.keys, w.values, w.bytes = append(w.keys, []byte(key)), append(w.values, value), w.bytes+len(key)+len(value)
	}
	l.pending, l.next = map[string][]byte{}, l.next+1
	return w
}

const apply = `WITH lease AS (
		UPDATE tributary_home.lease SET sequence = $2, held = $3 WHERE epoch = $1 AND sequence IN ($2 - 1, $2) RETURNING 1
	), given AS (
		SELECT * FROM unnest($4::bytea[], $5::bytea[]) g (key, value) WHERE EXISTS (TABLE lease)
	), deleted AS (
		DELETE FROM tributary_home.record WHERE key = ANY (ARRAY(SELECT key FROM given WHERE value IS NULL))
	), put AS (
		INSERT INTO tributary_home.record SELECT * FROM given WHERE value IS NOT NULL ON CONFLICT (key) DO UPDATE SET value = excluded.value
	) SELECT EXISTS (TABLE lease)`

// deliver repeats a write until it is acknowledged. After an error it never will be.
func (l *Lease) deliver(c *conn, w write) error {
	for failing := false; ; failing = true {
		applied, found, err := l.attempt(c, w)
		switch limit := l.giveUp.Load(); {
		case err == nil && (applied || w.last && found.sequence >= w.number): // a standby may follow a release that was not acknowledged
			if failing {
				slog.Info("the home answers again")
			}
			return nil
		case err == nil && found.epoch > l.epoch:
			return fmt.Errorf("another coordinator has taken over, with epoch %d", found.epoch)
		case err == nil:
			return errors.New("the home has lost writes that it had acknowledged, as after a failover to an asynchronous standby")
		case limit != 0 && int64(time.Since(l.began)) > limit:
			return err
		case !failing:
			slog.Warn("cannot write to the home; will retry", "error", err)
		}
		time.Sleep(retryInterval)
	}
}

// attempt also returns the lease as it stands, if that has kept the write from being applied.
func (l *Lease) attempt(c *conn, w write) (applied bool, found leaseRow, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), attemptTimeout+time.Duration(w.bytes>>20)*time.Second)
	defer cancel()
	err = c.use(ctx, func(pg *pgx.Conn) (err error) {
		if err = pg.QueryRow(ctx, apply, l.epoch, w.number, !w.last, w.keys, w.values).Scan(&applied); err == nil && !applied {
			found, err = readLease(ctx, pg)
		}
		return err
	})
	return applied, found, err
}
