package move

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/progress"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Admin runs the functions that move shards. Its session's transactions are its own, to commit as it goes.
type Admin struct {
	*command.Command
	Readers *Readers
	// Janitor is told of places that cannot be settled yet.
	Janitor  *Janitor
	Progress *progress.Tracker[progress.Move]
	// Called is the last commit that the calling statement sees.
	Called txn.Timestamp
	// SetContext replaces the session's context.
	SetContext func(context.Context)
	// BlockWrites holds a group's writers for all of a move, which then needs no replication.
	BlockWrites bool
}

func (a *Admin) cluster() *catalog.Cluster { return a.Catalog().ClusterOf(a.Names().Database) }

// find returns a shard with its group, or else zero values.
func find(c *catalog.Catalog, cluster types.OID, id catalog.ShardID) (*catalog.ShardGroup, catalog.Shard) {
	for _, group := range catalog.Referrers[*catalog.ShardGroup](c, cluster) {
		if i := slices.IndexFunc(group.Shards, func(s catalog.Shard) bool { return s.ID == id }); i >= 0 {
			return group, group.Shards[i]
		}
	}
	return nil, catalog.Shard{}
}

func errNoShard(id int64) error {
	return pgerr.New(pgerr.UndefinedObject, "shard %d does not exist", id)
}

func (a *Admin) server(name string) (*catalog.Server, error) {
	if server := catalog.Find[*catalog.Server](a.Catalog(), a.Names().Database, name); server != nil && server.Cluster != 0 {
		return server, nil
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `shard server "%s" does not exist`, name)
}

// run reports on some moves, and gives the readers of the places that they leave a moment to finish.
func (a *Admin) run(moves int, work func() error) error {
	defer a.Progress.Start(progress.Move{Moves: progress.Count{Total: int64(moves)}})()
	if err := work(); err != nil {
		return err
	}
	return a.settleSoon()
}

func (a *Admin) phase(name string) {
	slog.Debug("a move has begun a phase", "phase", name)
	a.Progress.Update(func(p *progress.Move) { p.Phase = name })
}

// Move is move_shard.
func (a *Admin) Move(id int64, target string) error {
	server, err := a.server(target)
	if err != nil {
		return err
	}
	return a.run(1, func() error { return a.relocate(id, to(server.OID)) })
}

func to(server types.OID) successors {
	return func(old catalog.Shard, _ catalog.ShardID) ([]catalog.Shard, error) {
		if old.Server == server {
			return nil, nil
		}
		old.Server = server
		return []catalog.Shard{old}, nil
	}
}

const (
	// isolatedModulus is so large that a remainder stands for one key.
	isolatedModulus = 1 << 30
	maxShards       = 4096
)

// Split is split_shard. The second half goes to the target, unless that is empty.
func (a *Admin) Split(id int64, target string) error {
	var other types.OID
	if target != "" {
		server, err := a.server(target)
		if err != nil {
			return err
		}
		other = server.OID
	}
	return a.run(1, func() error {
		return a.relocate(id, func(old catalog.Shard, next catalog.ShardID) ([]catalog.Shard, error) {
			if 2*old.Modulus > isolatedModulus/2 {
				return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "shard %d is too narrow to be split", old.ID)
			}
			return []catalog.Shard{
				{ID: next, Modulus: 2 * old.Modulus, Remainder: old.Remainder, Server: old.Server},
				{ID: next + 1, Modulus: 2 * old.Modulus, Remainder: old.Remainder + old.Modulus, Server: cmp.Or(other, old.Server)},
			}, nil
		})
	})
}

// Isolate is isolate_tenant_to_new_shard, given the shard that has the tenant and the hash of its key. It returns the tenant's own shard.
func (a *Admin) Isolate(id catalog.ShardID, hash uint64) (own catalog.ShardID, err error) {
	err = a.run(1, func() error {
		return a.relocate(int64(id), func(old catalog.Shard, next catalog.ShardID) ([]catalog.Shard, error) {
			if own = old.ID; old.Modulus == isolatedModulus {
				return nil, nil
			}
			own, old.ID = next+1, next
			return []catalog.Shard{old, {ID: own, Modulus: isolatedModulus, Remainder: int(hash % isolatedModulus), Server: old.Server}}, nil
		})
	})
	return own, err
}

// Goal says what a rebalance is to reach.
type Goal struct {
	// Table, unless 0, keeps to the shards of its group.
	Table types.OID
	// Threshold is the fraction by which a server's size may differ from the mean.
	Threshold float64
	MaxMoves  int
	Excluded  []int64
	DrainOnly bool
}

// Step is one table's part of a planned move.
type Step struct {
	Table          types.OID
	Shard          catalog.ShardID
	Bytes          int64
	Source, Target string
}

// Plan is get_rebalance_table_shards_plan.
func (a *Admin) Plan(goal Goal) (rows []Step, _ error) {
	steps, sizes, err := a.plan(goal, nil)
	for _, s := range steps {
		for _, part := range sizes[s.Shard] {
			part.Source, part.Target = a.Server(s.Server).Name, a.Server(s.to).Name
			rows = append(rows, part)
		}
	}
	return rows, err
}

// Rebalance is rebalance_table_shards.
func (a *Admin) Rebalance(goal Goal) error {
	steps, _, err := a.plan(goal, nil)
	if err != nil {
		return err
	}
	return a.follow(steps)
}

