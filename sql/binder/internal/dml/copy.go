package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/fromclause"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/binder/internal/usage"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// copyColumns finds the columns of a COPY. Generated ones are never copied.
func copyColumns(table *plan.Relation, list []*pg.Node) ([]int, error) {
	positions, err := ColumnList(table, syntax.Strings(list))
	for _, position := range positions {
		if c := table.Columns[position]; c.Generated {
			return nil, pgerr.New(pgerr.InvalidColumnReference, `column "%s" is a generated column`, c.Name).
				WithDetail("Generated columns cannot be used in COPY.")
		}
	}
	for i := 0; i < len(table.Columns) && len(list) == 0; i++ {
		if !table.Columns[i].Generated {
			positions = append(positions, i)
		}
	}
	return positions, err
}

// CopyFrom binds COPY FROM as an insert of the rows of a CopySource, whose columns it also returns.
func (b *Binder) CopyFrom(stmt *pg.CopyStmt) (*scope.Relation, []types.Field, error) {
	table, err := b.writable(stmt.Relation, "COPY FROM")
	if err != nil {
		return nil, nil, err
	}
	positions, err := copyColumns(table, stmt.Attlist)
	if err != nil {
		return nil, nil, err
	}
	if b.From.PoliciesOf(table.Table, b.Names.CheckedRole()) != nil && !b.Names.Resolver.RefusesPolicies {
		return nil, nil, pgerr.New(pgerr.FeatureNotSupported, "COPY FROM not supported with row-level security").WithHint("Use INSERT statements instead.")
	}
	row := b.From.TableSource(table, stmt.Relation)
	input := &plan.CopySource{}
	node := b.newInsert(table, table.Name)
	b.Names.Need(b.Names.CheckedRole(), table.OID, catalog.Insert, columnIDs(table, positions)...)
	for i := range row.Columns {
		row.Columns[i].Need = nil // WHERE reads only what the client sent
	}
	var fields []types.Field
	var flags []expr.Var // with the option DEFAULT, each says that its column is to have that
	marksDefaults := slices.ContainsFunc(stmt.Options, func(n *pg.Node) bool { return n.GetDefElem().Defname == "default" })
	for _, position := range positions {
		c := row.Columns[position]
		input.Vars = append(input.Vars, c.Var)
		fields = append(fields, types.Field{Name: c.Name, Type: c.Type})
		value, err := b.Coercer.Constrain(c.Expr(), c.Type)
		if err != nil {
			return nil, nil, err
		}
		if marksDefaults {
			flags = append(flags, b.Vars.NewColumn(table.Name, c.Name, types.Bool).Var)
			value = expr.New(expr.Case, value.Type, flags[len(flags)-1].Expr(), node.Values[position], value)
		}
		node.Values[position] = value
	}
	input.Vars = append(input.Vars, flags...)
	node.Input = input
	if stmt.WhereClause != nil {
		where, err := b.Scalar.Typed(stmt.WhereClause, (&scope.Scope{}).Child(row).In("COPY FROM WHERE conditions", 0), types.Bool, "WHERE")
		if err != nil {
			return nil, nil, err
		}
		if !expr.Columns(where).Within(expr.SetOf(row.Rows.Vars)) {
			return nil, nil, pgerr.Unsupported("a system column in COPY FROM WHERE")
		}
		node.Input = plan.NewFilter(&plan.Project{Input: input, Vars: row.Rows.Vars, Exprs: node.Values}, expr.Split(expr.And, where))
		node.Values = expr.Exprs(row.Rows.Vars)
	}
	return &scope.Relation{Node: node, Write: node}, fields, nil
}

// CopyTo binds the rows that COPY TO sends of a table.
func (b *Binder) CopyTo(stmt *pg.CopyStmt) (*scope.Relation, error) {
	table, err := b.Names.Table(stmt.Relation)
	if err != nil {
		return nil, err
	}
	if kind := map[catalog.TableKind]string{
		catalog.View:         "view",
		catalog.Materialized: "materialized view",
		catalog.System:       "view",
		catalog.Foreign:      "foreign table",
		catalog.Partitioned:  "partitioned table",
	}[table.Relkind()]; kind != "" {
		return nil, pgerr.New(pgerr.WrongObjectType, `cannot copy from %s "%s"`, kind, table.Name).
			WithHint("Try the COPY (SELECT ...) TO variant.")
	}
	item, err := b.From.TableItem(table, nil, &pg.RangeVar{Relname: table.Name}, false, false)
	if err != nil {
		return nil, err
	}
	positions, err := copyColumns(item.Sources[0].Rows.Relation, stmt.Attlist)
	r := &scope.Relation{Node: item.Node}
	for _, position := range positions {
		b.Names.NoteUse(&item.Columns[position])
		r.Columns = append(r.Columns, item.Columns[position])
	}
	return r, err
}

// Fill binds the insert of a query's rows into the table that was just made to hold them.
func (b *Binder) Fill(table *catalog.Table, query *plan.Statement) (*plan.Statement, error) {
	bound, err := b.From.Use(table, usage.Writes)
	if err != nil {
		return nil, err
	}
	node := b.newInsert(bound, table.Name)
	node.Input = query.Root
	for i, output := range query.Output {
		node.Values[i] = output.Expr()
	}
	return &plan.Statement{Root: node, Write: node, Command: "SELECT", Names: query.Names}, nil
}

// Rewrite binds the copying of a table's rows as they were into the table as it is. values read TableVars(old).
func (b *Binder) Rewrite(old *plan.Relation, values []*expr.Expr) (*scope.Relation, error) {
	table, err := b.Relations.Relation(old.OID)
	if err != nil {
		return nil, err
	}
	src := b.From.RowSource(old, old.Name)
	node := b.newInsert(table, table.Name)
	node.Input, node.Rewrites = fromclause.ScanOf(src), true
	for i, e := range values {
		node.Values[i] = e.Substitute(old.Vars, expr.Exprs(src.Rows.Vars))
	}
	return &scope.Relation{Node: node, Write: node}, nil
}
