// Package plancache takes a session's statements from parse trees to plans, and keeps both for reuse.
//   - A plan is handed out with its tables locked. It is reused only while the catalog, the settings,
//     the role and the sizes of its tables are what it was made for.
//   - A statement has one generic plan, or one for each set of partitions that its parameters reach and each class of
//     their estimates, or is planned anew whenever its parameters change.
//   - Only the session's goroutine uses the cache, so it has no mutex.
package plancache

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/engine/internal/stats"
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// Session is the connection that statements are planned for.
type Session interface {
	builtin.Session
	Txn() *txn.Txn
	Binder() *binder.Binder
	Version() routine.Version
	SettingValues() (current, reset, server *settings.Values)
	// LookUp finds a global key, whose table the transaction has locked.
	LookUp(lookup *plan.KeyLookup, params []vector.Value) (vector.Value, error)
}

// OptimizeFunc finishes a plan, and reports whether it suits any parameters.
type OptimizeFunc func(b Bound, params []vector.Value) (_ *Plan, generic bool, _ error)

// Planner gives one session the plans for its statements, and makes new ones only when it must.
type Planner struct {
	session  Session
	optimize OptimizeFunc
	cache    textCache
	// NoTables, if set, is the error for a statement that uses any table.
	NoTables error
}

// New returns one that has nothing cached.
func New(session Session, optimize OptimizeFunc) Planner {
	return Planner{session: session, optimize: optimize}
}

// Discard forgets the statements that were cached by their text.
func (pl *Planner) Discard() { pl.cache = textCache{} }

var accessModes = [...]txn.Mode{binder.Reads: txn.AccessShare, binder.LocksRows: txn.RowShare, binder.Writes: txn.RowExclusive}

func (pl *Planner) lockAll(locks []txn.HeldLock) error {
	if pl.NoTables != nil && len(locks) > 0 {
		return pl.NoTables
	}
	for _, lock := range locks {
		if _, err := pl.session.Txn().Lock(pl.session.Context(), lock.Tag, lock.Mode, true); err != nil {
			return err
		}
	}
	return nil
}

// Bind binds a statement and locks its tables. If the catalog changed while it waited for them, it binds again.
func (pl *Planner) Bind(params binder.Params, bind func(*binder.Binder) (*plan.Statement, error)) (Bound, error) {
	for {
		b := pl.session.Binder()
		b.Params, b.Params.Types = params, slices.Clone(params.Types)
		statement, err := bind(b)
		result := Bound{
			Statement: statement,
			Relations: b.Relations,
			Params:    b.Params,
			OneShot:   b.HoldsCurrentTime,
			role:      pl.session.Version().Role,
			Denied:    b.Denied(),
		}
		for _, use := range b.Uses {
			for _, table := range b.Resolver.Descendants(use.Table) {
				if table.Detaching && table.OID != use.Table.OID {
					continue
				}
				result.Locks = append(result.Locks, txn.HeldLock{Tag: txn.ObjectTag(uint32(table.OID)), Mode: accessModes[use.Access]})
				result.Temporary = result.Temporary || table.Temporary
				result.ChangesForeign = result.ChangesForeign || table.IsRemote() && use.Access != binder.Reads
				if table.Unchecked != 0 && table.OID != use.Table.OID {
					result.Unchecked = append(result.Unchecked, table)
				}
			}
		}
		result.Locks = append(result.Locks, pl.groupLocks(b)...)
		if err := pl.lockAll(result.Locks); err != nil {
			return result, err
		}
		if now := pl.session.Version().Relations; now == b.Relations || err == nil && unchanged(b, now.Catalog) {
			return result, err
		}
	}
}

// unchanged reports whether all that a binder used is the same in a later catalog.
// Without it, steady DDL on other tables could keep a statement binding for ever.
func unchanged(b *binder.Binder, now *catalog.Catalog) bool {
	for _, use := range b.Uses {
		for _, table := range b.Resolver.Descendants(use.Table) {
			if now.Object(table.OID) != b.Resolver.Object(table.OID) || hasMoved(table, b.Resolver.Catalog, now) ||
				!slices.Equal(catalog.Referrers[catalog.Object](now, table.OID), catalog.Referrers[catalog.Object](b.Resolver.Catalog, table.OID)) {
				return false
			}
		}
	}
	return true
}

// BindStatement is Bind for a query or a write.
func (pl *Planner) BindStatement(node *pg.Node, params binder.Params) (Bound, error) {
	return pl.Bind(params, func(b *binder.Binder) (*plan.Statement, error) { return b.Statement(node) })
}

