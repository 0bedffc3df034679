package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/catalog"
)

// writeTarget is the relation that a statement writes, with its columns as the statement knows them. They are nil outside a standard body.
type writeTarget struct {
	table *catalog.Table
	known []catalog.ViewColumn
}

// writeTargetOf must come right after the name of the table is resolved.
func writeTargetOf(v *resolve.StoredNames, table *catalog.Table) writeTarget {
	if v == nil {
		return writeTarget{table: table}
	}
	return writeTarget{table, v.Last}
}

// currentNames translates a list of columns to write, from the names that the statement knows to those that they have.
func (b *Binder) currentNames(target writeTarget, list []*pg.Node) []*pg.Node {
	if target.known == nil {
		return list
	}
	list = slices.Clone(list)
	for k, node := range list {
		item := node.GetResTarget()
		i := slices.IndexFunc(target.known, func(c catalog.ViewColumn) bool { return c.Name == item.Name })
		if i < 0 {
			continue
		} else if b.Names.Stored.Recording {
			target.known[i].Used = true
		}
		name := target.table.ColumnOf(target.known[i].ID).Name
		list[k] = &pg.Node{Node: &pg.Node_ResTarget{ResTarget: &pg.ResTarget{Name: name, Indirection: item.Indirection, Val: item.Val, Location: item.Location}}}
		if b.Trace != nil {
			b.Trace.Written[item] = name
		}
	}
	return list
}

// noteInserted takes the number of values of an INSERT. Without a list, they go to the first columns.
func (b *Binder) noteInserted(target writeTarget, list []*pg.Node, node proto.Message, values int) {
	for i := 0; i < values && len(list) == 0 && target.known != nil; i++ {
		if b.Names.Stored.Recording {
			target.known[i].Used = true
		} else if b.Trace != nil {
			b.Trace.Inserted[node] = append(b.Trace.Inserted[node], target.table.Columns[i].Name)
		}
	}
}
