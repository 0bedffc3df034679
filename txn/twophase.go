package txn

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"sync"
	"time"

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

// Log is where a Coordinator keeps what must survive a crash.
type Log interface {
	// Load returns the id of this cluster, the enlisted participants, and the decisions by global id.
	Load() (cluster string, enlisted []Participant, decisions map[string][]Participant, err error)
	// Enlist durably notes that a participant may hold prepared transactions. Discharge takes that back.
	Enlist(Participant)
	Discharge(Participant)
	// Decide adds a decision to the writes that t has staged. It gives t a Local if it has none.
	Decide(t *Txn, id string, participants []Participant)
	// Forget deletes a decision. It need not be durable.
	Forget(id string)
}

// Coordinator commits the transactions that wrote in several places, and resolves those that a failure left prepared.
type Coordinator struct {
	log     Log
	servers Servers
	// prefix starts every id that this cluster has ever made. With nonce, no two runs make the same.
	prefix, nonce string
	resolvers

	// enlisting is held while the log's participants change, and enlisted with them.
	enlisting sync.RWMutex
	// enlisted has the channel that wakes each participant's resolver.
	enlisted map[Participant]chan struct{}

	mu       sync.Mutex
	sequence uint64
	// live has the commits under way, which the resolver leaves alone.
	live map[string][]Participant
	// owed has, for each decision that is not live, the participants that may not have heard it.
	owed map[string][]Participant
	// logged has all the participants of those decisions. A restart owes each of them again.
	logged map[string][]Participant
}

// Coordinate lets the manager's transactions write in several places. It comes before any of them commits.
func (m *Manager) Coordinate(log Log, servers Servers) (*Coordinator, error) {
	cluster, enlisted, decisions, err := log.Load()
	if err != nil {
		return nil, err
	}
	c := &Coordinator{
		log: log, servers: servers, prefix: "tributary_" + cluster + "_", nonce: rand.Text()[:13],
		enlisted: map[Participant]chan struct{}{}, live: map[string][]Participant{},
		owed: map[string][]Participant{}, logged: decisions,
	}
	for id, participants := range decisions {
		c.owed[id] = slices.Clone(participants)
	}
	for _, p := range enlisted {
		c.enlisted[p] = make(chan struct{}, 1)
	}
	m.coordinator = c
	return c, nil
}

// commit runs both phases. After an error no participant commits.
func (c *Coordinator) commit(ctx context.Context, t *Txn, writers []Remote) error {
	participants := make([]Participant, len(writers))
	for i, r := range writers {
		participants[i] = r.Participant()
		for _, oid := range [...]uint32{participants[i].Server, participants[i].Mapping} {
			if _, err := t.Lock(ctx, participantTag(oid), AccessShare, true); err != nil {
				return err
			}
		}
	}
	id := c.begin(participants)
	err := cmp.Or(atOnce(writers, func(r Remote) error { return r.Prepare(ctx, id+r.Participant().suffix()) })...)
	if err == nil {
		c.log.Decide(t, id, participants)
		err = t.commitLocally(true, true)
	}
	committed := err == nil

	// The outcome is final, so the client can no longer cancel.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), phaseTwoTimeout)
	defer cancel()
	var unheard []Participant
	for i, err := range atOnce(writers, func(r Remote) error { return r.Resolve(ctx, id+r.Participant().suffix(), committed) }) {
		if err != nil {
			unheard = append(unheard, participants[i])
		}
	}
	c.end(id, committed, unheard)
	return err
}

// begin returns the global id of a commit that is live, and whose participants are enlisted.
func (c *Coordinator) begin(participants []Participant) string {
	c.mu.Lock()
	c.sequence++
	id := fmt.Sprintf("%s%s_%d", c.prefix, c.nonce, c.sequence)
	c.live[id] = participants
	c.mu.Unlock()
	for _, p := range participants {
		c.enlist(p)
	}
	return id
}

// end hands what is left of a commit to the resolver. It is owed from the moment that it is not live.
func (c *Coordinator) end(id string, committed bool, unheard []Participant) {
	c.mu.Lock()
	if committed && len(unheard) > 0 {
		c.owed[id], c.logged[id] = slices.Clone(unheard), c.live[id]
	}
	delete(c.live, id)
	c.mu.Unlock()
	if committed && len(unheard) == 0 {
		c.log.Forget(id)
	}
	for _, p := range unheard {
		c.wake(p)
	}
}

func (c *Coordinator) enlist(p Participant) {
	c.enlisting.RLock()
	known := c.enlisted[p] != nil
	c.enlisting.RUnlock()
	if known {
		return
	}
	c.enlisting.Lock()
	defer c.enlisting.Unlock()
	if c.enlisted[p] == nil {
		c.log.Enlist(p)
		c.enlisted[p] = make(chan struct{}, 1)
		c.startResolver(p)
	}
}

// globalID returns the commit that a prepared transaction belongs to, if this cluster prepared it through p.
func (c *Coordinator) globalID(prepared string, p Participant) (id string, ours bool) {
	id, ours = strings.CutSuffix(prepared, p.suffix())
	return id, ours && strings.HasPrefix(id, c.prefix)
}

func participantTag(oid uint32) Tag { return Tag{Space: SpaceParticipant, Major: uint64(oid)} }

// DropParticipant lets t drop a foreign server or user mapping, unless a decision that is still being
// delivered names it. It waits for the commits under way, and holds later ones off until t ends.
func (t *Txn) DropParticipant(ctx context.Context, oid uint32, description string) error {
	c := t.manager.coordinator
	if _, err := t.Lock(ctx, participantTag(oid), AccessExclusive, true); err != nil || c == nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, participants := range c.logged {
		if slices.ContainsFunc(participants, func(p Participant) bool { return p.Server == oid || p.Mapping == oid }) {
			return pgerr.New(pgerr.ObjectInUse, "cannot drop %s because an unfinished commit needs it", description).
				WithDetail("Transaction %s is committed, and may still be prepared on one of its servers.", id).
				WithHint("It is delivered within seconds once they can all be reached.")
		}
	}
	return nil
}
