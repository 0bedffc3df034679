package txn

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// fault is what happens at one step of one party.
type fault int

const (
	crashBefore     fault = iota // the party that is asked crashes, and has not acted
	crashAfter                   // it acts, and crashes before it can answer
	landLate                     // the asker gives up, and the request arrives once all is quiet
	coordinatorDies              // after the party has acted
	failover                     // it answers, and is then replaced by a standby that has every PREPARE and no outcome
	takeover                     // the coordinator is paused before it asks, a standby takes over, and the old one then goes on
	faultKinds
)

// step is a party's nth request. Party 0 is the local log, and the others are shards.
type step struct{ party, n int }

var errDown = errors.New("no answer")

const stranger = "tributary_other_run_1"

// world is the log and the shards of one history. Transactions are known by their numbers.
type world struct {
	mu     sync.Mutex
	faults map[step]fault
	steps  []int
	late   []func()

	committed []map[int]bool   // by party
	prepared  []map[string]int // by party
	enlisted  map[Participant]bool
	resolved  []map[string]int // by party: all that it has ever ended
	decisions map[string]Decision
	history   map[Span]uint64 // the Last of each, which is 0 in the key
	unsynced  []func()        // writes to the log

	run *run
}

// run is one life of the coordinator. Once it is dead, nothing that it does has any effect. The log is the data directory, or the home.
type run struct {
	*world
	manager     *Manager
	coordinator *Coordinator
	dead        bool
	// deposed is set once a standby has taken over. The run still reaches the shards, as if none had shut it out, but dies at its next synced write.
	deposed bool
	// resolving is held during a visit of the resolver.
	resolving sync.Mutex
	// onListed runs once, between the resolver's next listing and its use of it.
	onListed func()
}

func participant(party int) Participant {
	return Participant{Server: uint32(party), Mapping: uint32(100 + party), User: "u"}
}

func newWorld(shards int, faults map[step]fault) *world {
	w := &world{faults: faults, steps: make([]int, shards+1), enlisted: map[Participant]bool{}, decisions: map[string]Decision{}}
	w.history = map[Span]uint64{}
	for party := range shards + 1 {
		w.committed = append(w.committed, map[int]bool{})
		w.resolved = append(w.resolved, map[string]int{})
		w.prepared = append(w.prepared, map[string]int{stranger + participant(party).suffix(): -1})
	}
	w.restart()
	return w
}

// restart keeps some of the unsynced writes, as a crash may.
func (w *world) restart() {
	w.unsynced = w.unsynced[:len(w.unsynced)/2]
	w.syncLog()
	w.run = &run{world: w, manager: NewManager()}
	w.run.coordinator, _ = w.run.manager.Coordinate(w.run, w.run, Limits{Prepared: 100, Resolvers: 1})
}

// ask has a party act, subject to the faults. The resolver visits every shard before and after.
func (r *run) ask(party int, act func()) error {
	r.resolveAll()
	defer r.resolveAll()
	return r.askAlone(party, act)
}

func (r *run) askAlone(party int, act func()) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.dead {
		return errDown
	}
	r.steps[party]++
	f, faulty := r.faults[step{party, r.steps[party]}]
	if faulty = faulty && (f != takeover || !r.deposed); faulty && f == takeover {
		r.deposed, faulty = true, false
		r.restart()
		successor := r.run
		r.mu.Unlock()
		successor.resolveAll()
		r.mu.Lock()
	}
	switch {
	case r.deposed && party == 0:
		r.dead = true
		return errDown
	case !faulty || f == crashAfter || f == coordinatorDies:
		act()
	case f == failover:
		act()
		r.promote(party)
		return nil
	case f == landLate && party > 0:
		r.late = append(r.late, act)
	}
	if !faulty {
		return nil
	}
	r.dead = party == 0 || f == coordinatorDies
	return errDown
}

func (w *world) promote(party int) {
	for id, number := range w.resolved[party] {
		w.prepared[party][id] = number
		delete(w.committed[party], number)
	}
}

func (r *run) resolveAll() {
	if !r.resolving.TryLock() {
		return
	}
	defer r.resolving.Unlock()
	r.mu.Lock()
	enlisted := slices.SortedFunc(maps.Keys(r.enlisted), func(a, b Participant) int { return int(a.Server) - int(b.Server) })
	r.mu.Unlock()
	for _, p := range enlisted {
		_ = r.coordinator.resolve(context.Background(), p)
	}
}

