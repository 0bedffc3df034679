package move

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/fdw/postgres/layout"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// table is one table's part of a relocation.
type table struct {
	from *plan.Relation
	to   []*plan.Relation
	// identity is the index that names its rows, or nil.
	identity *plan.Index

	format *types.Format
	key    *vector.Vector
	place  []int32
}

func newTable(c *catalog.Catalog, from *plan.Relation, to []*plan.Relation, format *types.Format) *table {
	t := &table{from: from, to: to, identity: layout.IdentityIndex(c, from.Owner), format: format, place: []int32{0}}
	t.key = vector.New(t.keyColumn().Type.Kind)
	return t
}

func (t *table) keyColumn() *catalog.Column { return &t.from.Columns[t.from.KeyPosition()] }

// route returns which of the new shards takes a key, given its text or nil.
func (t *table) route(text []byte) (_ int, err error) {
	if len(t.to) == 1 {
		return 0, nil
	}
	value, owner := vector.Null, t.to[0].Owner
	if text != nil {
		if value, err = t.keyColumn().Type.ParseText(text, t.format); err != nil {
			return 0, err
		}
	}
	t.key.Fill(value, 1)
	owner.Scheme.Route([]*vector.Vector{t.key}, vector.All(1), t.place)
	if i := slices.Index(t.to, owner.Shards[t.place[0]]); i >= 0 {
		return i, nil
	}
	return 0, pgerr.New(pgerr.DataCorrupted, `shard %d of table "%s" has a row that belongs in another`, t.from.Shard, t.from.Name).
		WithDetail("Its key is %s.", text).WithHint("Write to a shard only through this server.")
}

// copyList spells the columns for COPY, with the key first.
func (t *table) copyList() string {
	names := []string{quote.QuoteIdent(t.keyColumn().Name)}
	for i, column := range t.from.Columns {
		if i != t.from.KeyPosition() {
			names = append(names, quote.QuoteIdent(column.Name))
		}
	}
	return " (" + strings.Join(names, ", ") + ")"
}

var copyEscapes = strings.NewReplacer(`\\`, `\`, `\b`, "\b", `\f`, "\f", `\n`, "\n", `\r`, "\r", `\t`, "\t", `\v`, "\v")

// firstField returns the first value of a row that COPY has written, or nil for NULL.
func firstField(line []byte) []byte {
	if end := bytes.IndexAny(line, "\t\n"); end >= 0 {
		line = line[:end]
	}
	if string(line) == `\N` {
		return nil
	} else if bytes.IndexByte(line, '\\') >= 0 {
		return []byte(copyEscapes.Replace(string(line)))
	}
	return line
}

// indexedBy lists the columns that some indexes can find a value of.
func (t *table) indexedBy(indexes ...*plan.Index) (names []string) {
	for _, ix := range indexes {
		for _, key := range ix.Keys {
			if key.Expr.Op == expr.Column && ix.Method() == "btree" {
				names = append(names, t.from.Columns[expr.Position(t.from.Vars, key.Expr.ID)].Name)
			}
		}
	}
	return names
}
