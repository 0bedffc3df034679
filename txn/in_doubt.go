package txn

import (
	"cmp"
	"context"
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
)

// ForeignTransaction is one participant's share of a two-phase commit, whose outcome it may not have heard.
type ForeignTransaction struct {
	Participant
	// ID is what it is prepared as on its server.
	ID string
	// Live is set while its session is still committing it.
	Live, Committed bool
	// Unknown is set if it was found prepared, and there is no record of its outcome.
	Unknown bool
	// Failure is that of the last attempt to tell the server, if any.
	Failure error
}

// ForeignTransactions lists them by id.
func (c *Coordinator) ForeignTransactions() (all []ForeignTransaction) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, g := range c.commits {
		for p, failure := range g.unheard {
			all = append(all, ForeignTransaction{
				Participant: p,
				ID:          id + p.suffix(),
				Live:        g.live,
				Committed:   g.committed,
				Failure:     failure,
			})
		}
	}
	for p, r := range c.enlisted {
		for _, branch := range r.unknown {
			all = append(all, ForeignTransaction{Participant: p, ID: branch.ID, Unknown: true, Failure: errUnknown(branch)})
		}
	}
	slices.SortFunc(all, func(a, b ForeignTransaction) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

func (c *Coordinator) inDoubt(id string) (ForeignTransaction, error) {
	all := c.ForeignTransactions()
	switch i := slices.IndexFunc(all, func(f ForeignTransaction) bool { return f.ID == id }); {
	case i < 0:
		return ForeignTransaction{}, pgerr.New(pgerr.UndefinedObject, `foreign transaction with identifier "%s" does not exist`, id)
	case all[i].Live:
		return ForeignTransaction{}, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `foreign transaction with identifier "%s" is busy`, id)
	default:
		return all[i], nil
	}
}

// ResolveNow tells a foreign transaction's server the outcome, without waiting for the resolver.
func (c *Coordinator) ResolveNow(ctx context.Context, id string) error {
	f, err := c.inDoubt(id)
	if err != nil {
		return err
	}
	if f.Unknown {
		return c.sweep(ctx, f.Participant)
	}
	return c.tell(ctx, f.Participant, f.Committed)
}

// GiveUp stops trying to tell a foreign transaction's server. The outcome stays in the history,
// and so that server still gets it if it is ever reached again.
func (c *Coordinator) GiveUp(id string) error {
	f, err := c.inDoubt(id)
	if err != nil {
		return err
	}
	if f.Unknown {
		return f.Failure
	}
	global, _ := splitBranchID(id)
	if g := c.find(global); g != nil && c.heard(g, f.Participant, nil) {
		c.forget(global, g)
	}
	return nil
}
