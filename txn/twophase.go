package txn

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// phaseTwoTimeout is how long a commit waits for a server, before leaving it to the resolver.
const phaseTwoTimeout = 10 * time.Second

// Participant is a foreign server as a local user reaches it.
type Participant struct {
	Server, Mapping uint32 // OIDs
	User            string
}

// suffix ends the id of each transaction that is prepared through the participant.
func (p Participant) suffix() string {
	user := fnv.New32a()
	_, _ = user.Write([]byte(p.User))
	return fmt.Sprintf("_%d_%d_%08x", p.Server, p.Mapping, user.Sum32())
}

// Decision says where a commit is prepared. It has the Branch.System of each participant.
type Decision map[Participant]string

// Stored is what a Log holds.
type Stored struct {
	// Cluster is the data directory's id.
	Cluster  string
	Enlisted []Participant
	// Decisions are by global id.
	Decisions map[string]Decision
	History   []Span
}

// Log is where a Coordinator keeps what must survive a crash.
type Log interface {
	Load() (Stored, error)
	// StartRun durably amends the history.
	StartRun(Amendment)
	// Enlist durably notes that a participant may hold prepared transactions. Discharge takes that back.
	Enlist(Participant)
	Discharge(Participant)
	// Decide adds a decision to the writes that t has staged. It gives t a Local if it has none.
	Decide(t *Txn, id string, d Decision)
	// Forget deletes a decision and amends the history, both or neither. It need not be durable, but must not overtake an earlier call.
	Forget(id string, a Amendment)
}

// Protocol says how a transaction that wrote in several places commits. The zero value is the default.
type Protocol struct {
	// OnePhase commits on each server directly, and then here. A failure can leave it committed on only some.
	OnePhase bool
	// NoWait acknowledges right after the decision, and leaves the second phase to the resolvers.
	NoWait bool
	// Serial tells one server after another to commit.
	Serial bool
}

// Limits bounds a coordinator's work. Both are at least 1.
type Limits struct {
	// Prepared is how many transactions may be prepared at once, over all servers. Those that a failure or a stall has left do not count.
	Prepared int
	// Resolvers is how many servers are sent outcomes at once in the background.
	Resolvers int
}

// Coordinator commits the transactions that wrote in several places, and resolves those that a failure left prepared.
type Coordinator struct {
	manager *Manager
	log     Log
	servers Servers
	// run starts every id that it makes.
	run string
	resolvers

	limits Limits
	room   *semaphore.Weighted

	// enlisting is held while the log's participants change, and enlisted with them. Either it or mu allows reading that.
	enlisting sync.Mutex
	enlisted  map[Participant]*resolver

	// owing counts the commits that are decided, not live and not yet delivered.
	owing atomic.Int64
	// deciding counts those that are live, and past their first phase.
	deciding atomic.Int64

	// forgetting keeps the amendments of the history in order on their way to the log.
	forgetting sync.Mutex

	mu       sync.Mutex
	history  history
	sequence uint64
	commits  map[string]*globalCommit
	// overdue has those that have given up their room to wait for a server.
	overdue []*globalCommit
}

// globalCommit is a two-phase commit, until every participant has heard its outcome.
type globalCommit struct {
	// participants are all in its decision, and a restart owes it to each of them again.
	participants []Participant
	// decision is set before it has committed.
	decision Decision
	// live is set while its own transaction drives it, and the resolvers leave it alone.
	live, committed bool
	// unheard has the participants that may hold it prepared, with the last failure to tell each, if any.
	unheard  map[Participant]error
	inFlight *inFlightCommit
	room     int64
	// prepared has the participants that have answered the first phase. patience runs while it has room.
	prepared []Participant
	patience *time.Timer
}

func newGlobalCommit(participants []Participant) *globalCommit {
	g := &globalCommit{participants: participants, unheard: make(map[Participant]error, len(participants))}
	for _, p := range participants {
		g.unheard[p] = nil
	}
	return g
}

// Coordinate lets the manager's transactions write in several places. It comes before any of them commits.
func (m *Manager) Coordinate(log Log, servers Servers, limits Limits) (*Coordinator, error) {
	stored, err := log.Load()
	if err != nil {
		return nil, err
	}
	c := &Coordinator{
		manager: m, log: log, servers: servers, history: newHistory(stored.Cluster, stored.History),
		limits: limits, room: semaphore.NewWeighted(int64(limits.Prepared)),
		enlisted: map[Participant]*resolver{}, commits: map[string]*globalCommit{},
	}
	c.working = make(chan struct{}, limits.Resolvers)
	var started Amendment
	c.run, started = c.history.startRun()
	log.StartRun(started)
	for _, p := range stored.Enlisted {
		c.enlisted[p] = newResolver()
	}
	// These need not enter the gate: no snapshot is older than they are, and each is delivered before its server is read.
	for id, decision := range stored.Decisions {
		g := newGlobalCommit(slices.Collect(maps.Keys(decision)))
		g.committed, g.decision, c.commits[id] = true, decision, g
		c.owing.Add(1)
		for p := range decision {
			c.enlist(p)
		}
	}
	m.coordinator = c
	return c, nil
}