// Drain is drain_shard_server.
func (a *Admin) Drain(name string) error {
	server, err := a.server(name)
	if err != nil {
		return err
	}
	for { // a new group may get shards there, until the mark is set
		steps, _, err := a.plan(Goal{MaxMoves: maxShards, DrainOnly: true}, server)
		if err == nil && len(steps) > 0 {
			err = a.follow(steps)
		} else if err == nil {
			if marked, err := a.markDrained(server.OID); marked || err != nil {
				return err
			}
		}
		if err != nil {
			return err
		}
	}
}

// markDrained keeps new shards off a server, unless it still has some.
func (a *Admin) markDrained(oid types.OID) (bool, error) {
	release, err := a.Hold(a.cluster().OID)
	if err != nil {
		return false, err
	}
	defer release()
	if len(catalog.Referrers[*catalog.ShardGroup](a.Catalog(), oid)) > 0 {
		return false, nil
	} else if server := a.Server(oid); server != nil {
		command.Edit(a.Command, server, func(s *catalog.Server) { s.Drained = true })
	}
	return true, a.CommitStep()
}

func (a *Admin) follow(steps []step) error {
	return a.run(len(steps), func() error {
		return command.Each(steps, func(s step) error {
			if _, now := find(a.Catalog(), a.cluster().OID, s.Shard); now.Server != s.Server { // another has moved or dropped it
				return nil
			}
			return a.relocate(int64(s.Shard), to(s.to))
		})
	})
}

// plan empties a server, unless that is nil, and otherwise reaches for a goal. It also returns the size of each shard's tables.
func (a *Admin) plan(goal Goal, leaving *catalog.Server) ([]step, map[catalog.ShardID][]Step, error) {
	c, cluster := a.Catalog(), a.cluster()
	var only types.OID
	switch table := catalog.Get[*catalog.Table](c, goal.Table); {
	case goal.Table != 0 && (table == nil || !table.IsDistributed()):
		name, _ := a.Format().Relations.RelationName(goal.Table)
		return nil, nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not a distributed table`, name)
	case !(goal.Threshold >= 0 && goal.Threshold <= 1):
		return nil, nil, pgerr.New(pgerr.InvalidParameterValue, "threshold must be between 0 and 1")
	case goal.MaxMoves < 0:
		return nil, nil, pgerr.New(pgerr.InvalidParameterValue, "max_shard_moves must not be negative")
	case cluster == nil:
		return nil, nil, nil
	case table != nil:
		only = table.Distribution.Group
	}
	var open, closed []types.OID
	for _, server := range c.ShardServers(cluster.OID) {
		if server.Drained || leaving != nil && server.OID == leaving.OID {
			closed = append(closed, server.OID)
		} else {
			open = append(open, server.OID)
		}
	}
	if len(open) == 0 && leaving != nil {
		return nil, nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot drain "%s" because no other shard server takes shards`, leaving.Name).
			WithHint("Add one with add_shard_server(name, url), or bring the tables back with undistribute_table.")
	}
	sizes, err := a.measure()
	if err != nil || len(open) == 0 {
		return nil, nil, err
	}
	var loads []load
	for _, group := range catalog.Referrers[*catalog.ShardGroup](c, cluster.OID) {
		for _, shard := range group.Shards {
			l := load{Placement: placeOf(shard), pinned: group.Home || only != 0 && group.OID != only || slices.Contains(goal.Excluded, int64(shard.ID))}
			for _, part := range sizes[shard.ID] {
				l.bytes += part.Bytes
			}
			loads = append(loads, l)
		}
	}
	b := newBalance(loads, open)
	if b.drain(closed); !goal.DrainOnly {
		b.even(goal.Threshold)
	}
	return b.steps[:min(len(b.steps), goal.MaxMoves)], sizes, nil
}

func placeOf(shard catalog.Shard) catalog.Placement {
	return catalog.Placement{Shard: shard.ID, Server: shard.Server}
}

// measure asks each server once.
func (a *Admin) measure() (map[catalog.ShardID][]Step, error) {
	shards, relations := map[types.OID][]*plan.Relation{}, a.Binder().Relations
	for _, table := range catalog.Referrers[*catalog.Table](relations.Catalog, a.cluster().OID) {
		for _, shard := range relations.Detached(table).Shards {
			if table.IsDistributed() {
				shards[shard.Server] = append(shards[shard.Server], shard)
			}
		}
	}
	sizes := map[catalog.ShardID][]Step{}
	for server, held := range shards {
		names := make([]string, len(held))
		for i, shard := range held {
			names[i] = quote.QuoteLiteral(layout.Name(shard))
		}
		sql := fmt.Sprintf("SELECT pg_total_relation_size(to_regclass(unnest(ARRAY[%s])))::text", strings.Join(names, ", "))
		rows, err := a.Wrapper(fdw.ShardWrapper).(fdw.ShardHost).Ask(a.Context(), a.Remote(), server, sql, 1)
		if err != nil {
			return nil, err
		}
		for i, shard := range held[:min(len(held), len(rows))] {
			bytes, _ := strconv.ParseInt(rows[i][0], 10, 64) // 0 for one that has just been dropped
			sizes[shard.Shard] = append(sizes[shard.Shard], Step{Table: shard.OID, Shard: shard.Shard, Bytes: bytes})
		}
	}
	return sizes, a.CommitStep()
}
