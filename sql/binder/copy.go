package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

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
func (b *Binder) CopyFrom(stmt *pg.CopyStmt) (*plan.Statement, []types.Field, error) {
	table, err := b.writable(stmt.Relation, "COPY FROM")
	if err != nil {
		return nil, nil, err
	}
	positions, err := copyColumns(table, stmt.Attlist)
	if err != nil {
		return nil, nil, err
	}
	row := b.tableSource(table, stmt.Relation)
	input := &plan.CopySource{}
	node := b.newInsert(table, table.Name)
	b.need(b.checkedRole(), table.OID, catalog.Insert, columnIDs(table, positions)...)
	for i := range row.columns {
		row.columns[i].need = nil // WHERE reads only what the client sent
	}
	var fields []types.Field
	for _, position := range positions {
		c := row.columns[position]
		input.Vars = append(input.Vars, c.Var)
		fields = append(fields, types.Field{Name: c.Name, Type: c.Type})
		if node.Values[position], err = constrain(c.Expr(), c.Type); err != nil {
			return nil, nil, err
		}
	}
	node.Input = input
	if stmt.WhereClause != nil {
		where, err := b.typed(stmt.WhereClause, (&scope{}).child(row).in("COPY FROM WHERE conditions", 0), types.Bool, "WHERE")
		if err != nil {
			return nil, nil, err
		}
		if !expr.Columns(where).Within(expr.SetOf(row.rows.Vars)) {
			return nil, nil, pgerr.Unsupported("a system column in COPY FROM WHERE")
		}
		node.Input = plan.NewFilter(&plan.Project{Input: input, Vars: row.rows.Vars, Exprs: node.Values}, expr.Split(expr.And, where))
		node.Values = expr.Exprs(row.rows.Vars)
	}
	statement := b.finish(&relation{node: node, write: node})
	statement.Command = "COPY"
	return statement, fields, nil
}

// CopyTo binds the query whose rows COPY TO sends.
func (b *Binder) CopyTo(stmt *pg.CopyStmt) (*plan.Statement, error) {
	if stmt.Query != nil {
		statement, err := b.Statement(stmt.Query)
		if err == nil && statement.Output == nil {
			err = pgerr.New(pgerr.FeatureNotSupported, "COPY query must have a RETURNING clause")
		}
		return statement, err
	}
	table, err := b.Table(stmt.Relation)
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
	item, err := b.tableItem(table, nil, &pg.RangeVar{Relname: table.Name}, false)
	if err != nil {
		return nil, err
	}
	positions, err := copyColumns(item.sources[0].rows.Relation, stmt.Attlist)
	r := &relation{node: item.node}
	for _, position := range positions {
		b.noteUse(&item.columns[position])
		r.columns = append(r.columns, item.columns[position])
	}
	return b.finish(r), err
}

// Fill binds the insert of a query's rows into the table that was just made to hold them.
func (b *Binder) Fill(table *catalog.Table, query *plan.Statement) (*plan.Statement, error) {
	bound, err := b.use(table, Writes)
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
func (b *Binder) Rewrite(old *catalog.Table, values []*expr.Expr) (*plan.Statement, error) {
	table, err := b.Relations.Relation(old.OID)
	if err != nil {
		return nil, err
	}
	src := b.rowSource(&plan.Relation{Table: old, SchemaName: table.SchemaName, Vars: TableVars(old)}, old.Name)
	node := b.newInsert(table, table.Name)
	node.Input, node.Rewrites = scanOf(src), true
	for i, e := range values {
		node.Values[i] = e.Substitute(TableVars(old), expr.Exprs(src.rows.Vars))
	}
	return b.finish(&relation{node: node, write: node}), nil
}