func (w *world) Load() (Stored, error) {
	stored := Stored{Cluster: "this", Enlisted: slices.Collect(maps.Keys(w.enlisted)), Decisions: maps.Clone(w.decisions)}
	for span, last := range w.history {
		stored.History = append(stored.History, Span{span.Run, span.First, last})
	}
	return stored, nil
}

func (r *run) Enlist(p Participant)    { _ = r.ask(0, func() { r.enlisted[p] = true }) }
func (r *run) Discharge(p Participant) { _ = r.ask(0, func() { delete(r.enlisted, p) }) }
func (r *run) StartRun(a Amendment)    { r.amend(a) }

func (r *run) Forget(id string, a Amendment) {
	if r.isDeposed() { // the write is not waited for, and never lands
		return
	}
	_ = r.askAlone(0, func() {
		r.unsynced = append(r.unsynced, func() {
			delete(r.decisions, id)
			r.amend(a)
		})
	})
}

func (r *run) isDeposed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.deposed
}

func (w *world) amend(a Amendment) {
	for _, span := range a.Put {
		w.history[Span{Run: span.Run, First: span.First}] = span.Last
	}
	for _, span := range a.Remove {
		delete(w.history, Span{Run: span.Run, First: span.First})
	}
}

func (r *run) Decide(t *Txn, id string, d Decision) {
	l := t.Local.(*localShare)
	l.id, l.decision = id, d
}

func (w *world) syncLog() {
	for _, write := range w.unsynced {
		write()
	}
	w.unsynced = nil
}

// database is a shard, as a run reaches it.
type database struct {
	*run
	p Participant
}

func (r *run) Database(p Participant) Database { return database{r, p} }

func (database) Promoted(context.Context) (bool, error) { return true, nil }

func (r database) Prepared(context.Context) ([]string, error) {
	r.mu.Lock()
	ids, hook := slices.Sorted(maps.Keys(r.prepared[r.p.Server])), r.onListed
	r.onListed = nil
	r.mu.Unlock()
	if hook != nil {
		hook()
	}
	return ids, nil
}

func (r *run) Waits(context.Context) []Wait { return nil }

func (r database) Resolve(_ context.Context, branches []Branch, commit bool) (errs []error) {
	for _, branch := range branches {
		errs = append(errs, r.resolveOne(r.p, branch.ID, commit))
	}
	return errs
}

func (r *run) resolveOne(p Participant, id string, commit bool) error {
	return r.ask(int(p.Server), func() {
		if number, ok := r.prepared[p.Server][id]; ok {
			r.committed[p.Server][number], r.resolved[p.Server][id] = commit, number
		}
		delete(r.prepared[p.Server], id)
	})
}

type localShare struct {
	*run
	number   int
	wrote    bool
	id       string
	decision Decision
}

func (l *localShare) Stage() (bool, error) { return l.wrote, nil }
func (l *localShare) Append(bool) error    { return nil }
func (l *localShare) End()                 {}

func (l *localShare) Sync() {
	_ = l.ask(0, func() {
		l.syncLog()
		l.decisions[l.id] = l.decision
		l.committed[0][l.number] = l.wrote
	})
}

type remoteShare struct {
	run           *run
	party, number int
}

func (s remoteShare) Participant() Participant      { return participant(s.party) }
func (s remoteShare) Locked() bool                  { return true }
func (s remoteShare) Wrote() bool                   { return true }
func (s remoteShare) Access() Access                { return Access{} }
func (s remoteShare) System() string                { return "" }
func (s remoteShare) Confirm(context.Context) error { return nil }
func (s remoteShare) Rollback()                     {}

func (s remoteShare) Commit(context.Context) error { panic("one of several writers committed alone") }

func (s remoteShare) Prepare(_ context.Context, id string) error {
	return s.run.ask(s.party, func() { s.run.prepared[s.party][id] = s.number })
}

func (s remoteShare) Resolve(_ context.Context, id string, commit bool) error {
	return s.run.resolveOne(s.Participant(), id, commit)
}

// commit runs a transaction that has written to some parties.
func (r *run) commit(number int, parties ...int) error {
	t := r.manager.Begin(&Owner{})
	t.Protocol = Protocol{NoWait: number%3 == 1, Serial: number%3 == 2}
	t.Local = &localShare{run: r, number: number, wrote: parties[0] == 0}
	for _, party := range parties {
		if party > 0 {
			t.Join(remoteShare{r, party, number})
		}
	}
	return t.Commit(context.Background(), false)
}

