package binder

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// A table expression reads the column with attnum n as the column with ID n. So it means the
// same in every version of the table, and needs no statement around it.

// TableVars returns the columns that expressions over a table read.
func TableVars(table *catalog.Table) []expr.Var {
	vars := make([]expr.Var, len(table.Columns))
	for i, c := range table.Columns {
		vars[i] = expr.Var{ID: expr.ColumnID(c.ID), Type: c.Type}
	}
	return vars
}

func tableScope(table *catalog.Table) *scope {
	if table == nil {
		return &scope{}
	}
	src := &source{name: table.Name}
	for i, v := range TableVars(table) {
		src.columns = append(src.columns, column{Output: plan.Output{Var: v, Name: table.Columns[i].Name, Column: table.Columns[i].ID}})
	}
	return &scope{sources: []*source{src}}
}

// Expression binds an expression over a table's columns, or over none if table is nil. It allows no
// subquery, aggregate or set. clause is for messages, as in "check constraints". A bare literal stays unknown.
func (b *Binder) Expression(node *pg.Node, table *catalog.Table, clause string) (*expr.Expr, error) {
	return b.expr(node, tableScope(table).in(clause, 0))
}

// Condition is Expression for something that must be boolean. construct is for messages, as in "CHECK".
func (b *Binder) Condition(node *pg.Node, table *catalog.Table, clause, construct string) (*expr.Expr, error) {
	return b.typed(node, tableScope(table).in(clause, 0), types.Bool, construct)
}

// Store returns the stored form of an expression over a table.
func Store(e *expr.Expr) *catalog.Expression {
	stored := &catalog.Expression{}
	var p expr.Printer
	p.UserType = func(t types.Type) string {
		if !slices.ContainsFunc(stored.Types, t.Same) {
			stored.Types = append(stored.Types, t)
		}
		return quote.QuoteIdent(storedName(t.ID()))
	}
	p.Custom = func(n *expr.Expr) string {
		switch {
		case n.Op == expr.Call && n.Func.Routine != 0:
			stored.Objects = append(stored.Objects, n.Func.Routine)
			return spellStoredCall(p, n)
		case n.Op == expr.Const && n.Type.UserDefined():
			return fmt.Sprintf("'%x'::%s", types.AppendItem(nil, n.Value), p.UserType(n.Type))
		case n.Op == expr.Field && n.Args[0].Type.Category == types.CategoryComposite:
			row := n.Args[0].Type.Base()
			id := row.Fields[n.Index].ID
			p.UserType(row) // the expression depends on it
			stored.Fields = append(stored.Fields, catalog.FieldRef{Type: row.OID, ID: catalog.ColumnID(id)})
			return fmt.Sprintf("(%s).%s", p.SQL(n.Args[0]), quote.QuoteIdent(storedName(id)))
		}
		if n.Op == expr.Const && n.Type.Is(types.Regclass) && !n.Value.Null {
			stored.Objects = append(stored.Objects, types.OID(n.Value.Word))
		}
		if n.Op != expr.Column {
			return ""
		}
		if id := catalog.ColumnID(n.ID); !slices.Contains(stored.Columns, id) {
			stored.Columns = append(stored.Columns, id)
		}
		return fmt.Sprint("$", n.ID)
	}
	stored.SQL = p.SQL(e)
	return stored
}

// storedName is what a stored expression calls a user-defined type or one of its fields.
func storedName[T types.OID | uint16](id T) string { return fmt.Sprint("$", id) }

// storedConstant reads a constant of a user-defined type. It is stored as its representation, which no rename changes.
func storedConstant(text string, t types.Type) (*expr.Expr, error) {
	item, err := hex.DecodeString(text)
	if err != nil {
		return nil, err
	}
	return expr.NewConst(slices.Collect(types.Items(item))[0], t), nil
}

// Load is the reverse of Store. It depends on no setting.
func Load(stored *catalog.Expression, table *catalog.Table) (*expr.Expr, error) {
	statements, err := parser.Parse("SELECT " + stored.SQL)
	if err != nil {
		return nil, err
	}
	s := tableScope(cmp.Or(table, &catalog.Table{}))
	b := &Binder{Format: &types.Format{}, stored: s.sources[0], storedTypes: stored.Types}
	return b.expr(statements[0].Node.GetSelectStmt().TargetList[0].GetResTarget().Val, s)
}
