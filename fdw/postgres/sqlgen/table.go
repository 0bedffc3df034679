package sqlgen

import (
	"cmp"
	"strings"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

// Table is a foreign table under the server's names.
type Table struct {
	LocalName string
	// Qualified is quoted, and has the schema.
	Qualified string
	name      string // without it
	alias     string // in a statement with several FROM items
	// Shard is set if it belongs to a distributed or a reference table.
	Shard bool
	// Members has the qualified names of the tables that it stands for: several shards, or else itself.
	Members []string
}

// Column is a column of a Table.
type Column struct {
	LocalName, LocalTable string
	// Name is quoted, and is all that its statement needs. qualified cannot be taken for an output's name.
	Name, qualified string
	// Local is its type here.
	Local types.Type
	// Computed is set if the server does more with its values than send them.
	Computed bool
}

// TableOf reads the server's names from a foreign table's options.
func TableOf(r *plan.Relation) Table {
	name, _ := r.Options.Get(fdw.TableNameOption)
	schema, _ := r.Options.Get(fdw.SchemaNameOption)
	name = quote.QuoteIdent(cmp.Or(name, r.Name))
	t := Table{LocalName: r.Name, name: name, Qualified: quote.QuoteIdent(cmp.Or(schema, r.SchemaName)) + "." + name, Shard: r.Cluster != nil}
	for _, member := range r.Union {
		t.Members = append(t.Members, TableOf(member).Qualified)
	}
	if t.Members == nil {
		t.Members = []string{t.Qualified}
	}
	return t
}

// item spells the table in a FROM clause. With no more than this in its branches, a server plans a union as it would partitions.
func (t Table) item() string {
	if len(t.Members) > 1 {
		return "(TABLE " + strings.Join(t.Members, " UNION ALL TABLE ") + ") " + t.alias
	}
	return strings.TrimSuffix(t.Qualified+" "+t.alias, " ")
}

// Column returns one of its columns.
func (t Table) Column(c *catalog.Column) Column {
	name := quote.QuoteIdent(fdw.RemoteName(c))
	column := Column{
		LocalName:  c.Name,
		LocalTable: t.LocalName,
		Name:       name,
		qualified:  cmp.Or(t.alias, t.name) + "." + name,
		Local:      c.Type,
	}
	if t.alias != "" {
		column.Name = column.qualified
	}
	return column
}

// ColumnList spells some columns, with commas between.
func ColumnList(columns []Column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return strings.Join(names, ", ")
}

// Probe returns a statement that is described but never run, to learn the columns' types. It is empty if there is nothing to learn.
func Probe(columns []Column, tables ...Table) string {
	if len(columns) == 0 || tables[0].Shard {
		return ""
	}
	items := make([]string, len(tables))
	for i, t := range tables {
		items[i] = t.item()
	}
	return "SELECT " + ColumnList(columns) + " FROM " + strings.Join(items, ", ")
}

// Over spells an expression of a table's Vars, given the text for the column at each position.
func Over(table *plan.Relation, e *expr.Expr, column func(position int) string) string {
	p := expr.Printer{UserType: typeNames(table)}
	p.Custom = func(n *expr.Expr) string {
		if n.Op == expr.Column {
			return column(expr.Position(table.Vars, n.ID))
		} else if n.Type.Domain != nil && table.Cluster != nil {
			return p.SQL(n.WithType(n.Type.Base()))
		}
		return ""
	}
	return p.SQL(e)
}

// typeNames returns what spells user-defined types for a table's server, or nil if they are taken to have the same names there.
func typeNames(table *plan.Relation) func(types.Type) string {
	if table.Cluster == nil {
		return nil
	}
	return func(t types.Type) string { return ShardType(table.Cluster, t) }
}

// Key spells a key as both CREATE INDEX and ON CONFLICT take it.
func Key(table *plan.Relation, key *plan.UniqueKey) string {
	name := func(position int) string { return quote.QuoteIdent(fdw.RemoteName(&table.Columns[position])) }
	parts := make([]string, len(key.Exprs))
	for i, e := range key.Exprs {
		parts[i] = Over(table, e, name)
		if e.Op != expr.Column {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	text := "(" + strings.Join(parts, ", ") + ")"
	if key.Predicate != nil {
		text += " WHERE " + Over(table, key.Predicate, name)
	}
	return text
}
