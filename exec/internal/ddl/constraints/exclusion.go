package constraints

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/hint"
	"github.com/tributarydb/tributary/exec/internal/ddl/indexes"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
)

// symmetric are the operators that say the same of two rows in either order, and that some class has.
var symmetric = []string{"=", "<>", "&&", "-|-", "~="}

func addExclusion(c *command.Command, table *catalog.Table, def *pg.Constraint) error {
	if table.Kind == catalog.Partitioned {
		return command.ErrFeature("exclusion constraints are not supported on partitioned tables").At(def.Location)
	}
	stmt := &pg.IndexStmt{Idxname: def.Conname, AccessMethod: def.AccessMethod, WhereClause: def.WhereClause}
	for _, pair := range def.Exclusions {
		stmt.IndexParams = append(stmt.IndexParams, pair.GetList().Items[0])
	}
	for _, name := range syntax.Strings(def.Including) {
		stmt.IndexIncludingParams = append(stmt.IndexIncludingParams, columnElement(name))
	}
	if err := cmp.Or(indexes.CheckMethod(stmt, true), hint.Index.Check(def.Options), command.CheckTablespace(def.Indexspace)); err != nil {
		return err
	}
	spec, err := indexes.Read(c, table, stmt)
	for i := 0; err == nil && i < len(def.Exclusions); i++ {
		pair := def.Exclusions[i].GetList().Items
		spec.Keys[i].Excludes, err = bindOperator(c, table, pair[0].GetIndexElem(), pair[1].GetList().Items, def.AccessMethod)
	}
	if err != nil {
		return err
	}
	spec.Constraint = &catalog.Constraint{Kind: catalog.Exclusion, Deferrable: def.Deferrable, InitiallyDeferred: def.Initdeferred}
	spec.Hints = hint.With(nil, def.Options)
	return indexes.Add(c, spec)
}

// bindOperator applies an operator to a key and itself.
func bindOperator(c *command.Command, table *catalog.Table, element *pg.IndexElem, operator []*pg.Node, method string) (*catalog.Expression, error) {
	key := element.Expr
	if key == nil {
		key = pg.MakeColumnRefNode([]*pg.Node{pg.MakeStrNode(element.Name)}, -1)
	}
	e, err := expressions.KeyPart(c, table, "", pg.MakeAExprNode(pg.A_Expr_Kind_AEXPR_OP, operator, key, key, -1), "index expressions", "index expression")
	if err != nil {
		return nil, err
	} else if e.Op != expr.Call || len(e.Args) != 2 || e.Func.Routine != 0 {
		return nil, pgerr.Unsupported("an exclusion constraint with a user's operator")
	}
	signature := fmt.Sprintf("%s(%s,%s)", e.Func.Op, e.Func.Args[0], e.Func.Args[1])
	switch {
	case !slices.Contains(symmetric, e.Func.Op):
		return nil, command.ErrWrongType("operator %s is not commutative", signature).WithDetail("Only commutative operators can be used in exclusion constraints.")
	case e.Func.Op != "=" && (method == "btree" || method == "hash"):
		return nil, command.ErrWrongType("operator %s is not a member of the index's operator family", signature).
			WithDetail("The exclusion operator must be related to the index operator class for the constraint.")
	}
	return binder.Store(e), nil
}