// Compile binds and optimizes a statement for one run.
func (pl *Planner) Compile(params binder.Params, bind func(*binder.Binder) (*plan.Statement, error)) (*Plan, error) {
	b, err := pl.Bind(params, bind)
	if err != nil {
		return nil, err
	}
	c, _, err := pl.optimize(b, nil)
	return c, err
}

// current reports whether a plan, which may be nil, still holds.
func (pl *Planner) current(c *Plan) bool {
	if c == nil {
		return false
	}
	now := pl.session.Version()
	values, _, _ := pl.session.SettingValues()
	return c.Relations == now.Relations && c.Generation == now.Settings && c.role == now.Role && !c.OneShot &&
		c.Serializable == (values.Isolation == settings.Serializable) && !slices.ContainsFunc(c.Sizes, stats.TableSize.Outdated)
}

var errResultChanged = &pgerr.Error{
	Severity: pgerr.SeverityError, Code: pgerr.FeatureNotSupported,
	Message: "cached plan must not change result type", Routine: "RevalidateCachedQuery",
}

// PlanFor returns a plan for running a statement now, with its tables locked.
func (pl *Planner) PlanFor(st *Statement, values []vector.Value) (*Plan, error) {
	c, custom := st.generic, false
	if c == nil {
		// Choosing among the plans may take a look at their tables.
		if some := st.variants.some; some != nil && st.variants.looksUp {
			if err := pl.lockAll(some.Locks); err != nil {
				return nil, err
			} else if !pl.current(some) {
				st.variants = planVariants{}
			}
		}
		c, custom = st.variants.find(values)
	}
	switch current := pl.current(c); {
	case st.custom, current && custom: // for all values, or for those of this variant
		return pl.planForValues(st, values)
	case current:
		if holds, err := pl.lock(c); holds || err != nil {
			return c, err
		}
	}
	return pl.makePlan(st, values, false)
}

// lock takes the locks of a current plan, and reports whether it still holds after the wait.
func (pl *Planner) lock(c *Plan) (holds bool, err error) {
	err = pl.lockAll(c.Locks)
	return c.Relations == pl.session.Version().Relations, err
}

// planForValues returns a plan for just these values. A report that is run again has those of the last run.
func (pl *Planner) planForValues(st *Statement, values []vector.Value) (*Plan, error) {
	if last := st.last; pl.current(last.plan) && slices.EqualFunc(last.values, values, vector.Value.Identical) {
		if holds, err := pl.lock(last.plan); holds || err != nil {
			return last.plan, err
		}
	}
	return pl.makePlan(st, values, true)
}

// makePlan plans a statement: for just these values if custom is set, and otherwise for as many as it can.
func (pl *Planner) makePlan(st *Statement, values []vector.Value, custom bool) (*Plan, error) {
	params := binder.Params{
		Types:       st.ParamTypes,
		Text:        st.Source,
		Literals:    st.literals,
		LiftsLimits: st.liftsLimits,
		Variables:   st.Variables,
	}
	st.generic, st.last = nil, customPlan{}
	keeps := false
	if custom {
		values, keeps = ownCopy(values)
		params.Values = values
	}
	b, err := pl.Bind(params, func(b *binder.Binder) (*plan.Statement, error) {
		if st.unchecked {
			b.Resolver.Role = 0
		}
		return b.Runnable(st.Node)
	})
	if err != nil {
		return nil, err
	}
	sameColumn := func(a, b plan.Output) bool { return a.Name == b.Name && a.Type.Is(b.Type) && a.Type.Mod == b.Type.Mod }
	if st.Promised && !slices.EqualFunc(st.Columns, b.Output, sameColumn) {
		return nil, errResultChanged
	}
	c, generic, err := pl.optimize(b, values)
	if err == nil {
		c.Source = st
	}
	switch {
	case err != nil:
	case custom:
		if keeps && generic && len(c.Assumptions) == 0 {
			st.last = customPlan{c, values}
		}
	case generic && len(c.Assumptions) > 0:
		st.variants.add(pl, c, false)
	case generic:
		st.generic = c
	case !c.OneShot && slices.ContainsFunc(c.Assumptions, func(a plan.Assumption) bool { return a.Estimate != nil }): // other classes may do without
		st.variants.add(pl, c, true)
		return pl.makePlan(st, values, true)
	default:
		st.custom, st.variants = true, planVariants{}
		return pl.makePlan(st, values, true)
	}
	return c, err
}
