// Package crashtest is a workload for tests that crash a server, and the checks that follow its recovery.
//   - Each worker owns its rows, so after a crash they are in one of two states: with or without the transaction under way.
//   - A statement counts as acknowledged only if it returned no error.
//
// It is not offered as API.
package crashtest

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Conn runs SQL, with input for any COPY in it, and returns the last result's rows with | between columns.
// The text of an error includes its SQLSTATE.
type Conn func(sql, input string) ([]string, error)

// ErrCrashed is what a Conn returns once the server can no longer be trusted to have heard it.
var ErrCrashed = errors.New("the server has crashed")

// Workload remembers what the server has acknowledged.
type Workload struct {
	// Commits counts the acknowledged transactions.
	Commits atomic.Int64

	workers []*worker
	drawn   sync.Map // the sequence's values so far
}

// state is one worker's data. Every value in it is the number of the transaction that wrote it.
type state struct {
	items map[int]int
	side  int
}

type worker struct {
	*rand.Rand
	id, step int
	// next is what acked becomes if the transaction under way commits.
	acked, next state
	// prepared is set from PREPARE's answer until the outcome is sent.
	prepared bool
}

const workers, sideRows = 3, 10

// New creates the tables.
func New(c Conn, seed uint64) (*Workload, error) {
	l := &Workload{}
	sql := `CREATE SEQUENCE numbers; CREATE TABLE item (worker int, k int, step int, note text, PRIMARY KEY (worker, k));
		CREATE INDEX ON item (step);`
	for id := range workers {
		initial := state{items: map[int]int{0: 0}}
		w := &worker{Rand: rand.New(rand.NewPCG(seed, uint64(id))), id: id, acked: initial, next: initial}
		sql += fmt.Sprintf("INSERT INTO item VALUES (%d, 0, 0, ''); CREATE TABLE side%[1]d (step int); %s;", id, w.fillSide())
		l.workers = append(l.workers, w)
	}
	_, err := c(sql, "")
	return l, err
}

// Run works, beside a looping VACUUM, until the server crashes. It returns any other error.
func (l *Workload) Run(connect func() Conn) error {
	errs := make([]error, workers+1)
	var conns []Conn
	for range errs {
		conns = append(conns, connect())
	}
	var running sync.WaitGroup
	var failed atomic.Bool
	for i, c := range conns {
		running.Go(func() {
			var err error
			for err == nil && !failed.Load() {
				if i == workers {
					_, err = c("VACUUM item", "")
				} else if err = l.transact(c, l.workers[i]); err == nil {
					l.Commits.Add(1)
				}
			}
			failed.Store(true)
			if !errors.Is(err, ErrCrashed) {
				errs[i] = err
			}
		})
	}
	running.Wait()
	return errors.Join(errs...)
}

func (l *Workload) draw(c Conn) error {
	values, err := c("SELECT nextval('numbers') FROM generate_series(1, 7)", "")
	for i := 0; i < len(values) && err == nil; i++ {
		if _, repeated := l.drawn.LoadOrStore(values[i], true); repeated {
			err = fmt.Errorf("the sequence repeated %s", values[i])
		}
	}
	return err
}

func (l *Workload) transact(c Conn, w *worker) error {
	w.step++
	w.next = state{maps.Clone(w.acked.items), w.acked.side}
	w.next.items[0] = w.step
	if _, err := c(fmt.Sprintf("BEGIN; UPDATE item SET step = %d WHERE worker = %d AND k = 0", w.step, w.id), ""); err != nil {
		return err
	}
	for range 1 + w.IntN(3) {
		if _, err := c(w.change()); err != nil {
			return err
		}
	}
	outcome := []string{"COMMIT", "COMMIT", "COMMIT", "ROLLBACK"}[w.IntN(4)]
	end := outcome
	if w.IntN(3) == 0 {
		if _, err := c(fmt.Sprintf("PREPARE TRANSACTION 'w%d'", w.id), ""); err != nil {
			return err
		}
		w.prepared, end = true, fmt.Sprintf("%s PREPARED 'w%d'", outcome, w.id)
	}
	if err := l.draw(c); err != nil {
		return err
	}
	w.prepared = false
	if _, err := c(end, ""); err != nil {
		return err
	}
	if outcome == "COMMIT" {
		w.acked = w.next
	}
	w.next = w.acked
	return nil
}

func (w *worker) fillSide() string {
	return fmt.Sprintf("INSERT INTO side%d SELECT %d FROM generate_series(1, %d)", w.id, w.step, sideRows)
}

