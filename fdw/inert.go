package fdw

import (
	"context"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Inert is a Wrapper, known by this name, that can do nothing. One that can only scan embeds it.
// Alone, it stands for a wrapper that a data directory uses and this program lacks.
type Inert string

// Refuse returns the error for something that it cannot do.
func (w Inert) Refuse(action string) error {
	return pgerr.Unsupported(`%s through foreign-data wrapper "%s"`, action, string(w))
}

// Pushdown implements Wrapper.
func (w Inert) Pushdown(context.Context, *Statement) plan.Pushdown { return w }

// CanEvaluate implements plan.Pushdown.
func (Inert) CanEvaluate(*catalog.Server, *expr.Expr) bool { return false }

// Plan implements plan.Pushdown.
func (w Inert) Plan(*catalog.Server, plan.Node, []expr.Var) (*plan.ForeignScan, error) {
	return nil, pgerr.New(pgerr.UndefinedObject, `foreign-data wrapper "%s" is not part of this program`, string(w))
}

// CheckOptions implements Wrapper.
func (Inert) CheckOptions(Place, catalog.Options) error { return nil }

// NewScan implements Wrapper. It is never called, since Plan gives no node.
func (Inert) NewScan(*plan.ForeignScan) Scan { return nil }

// NewWriter implements Wrapper.
func (w Inert) NewWriter(*Statement, *plan.Relation) (Writer, error) { return nil, w.Refuse("writing") }

// FixSnapshot implements Wrapper.
func (Inert) FixSnapshot(context.Context, *Statement, *catalog.Server, []Read) func() bool {
	return func() bool { return false }
}

// Truncate implements Wrapper.
func (w Inert) Truncate(context.Context, *Statement, []*plan.Relation, bool, bool) error {
	return w.Refuse("TRUNCATE")
}

// MissingIndex implements Wrapper.
func (w Inert) MissingIndex(context.Context, *Statement, *plan.Relation, *plan.UniqueKey) (string, error) {
	return "", w.Refuse("a unique key")
}

// Columns implements Wrapper. It knows of no table.
func (Inert) Columns(context.Context, *Statement, *plan.Relation) ([]Column, error) { return nil, nil }

// Analyze implements Wrapper. Nothing is learnt.
func (Inert) Analyze(context.Context, *Statement, *plan.Relation) (*Statistics, error) {
	return nil, nil
}

// Import implements Wrapper.
func (w Inert) Import(context.Context, *Statement, *catalog.Server, Import) ([]ImportedTable, error) {
	return nil, w.Refuse("IMPORT FOREIGN SCHEMA")
}

// Pools implements Wrapper.
func (Inert) Pools(types.OID) []Pool { return nil }

// Forget implements Wrapper.
func (Inert) Forget(types.OID) {}

// Servers implements Wrapper. It has none that take part in commits.
func (Inert) Servers(func() *catalog.Catalog) txn.Servers { return nil }

// Close implements Wrapper.
func (Inert) Close() {}