// play runs transactions, lets the failures end, and checks that each had one outcome: the one its client was told.
func play(shards int, faults map[step]fault, transactions ...[]int) error {
	w := newWorld(shards, faults)
	told := map[int]bool{}
	var runs []*run // that have been deposed
	for number, parties := range transactions {
		r := w.run
		if err := r.commit(number, parties...); !r.dead {
			told[number] = err == nil
		}
		for _, old := range runs { // their resolvers are still at work
			old.resolveAll()
		}
		if r != w.run {
			runs = append(runs, r)
		}
		if w.run.dead {
			w.restart()
		}
	}
	if len(faults) == 0 && slices.Contains(slices.Collect(maps.Values(told)), false) {
		return errors.New("a commit failed with no fault")
	}
	w.faults = nil
	w.run.resolveAll()
	for _, act := range w.late {
		act()
	}
	w.run.resolveAll()
	if err := w.agrees(transactions, told); err != nil {
		return err
	}
	// The outcomes outlast their decisions, the coordinator and every shard.
	w.restart()
	for party := range w.prepared {
		w.promote(party)
	}
	w.run.resolveAll()
	return w.agrees(transactions, told)
}

func (w *world) agrees(transactions [][]int, told map[int]bool) error {
	for number, parties := range transactions {
		want, known := told[number]
		if !known {
			want = w.committed[parties[0]][number]
			told[number] = want
		}
		for _, party := range parties {
			if w.committed[party][number] != want {
				return fmt.Errorf("transaction %d: party %d disagrees with committed=%t", number, party, want)
			}
		}
	}
	for party, prepared := range w.prepared {
		if len(prepared) != 1 || prepared[stranger+participant(party).suffix()] != -1 {
			return fmt.Errorf("party %d should have only another cluster's transaction, and has %v", party, prepared)
		}
	}
	if w.syncLog(); len(w.decisions) > 0 {
		return fmt.Errorf("decisions remain: %v", w.decisions)
	}
	return nil
}

func TestEachPartyFailsAtEachStep(t *testing.T) {
	const shards, steps = 2, 12 // more steps than any party takes
	transactions := [][]int{{0, 1, 2}, {1, 2}, {1, 2}}
	if err := play(shards, nil, transactions...); err != nil {
		t.Fatal(err)
	}
	for party := range shards + 1 {
		for n := 1; n <= steps; n++ {
			for f := range faultKinds {
				if err := play(shards, map[step]fault{{party, n}: f}, transactions...); err != nil {
					t.Errorf("fault %d at step %d of party %d: %v", f, n, party, err)
				}
			}
		}
	}
}

var seeds = flag.Uint64("seeds", 1000, "how many histories of failures to try")

func TestRandomFailures(t *testing.T) {
	const shards = 3
	for seed := range *seeds {
		random := rand.New(rand.NewPCG(seed, 0))
		faults := map[step]fault{}
		for range random.IntN(12) {
			faults[step{random.IntN(shards + 1), 1 + random.IntN(14)}] = fault(random.IntN(int(faultKinds)))
		}
		transactions := make([][]int, 6)
		for i := range transactions {
			transactions[i] = random.Perm(shards + 1)[:2+random.IntN(shards)]
			slices.Sort(transactions[i])
		}
		if err := play(shards, faults, transactions...); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

// The resolver has listed a prepared transaction, which is then decided and misses its second phase.
func TestResolverHoldsAnOldListing(t *testing.T) {
	w := newWorld(1, map[step]fault{{1, 1}: crashBefore})
	r, p := w.run, participant(1)
	r.resolving.Lock()
	id, g, _ := r.coordinator.begin(t.Context(), []Participant{p})
	w.prepared[1][id+p.suffix()] = 7
	r.onListed = func() {
		r.coordinator.decided(g, true)
		r.coordinator.heard(g, p, errDown)
		r.coordinator.end(id, g)
	}
	for visit, wantErr := range []bool{false, true, false} {
		if err := r.coordinator.resolve(t.Context(), p); (err != nil) != wantErr {
			t.Fatalf("visit %d: %v", visit, err)
		}
		dropper := r.manager.Begin(&Owner{})
		err := dropper.DropParticipant(t.Context(), p.Mapping, "it")
		if dropper.Rollback(); pgerr.Is(err, pgerr.ObjectInUse) == w.committed[1][7] {
			t.Fatalf("after visit %d: committed is %t, and dropping gives %v", visit, w.committed[1][7], err)
		}
	}
	if !w.committed[1][7] {
		t.Fatal("the commit was not delivered")
	}
}
