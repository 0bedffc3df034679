package txn

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// Branch is one participant's share of a two-phase commit.
type Branch struct {
	// ID is what it is prepared as.
	ID string
	// System identifies the installation that prepared it, and that one's standbys. It is empty if that is not known.
	System string
}

// Database reaches the prepared transactions of one database, outside any transaction.
type Database interface {
	// Prepared lists their ids.
	Prepared(ctx context.Context) ([]string, error)
	// Resolve commits or rolls back some of them, in bulk. A branch's error is nil only if it is sure to be prepared no more.
	Resolve(ctx context.Context, branches []Branch, commit bool) []error
	// Promoted reports whether it has ever been a standby.
	Promoted(ctx context.Context) (bool, error)
}

// splitBranchID parts the global id from the participant's suffix.
func splitBranchID(text string) (id, suffix string) {
	end := len(text)
	for range 3 {
		end = max(0, strings.LastIndexByte(text[:end], '_'))
	}
	return text[:end], text[end:]
}

// outcomeOf takes an id from a listing. A commit that it shows was live before it, so if that commit is
// now neither live nor owed, the history has its outcome.
func (c *Coordinator) outcomeOf(branchID string) outcome {
	id, suffix := splitBranchID(branchID)
	c.mu.Lock()
	defer c.mu.Unlock()
	g := c.commits[id]
	if g == nil {
		return c.history.outcome(id)
	}
	for p := range g.unheard {
		if p.suffix() == suffix {
			return notOurs
		}
	}
	if g.committed {
		return committed
	}
	return notOurs
}

// leftovers lists by outcome the transactions in a database that no one is seeing to, and whose ids have a suffix.
func (c *Coordinator) leftovers(ctx context.Context, db Database, suffix string) (map[outcome][]Branch, error) {
	listed, err := db.Prepared(ctx)
	found := map[string]outcome{}
	for _, id := range listed {
		if o := c.outcomeOf(id); o != notOurs && strings.HasSuffix(id, suffix) {
			found[id] = o
		}
	}
	if err != nil || len(found) == 0 {
		return nil, err
	}
	// Most are only commits that have ended since the listing.
	if listed, err = db.Prepared(ctx); err != nil {
		return nil, err
	}
	left := map[outcome][]Branch{}
	for _, id := range listed {
		left[found[id]] = append(left[found[id]], Branch{ID: id})
	}
	if old := left[abortedUnlessPromoted]; old != nil {
		if promoted, err := db.Promoted(ctx); err != nil {
			return nil, err
		} else if promoted {
			left[unknown] = append(left[unknown], old...)
		} else {
			left[aborted] = append(left[aborted], old...)
		}
	}
	return left, nil
}

func resolveAll(ctx context.Context, db Database, branches []Branch, commit bool) error {
	if len(branches) == 0 {
		return nil
	}
	return cmp.Or(db.Resolve(ctx, branches, commit)...)
}

// sweep ends the leftovers of a participant, and notes those that it cannot judge.
func (c *Coordinator) sweep(ctx context.Context, p Participant) error {
	db := c.servers.Database(p)
	left, err := c.leftovers(ctx, db, p.suffix())
	if err != nil {
		return err
	}
	c.mu.Lock()
	if r := c.enlisted[p]; r != nil {
		r.unknown = left[unknown]
	}
	c.mu.Unlock()
	return cmp.Or(resolveAll(ctx, db, left[committed], true), resolveAll(ctx, db, left[aborted], false), errUnknown(left[unknown]...))
}

// Settle makes sure that a database lacks no commit which it was thought to have heard. It comes before a new
// connection is used, since that may lead to a promoted standby, which a resolver would visit only later.
func (m *Manager) Settle(ctx context.Context, db Database) error {
	if m.coordinator == nil {
		return nil
	}
	left, err := m.coordinator.leftovers(ctx, db, "")
	if err != nil {
		return err
	}
	_ = resolveAll(ctx, db, left[aborted], false) // no reader can see these
	return cmp.Or(resolveAll(ctx, db, left[committed], true), errUnknown(left[unknown]...))
}

// Sweep visits a server now, as each user that has prepared there. Only that user may be allowed to end a transaction.
func (m *Manager) Sweep(ctx context.Context, server Place) {
	for _, p := range m.participantsOn(server) {
		_ = m.coordinator.sweep(ctx, p) // its resolver will try again
	}
}

// Enlisted reports whether a server has taken part in a two-phase commit.
func (m *Manager) Enlisted(server Place) bool { return len(m.participantsOn(server)) > 0 }

func (m *Manager) participantsOn(server Place) []Participant {
	c := m.coordinator
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(c.enlisted)), func(p Participant) bool { return Place(p.Server) != server })
}

// errUnknown returns nil if there are no branches.
func errUnknown(branches ...Branch) error {
	if len(branches) == 0 {
		return nil
	}
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `the outcome of prepared transaction "%s" is not known`, branches[0].ID).
		WithDetail("It may have committed on other servers. It is older than this data directory's history, or belongs to another copy of it.").
		WithHint("See whether the other servers have its writes, and run COMMIT PREPARED or ROLLBACK PREPARED on the server that holds it.")
}
