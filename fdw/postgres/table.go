package postgres

import (
	"cmp"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// remoteTable is a foreign table under the server's names.
type remoteTable struct {
	localName string
	name      string // quoted, without the schema
	qualified string
	alias     string // in a query of several tables
}

// remoteColumn is a column of a remoteTable.
type remoteColumn struct {
	localName, localTable string
	// name is quoted, and is all that its query needs. qualified cannot be taken for an output's name.
	name, qualified string
	local           types.Type
	// computed is set if the server does more with its values than send them.
	computed bool
}

func newRemoteTable(r *plan.Relation) remoteTable {
	name := quote.QuoteIdent(textOption(fdw.TableNameOption, r.Name, r.Options))
	schema := quote.QuoteIdent(textOption(fdw.SchemaNameOption, r.SchemaName, r.Options))
	return remoteTable{localName: r.Name, name: name, qualified: schema + "." + name}
}

// item spells the table in a FROM clause.
func (t remoteTable) item() string { return strings.TrimSuffix(t.qualified+" "+t.alias, " ") }

func (t remoteTable) column(c *catalog.Column) remoteColumn {
	name := quote.QuoteIdent(fdw.RemoteName(c))
	column := remoteColumn{
		localName:  c.Name,
		localTable: t.localName,
		name:       name,
		qualified:  cmp.Or(t.alias, t.name) + "." + name,
		local:      c.Type,
	}
	if t.alias != "" {
		column.name = column.qualified
	}
	return column
}

func columnList(columns []remoteColumn) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return strings.Join(names, ", ")
}

// probeOf returns a statement that is described but never run, to learn the columns' types. It is empty if there are none.
func probeOf(columns []remoteColumn, tables ...remoteTable) string {
	if len(columns) == 0 {
		return ""
	}
	items := make([]string, len(tables))
	for i, t := range tables {
		items[i] = t.item()
	}
	return "SELECT " + columnList(columns) + " FROM " + strings.Join(items, ", ")
}

func checkUpdatable(server *catalog.Server, table *plan.Relation, command plan.Command) error {
	if enabled("updatable", table.Options, server.Options) {
		return nil
	}
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState,
		`foreign table "%s" does not allow %ss`, table.Name, strings.ToLower(command.String()))
}

// spellOver spells an expression of a table's Vars, given the text for the column at each position.
func spellOver(table *plan.Relation, e *expr.Expr, column func(position int) string) string {
	return expr.Printer{Custom: func(n *expr.Expr) string {
		if n.Op != expr.Column {
			return ""
		}
		return column(expr.Position(table.Vars, n.ID))
	}}.SQL(e)
}

// spellKey spells a key as both CREATE INDEX and ON CONFLICT take it.
func spellKey(table *plan.Relation, key *plan.UniqueKey) string {
	name := func(position int) string { return quote.QuoteIdent(fdw.RemoteName(&table.Columns[position])) }
	parts := make([]string, len(key.Exprs))
	for i, e := range key.Exprs {
		parts[i] = spellOver(table, e, name)
		if e.Op != expr.Column {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	text := "(" + strings.Join(parts, ", ") + ")"
	if key.Predicate != nil {
		text += " WHERE " + spellOver(table, key.Predicate, name)
	}
	return text
}
