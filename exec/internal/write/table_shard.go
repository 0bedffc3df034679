package write

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// A distributed table is one table to its triggers, checks and keys. Only then is a row sent to a shard, which its
// distribution column picks. So a trigger may set that column, and a row that changes shards has been updated, not moved.

// sharding is where a distributed table's rows go.
type sharding struct {
	router *router
	shards []*table // as they are reached
	// keys is nil unless the table has global keys.
	keys *globalKeys
}

func (t *table) newSharding() *sharding {
	s := &sharding{router: newRouter(t.env, t.Relation, t.Relation), shards: make([]*table, len(t.Shards))}
	if t.GlobalKeys != nil {
		s.keys = newGlobalKeys(t)
	}
	return s
}

// isRemote reports whether the table's rows are on other servers.
func (t *table) isRemote() bool { return t.Kind == catalog.Foreign || t.Kind == catalog.Sharded }

func (t *table) shard(i int32) *table {
	shards := t.sharding.shards
	if shards[i] == nil {
		shards[i] = &table{tables: t.tables, Relation: t.Shards[i]}
	}
	return shards[i]
}

// holderOf returns the foreign table that has a row: its shard, or else t itself. Only the distribution column is read.
func (t *table) holderOf(cols []*vector.Vector, row int32) (*table, error) {
	if t.sharding == nil {
		return t, nil
	} else if len(t.Shards) == 1 { // the input may lack that column
		return t.shard(0), nil
	}
	places, err := t.sharding.router.route(cols, vector.Only(row))
	if err != nil {
		return nil, err
	}
	return t.shard(places[row]), nil
}

// byHolder is holderOf for many rows. They keep their order within each holder.
func (t *table) byHolder(cols []*vector.Vector, rows []int32, visit func(holder *table, rows []int32) error) error {
	if len(rows) == 0 {
		return nil
	} else if t.sharding == nil {
		return visit(t, rows)
	} else if len(t.Shards) == 1 {
		return visit(t.shard(0), rows)
	}
	places, err := t.sharding.router.route(cols, rows)
	if err != nil {
		return err
	}
	if first := places[rows[0]]; !slices.ContainsFunc(rows, func(i int32) bool { return places[i] != first }) {
		return visit(t.shard(first), rows)
	}
	rowsOf := make([][]int32, len(t.Shards)) // visit may route other rows
	for _, i := range rows {
		rowsOf[places[i]] = append(rowsOf[places[i]], i)
	}
	for i := 0; i < len(rowsOf) && err == nil; i++ {
		if rowsOf[i] != nil {
			err = visit(t.shard(int32(i)), rowsOf[i])
		}
	}
	return err
}

// queueOn sends a change to the shards of its rows, given their columns. A shard stores just what it is sent.
func (t *table) queueOn(cols []*vector.Vector, rows []int32, change fdw.Change) error {
	return t.byHolder(cols, rows, func(shard *table, rows []int32) error {
		remote, err := shard.remote()
		if change.Rows = (&vector.Batch{Rows: rows}); change.Command != plan.Delete {
			change.Rows.Cols = cols
		}
		if err != nil {
			return err
		}
		return remote.Queue(t.ctx, change, nil)
	})
}

// checkKeyGiven refuses a row whose distribution column is NULL.
func (t *table) checkKeyGiven(cols []*vector.Vector, rows []int32) error {
	key := t.KeyPosition()
	if t.Distribution.NullKeys || !cols[key].HasNulls() {
		return nil
	}
	k := slices.IndexFunc(rows, cols[key].IsNull)
	if k < 0 {
		return nil
	}
	name := t.Columns[key].Name
	err := pgerr.New(pgerr.NotNullViolation, `null value in distribution column "%s" of relation "%s"`, name, t.Name)
	return t.refuse(err.WithHint("Every row of a distributed table needs a value there, which says where it lives."), name, "", cols, rows[k])
}

// insertSharded adds rows that have passed their checks.
func (t *table) insertSharded(cols []*vector.Vector, rows []int32) error {
	return cmp.Or(t.queueOn(cols, rows, fdw.Change{Command: plan.Insert}), t.addedToShards(cols, rows))
}

// addedToShards does here what new rows need.
func (t *table) addedToShards(cols []*vector.Vector, rows []int32) error {
	t.queueReferenceChecks(rows, nil, nil, cols)
	return t.sharding.keys.add(cols, rows)
}

// applySharded is apply for a distributed table. Its rows have been locked, so none is outdated.
func (t *table) applySharded(c *change) error {
	c.done, c.outdated = c.done[:0], c.outdated[:0]
	if err := t.byHolder(c.before, c.rows, func(shard *table, rows []int32) error {
		remote, err := shard.remote()
		for i := 0; i < len(rows) && err == nil; i++ {
			if remote.claim(c.ids.Words[rows[i]]) {
				c.done = append(c.done, rows[i])
			}
		}
		return err
	}); err != nil || len(c.done) == 0 {
		return err
	}
	slices.Sort(c.done)
	var err error
	switch {
	case c.moved:
		err = cmp.Or(t.leaveShards(c, c.done), t.sharding.keys.remove(c.before, c.done))
	case c.after == nil:
		err = cmp.Or(t.queueOn(c.before, c.done, fdw.Change{Command: plan.Delete, IDs: c.ids}), t.sharding.keys.remove(c.before, c.done))
	default:
		err = cmp.Or(t.updateShards(c), t.sharding.keys.replace(c.before, c.after, c.done))
		t.queueReferenceChecks(c.done, nil, c.before, c.after)
	}
	return cmp.Or(err, t.queueReferentActions(c))
}

// leaveShards deletes rows that live on elsewhere, which those who wait for them must be told.
func (t *table) leaveShards(c *change, rows []int32) error {
	t.txn().NoteMove(uint32(t.OID), &vector.Batch{Cols: c.before, Rows: rows})
	return t.queueOn(c.before, rows, fdw.Change{Command: plan.Delete, IDs: c.ids, Moves: true})
}

func (t *table) updateShards(c *change) error {
	var leaving []int32
	if key := t.KeyPosition(); c.before[key] != c.after[key] {
		for _, i := range c.done {
			from, err := t.holderOf(c.before, i)
			if err != nil {
				return err
			}
			if to, err := t.holderOf(c.after, i); err != nil {
				return err
			} else if to != from {
				leaving = append(leaving, i)
			}
		}
	}
	update := fdw.Change{Command: plan.Update, IDs: c.ids, Positions: t.sentPositions(c)}
	if err := t.queueOn(c.after, vector.Without(nil, c.done, leaving), update); err != nil || leaving == nil {
		return err
	}
	t.txn().Changes |= txn.NewRows
	return cmp.Or(t.leaveShards(c, leaving), t.queueOn(c.after, leaving, fdw.Change{Command: plan.Insert, Moves: true}))
}

// insertedThere follows an insert that the shards have made by themselves. Unless hasRows is set, there are only rows to count.
func (m *modify) insertedThere(t *table, cols []*vector.Vector, rows []int32, hasRows bool) error {
	m.txn().Changes |= m.changes
	if m.wrote(t, m.countedAs(), cols, rows); !hasRows {
		return nil
	}
	t.queueReferenceChecks(rows, nil, nil, cols)
	return t.check(cols, rows)
}
