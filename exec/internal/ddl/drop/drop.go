// Package drop removes objects with all that depends on them. Everything that goes is locked before anything is removed.
package drop

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/depend"
	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Cascade drops an object and all that depends on it, without notices.
func Cascade(s command.Session, oid types.OID) error {
	c := command.New(s)
	r, err := planRemoval(c, []depend.Target{{OID: oid}})
	if err != nil {
		return err
	}
	return remove(c, r.targets)
}

// removal is everything that goes when some targets are dropped. All of it is locked.
type removal struct {
	targets []depend.Target
	// cascades are those of the targets that were not asked for, and are no part of another.
	cascades []depend.Dependent
}

func planRemoval(c *command.Command, named []depend.Target) (*removal, error) {
	r := &removal{}
	seen, expected := map[depend.Target]bool{}, map[depend.Target]bool{}
	var visit func(d depend.Dependent) error
	visit = func(d depend.Dependent) error {
		expected[d.Target] = expected[d.Target] || d.Part
		if seen[d.Target] {
			return nil
		}
		if err := Lock(c, d.Target); err != nil || !d.ExistsIn(c.Catalog()) {
			return err
		}
		seen[d.Target] = true
		r.targets = append(r.targets, d.Target)
		r.cascades = append(r.cascades, d)
		return command.Each(depend.On(c.Catalog(), d.Target), visit)
	}
	// What has ceased to depend while its lock was awaited must stay, so the walk is repeated until it is stable.
	for {
		previous := r.targets
		*r = removal{}
		clear(seen)
		clear(expected)
		if err := command.Each(named, func(t depend.Target) error { return visit(depend.Dependent{Target: t, Part: true}) }); err != nil {
			return nil, err
		}
		if slices.Equal(previous, r.targets) {
			break
		}
	}
	r.cascades = slices.DeleteFunc(r.cascades, func(d depend.Dependent) bool {
		return expected[d.Target] || (d.Column != 0 || d.Check != 0) && seen[depend.Target{OID: d.OID}] ||
			d.Default && seen[depend.Target{OID: d.OID, Column: d.Column}]
	})
	return r, nil
}

// remove deletes targets, dependents first.
func remove(c *command.Command, targets []depend.Target) error {
	for _, t := range targets {
		if o := c.Catalog().Object(t.OID); o.Class() == catalog.ClassServer || o.Class() == catalog.ClassUserMapping {
			if err := c.Txn().DropParticipant(c.Context(), uint32(t.OID), c.Describe(t)); err != nil {
				return err
			}
			c.ForgetRemote(o)
		}
	}
	for _, t := range slices.Backward(targets) {
		switch {
		case !t.ExistsIn(c.Catalog()):
		case t.Check != 0:
			command.Edit(c, catalog.Get[*catalog.Type](c.Catalog(), t.OID), func(domain *catalog.Type) {
				domain.Checks = slices.DeleteFunc(slices.Clone(domain.Checks), func(k catalog.DomainCheck) bool { return k.OID == t.Check })
			})
		case t.Column == 0:
			c.Delete(t.OID)
		default:
			table := c.Table(t.OID).Clone()
			if i := table.PositionOf(t.Column); t.Default {
				table.Columns[i].Default, table.Columns[i].Identity = nil, catalog.NotIdentity
			} else {
				if table.Kind == catalog.Foreign {
					table.AbandonedColumns = append(slices.Clip(table.AbandonedColumns), fdw.RemoteName(&table.Columns[i]))
				}
				table.Columns = slices.Delete(table.Columns, i, i+1)
			}
			c.Put(table)
		}
	}
	return nil
}

// Targets removes targets. What else depends on them is an error, or with CASCADE goes too.
func Targets(c *command.Command, behavior pg.DropBehavior, named ...depend.Target) error {
	r, err := planRemoval(c, named)
	if err != nil {
		return err
	}
	if len(r.cascades) > 0 && behavior != pg.DropBehavior_DROP_CASCADE {
		return ErrDependents(c, r.cascades, named...)
	}
	if err := replaceChosenKeys(c, r.targets); err != nil {
		return err
	}
	for _, t := range r.targets {
		if err := refuseDropInUse(c, t, r.targets); err != nil {
			return err
		}
	}
	switch lines := listDependents(r.cascades, func(d depend.Dependent) string { return "drop cascades to " + c.Describe(d.Target) }); {
	case len(r.cascades) == 1:
		c.Notice(pgerr.Notice("%s", lines))
	case len(r.cascades) > 1:
		c.Notice(pgerr.Notice("drop cascades to %d other objects", len(r.cascades)).WithDetail("%s", lines))
	}
	cascaded := map[depend.Target]bool{}
	for _, d := range r.cascades {
		cascaded[d.Target] = true
	}
	for _, t := range r.targets {
		if !t.Default && t.Check == 0 {
			c.NoteDrop(t.OID, t.Column, slices.Contains(named, t), cascaded[t])
		}
	}
	return remove(c, r.targets)
}

// ErrDependents refuses to drop targets without CASCADE.
func ErrDependents(c *command.Command, dependents []depend.Dependent, named ...depend.Target) error {
	what := "desired object(s) because other objects depend on them"
	if len(named) == 1 {
		what = c.Describe(named[0]) + " because other objects depend on it"
	}
	return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s", what).
		WithDetail("%s", listDependents(dependents, func(d depend.Dependent) string {
			return c.Describe(d.Target) + " depends on " + c.Describe(d.On)
		})).
		WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
}

// refuseDropInUse fails if a cursor or a deferred check of this connection still needs one of all the targets, or a table's shards do.
func refuseDropInUse(c *command.Command, t depend.Target, all []depend.Target) error {
	switch o := c.Catalog().Object(t.OID).(type) {
	case *catalog.Table:
		if t.Column == 0 {
			return c.RefuseIfInUse(o, "DROP TABLE")
		} else if losesKey(o, t, all) {
			return command.ErrDefinition(`cannot drop column "%s" because it is the distribution column of table "%s"`, o.ColumnOf(t.Column).Name, o.Name).
				WithHint("Call undistribute_table first.")
		}
	case *catalog.Index:
		return c.RefuseIfInUse(c.Table(o.Table), "DROP INDEX")
	}
	return nil
}

func listDependents(all []depend.Dependent, line func(depend.Dependent) string) string {
	const most = 100
	var lines []string
	for _, d := range all[:min(len(all), most)] {
		lines = append(lines, line(d))
	}
	if len(all) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(all)-most))
	}
	return strings.Join(lines, "\n")
}

// Lock locks a target, after the tables whose behaviour it is a part of.
func Lock(c *command.Command, t depend.Target) error {
	var tables []types.OID
	switch o := c.Catalog().Object(t.OID).(type) {
	case *catalog.Index:
		tables = []types.OID{o.Table}
	case *catalog.Constraint:
		tables = []types.OID{o.Scope, o.Target}
	case *catalog.Trigger, *catalog.Policy:
		tables = []types.OID{o.Head().Scope}
	case *catalog.Table:
		if o.Parent != 0 && t.Column == 0 {
			if err := c.Lock(o.Parent, txn.AccessExclusive); err != nil {
				return err
			}
		}
	}
	for _, table := range tables {
		if table != 0 {
			if err := c.LockFamily(table, txn.AccessExclusive); err != nil {
				return err
			}
		}
	}
	return c.Lock(t.OID, txn.AccessExclusive)
}