// change makes a statement, and applies it to w.next.
func (w *worker) change() (sql, input string) {
	low := 1 + w.IntN(100)
	high := low + w.IntN(1+w.IntN(40))
	where := fmt.Sprintf(" WHERE worker = %d AND k BETWEEN %d AND %d", w.id, low, high)
	switch n := w.IntN(10); {
	case n < 4:
		for k := low; k <= high; k++ {
			if _, exists := w.next.items[k]; !exists {
				w.next.items[k] = w.step
				input += fmt.Sprintf("%d\t%d\t%d\t%s\n", w.id, k, w.step, strings.Repeat("n", w.step%50))
			}
		}
		return "COPY item FROM STDIN", input
	case n < 7:
		for k := range w.next.items {
			if k >= low && k <= high {
				w.next.items[k] = w.step
			}
		}
		return fmt.Sprintf("UPDATE item SET step = %d, note = repeat('n', %d)%s", w.step, w.step%50, where), ""
	case n < 9:
		maps.DeleteFunc(w.next.items, func(k, _ int) bool { return k >= low && k <= high })
		return "DELETE FROM item" + where, ""
	}
	w.next.side = w.step
	empty := []string{"TRUNCATE side%d;", "DROP TABLE side%d; CREATE TABLE side%[1]d (step int); CREATE INDEX ON side%[1]d (step);"}
	return fmt.Sprintf(empty[w.IntN(2)], w.id) + w.fillSide(), ""
}

// Check compares a recovered server with what it had acknowledged, and finishes the transactions that are prepared.
func (l *Workload) Check(c Conn) error {
	prepared, err := c("SELECT gid FROM pg_prepared_xacts", "")
	if err != nil {
		return err
	}
	for _, w := range l.workers {
		if slices.Contains(prepared, fmt.Sprint("w", w.id)) {
			err = w.finishPrepared(c)
		} else if w.prepared {
			err = errors.New("its prepared transaction is lost")
		}
		if err == nil {
			err = w.check(c)
		}
		if err != nil {
			return fmt.Errorf("worker %d in transaction %d: %w", w.id, w.step, err)
		}
	}
	return l.draw(c)
}

func (w *worker) finishPrepared(c Conn) error {
	if w.next.items[0] == w.acked.items[0] {
		return errors.New("a transaction that had ended is prepared again")
	}
	if err := w.compareItems(c, w.acked); err != nil {
		return err
	}
	for _, sql := range []string{
		fmt.Sprintf("SELECT FROM item WHERE worker = %d AND k = 0 FOR UPDATE NOWAIT", w.id),
		"SELECT 1; LOCK item IN SHARE MODE NOWAIT",
	} {
		if _, err := c(sql, ""); err == nil || !strings.Contains(err.Error(), "55P03") {
			return fmt.Errorf("%s: a prepared transaction holds the lock, and yet: %w", sql, err)
		}
	}
	outcome := "ROLLBACK"
	if w.IntN(2) == 0 {
		outcome, w.acked = "COMMIT", w.next
	}
	w.next, w.prepared = w.acked, false
	_, err := c(fmt.Sprintf("%s PREPARED 'w%d'", outcome, w.id), "")
	return err
}

func (w *worker) check(c Conn) error {
	if w.compareItems(c, w.next) == nil {
		w.acked = w.next
	}
	w.next = w.acked
	return errors.Join(w.compareItems(c, w.acked),
		compare(c, fmt.Sprintf("SELECT step, count(*) FROM side%d GROUP BY step", w.id), fmt.Sprint(w.acked.side, "|", sideRows)))
}

func (w *worker) compareItems(c Conn, s state) (err error) {
	var want []string
	for _, k := range slices.Sorted(maps.Keys(s.items)) {
		length := s.items[k] % 50 * min(k, 1)
		want = append(want, fmt.Sprint(k, "|", s.items[k], "|", length))
	}
	for _, path := range []struct{ off, where string }{{"indexscan", "worker"}, {"seqscan", "worker"}, {"seqscan", "step >= 0 AND worker + 0"}} {
		sql := fmt.Sprintf("SET LOCAL enable_%s = off; SELECT k, step, length(note) FROM item WHERE %s = %d ORDER BY k + 0",
			path.off, path.where, w.id)
		err = errors.Join(err, compare(c, sql, want...))
	}
	return err
}

func compare(c Conn, sql string, want ...string) error {
	got, err := c(sql, "")
	if err == nil && !slices.Equal(got, want) {
		err = fmt.Errorf("%s:\n got %q\nwant %q", sql, got, want)
	}
	return err
}