// commit runs both phases. After an error no participant commits.
func (c *Coordinator) commit(ctx context.Context, t *Txn, writers []Remote, wroteHere bool) error {
	participants := make([]Participant, len(writers))
	for i, r := range writers {
		participants[i] = r.Participant()
		for _, oid := range [...]uint32{participants[i].Server, participants[i].Mapping} {
			if _, err := t.Lock(ctx, participantTag(oid), AccessShare, true); err != nil {
				return err
			}
		}
	}
	id, g, err := c.begin(ctx, participants)
	if err != nil {
		return err
	}
	defer c.end(id, g)
	err = cmp.Or(atOnce(writers, func(r Remote) error {
		defer c.answered(g, r.Participant())
		return r.Prepare(ctx, id+r.Participant().suffix())
	})...)
	if err == nil {
		err = confirm(ctx, t.lockers())
	}
	if err == nil {
		g.inFlight, g.decision = t.enterGate(writers, wroteHere), make(Decision, len(writers))
		c.deciding.Add(1)
		for _, r := range writers {
			g.decision[r.Participant()] = r.System()
		}
		c.log.Decide(t, id, g.decision)
		c.manager.gate.decide(g.inFlight, t)
		err = t.commitLocally(true, true)
	}
	c.decided(g, err == nil)
	if err == nil && t.Protocol.NoWait {
		for _, r := range writers {
			r.Rollback()
		}
		return nil
	}

	// The outcome is final, so the client can no longer cancel.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), phaseTwoTimeout)
	defer cancel()
	t.phaseTwo(writers, func(r Remote) error {
		c.heard(g, r.Participant(), pgerr.Contain(func() error { return r.Resolve(ctx, id+r.Participant().suffix(), err == nil) }))
		return nil
	})
	return err
}

// begin waits for room, and returns a commit that is live, and whose participants are enlisted.
func (c *Coordinator) begin(ctx context.Context, participants []Participant) (string, *globalCommit, error) {
	g := newGlobalCommit(participants)
	g.live, g.room = true, int64(min(len(participants), c.limits.Prepared))
	if c.room.Acquire(ctx, g.room) != nil {
		return "", nil, context.Cause(ctx)
	}
	c.mu.Lock()
	c.sequence++
	id := c.run + "_" + strconv.FormatUint(c.sequence, 10)
	c.commits[id] = g
	c.limitRoom(g)
	c.mu.Unlock()
	for _, p := range participants {
		c.enlist(p)
	}
	return id, g, nil
}

func (c *Coordinator) decided(g *globalCommit, committed bool) {
	c.mu.Lock()
	g.committed = committed
	c.mu.Unlock()
	if committed {
		c.manager.gate.markVisible(g.inFlight, Here)
	} else {
		c.manager.gate.leave(g.inFlight)
	}
}

// heard notes an attempt to tell a participant the outcome. It reports whether that was the last thing left to do.
func (c *Coordinator) heard(g *globalCommit, p Participant, failure error) (last bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, unheard := g.unheard[p]; !unheard {
		return false
	}
	g.unheard[p] = failure
	if failure == nil {
		delete(g.unheard, p)
		c.manager.gate.markVisible(g.inFlight, Place(p.Server))
	}
	// A server that is down must not use up the room of the others.
	if failure != nil || len(g.unheard) == 0 {
		c.vacate(g)
	}
	return !g.live && len(g.unheard) == 0
}

// end hands what is left of a commit to the resolvers. It is owed from the moment that it is not live.
func (c *Coordinator) end(id string, g *globalCommit) {
	c.mu.Lock()
	g.live = false
	if g.committed {
		c.owing.Add(1)
	}
	if g.inFlight != nil {
		c.deciding.Add(-1)
	}
	unheard := maps.Clone(g.unheard)
	c.mu.Unlock()
	if len(unheard) == 0 {
		c.forget(id, g)
		return
	}
	c.manager.gate.leaveToResolver(g.inFlight)
	for p, failure := range unheard {
		if r := c.resolverOf(p); r != nil && failure != nil {
			signal(r.failed)
		} else if r != nil {
			signal(r.owed)
		}
	}
}

func (c *Coordinator) forget(id string, g *globalCommit) {
	// The record goes first, so that a DROP which this allows cannot be durable before its deletion is.
	if g.committed {
		c.moveToHistory(id)
		c.owing.Add(-1)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.commits, id)
	c.overdue = slices.DeleteFunc(c.overdue, func(other *globalCommit) bool { return other == g })
}

func (c *Coordinator) moveToHistory(id string) {
	c.forgetting.Lock()
	defer c.forgetting.Unlock()
	c.mu.Lock()
	amendment := c.history.add(id)
	c.mu.Unlock()
	c.log.Forget(id, amendment)
}

func (c *Coordinator) enlist(p Participant) {
	if c.resolverOf(p) != nil {
		return
	}
	c.enlisting.Lock()
	defer c.enlisting.Unlock()
	if c.enlisted[p] == nil {
		c.log.Enlist(p)
		c.mu.Lock()
		c.enlisted[p] = newResolver()
		c.mu.Unlock()
		c.startResolver(p)
	}
}

func participantTag(oid uint32) Tag { return Tag{Space: SpaceParticipant, Major: uint64(oid)} }

// DropParticipant lets t drop a foreign server or user mapping, unless a decision that is still being
// delivered names it. It waits for the commits under way, and holds later ones off until t ends.
func (t *Txn) DropParticipant(ctx context.Context, oid uint32, description string) error {
	c := t.manager.coordinator
	if _, err := t.Lock(ctx, participantTag(oid), AccessExclusive, true); err != nil || c == nil {
		return err
	}
	c.flush(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, g := range c.commits {
		if g.committed && slices.ContainsFunc(g.participants, func(p Participant) bool { return p.Server == oid || p.Mapping == oid }) {
			return pgerr.New(pgerr.ObjectInUse, "cannot drop %s because an unfinished commit needs it", description).
				WithDetail("Transaction %s is committed, and may still be prepared on one of its servers.", id).
				WithHint("It is delivered within seconds once they can all be reached.")
		}
	}
	return nil
}
