package sqlgen

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// ShardType spells the type that holds a local one's values in a shard. Enums and composite types have copies
// there. A domain is its base type, since its checks run here, and what a stock server may lack is text.
func ShardType(cluster *catalog.Cluster, t types.Type) string {
	switch t = t.Base(); {
	case isList(t):
		return ShardType(cluster, t.Element()) + "[]"
	case StoredAsText(t):
		return "text"
	case t.UserDefined():
		return cluster.TypeFor(t.OID)
	case types.HasOutlyingScale(t):
		return expr.TypeName(t.Plain())
	}
	return expr.TypeName(t)
}

func isList(t types.Type) bool { return t.Elem != nil && !t.IsVector() }

// StoredAsText reports whether a shard keeps the text form of a type's values.
func StoredAsText(t types.Type) bool {
	t = t.Base()
	return !isList(t) && !t.UserDefined() && (t.Extension != "" || t.IsReg())
}

// ShardColumn is ShardType for a column. Strings get the collation that queries compare them in, so that those can use indexes.
func ShardColumn(cluster *catalog.Cluster, t types.Type) string {
	element := t.Base()
	for isList(element) {
		element = element.Element().Base()
	}
	if StoredAsText(element) || element.Category == types.CategoryString {
		return ShardType(cluster, t) + ` COLLATE "C"`
	}
	return ShardType(cluster, t)
}

// IndexExpression spells an expression of a shard's Vars just as a query would, so that the server finds it in an index.
func IndexExpression(shard *plan.Relation, e *expr.Expr) string {
	scan := &plan.Scan{Relation: shard, Vars: shard.Vars}
	for position := range shard.Vars {
		scan.Positions = append(scan.Positions, position)
	}
	g := &builder{}
	e = g.substitute(g.scan(scan), e)
	p := g.printer(Variant{})
	p.literal = true
	text := p.expr.SQL(e)
	return Template(text).Fill(p.out.Columns, nil)
}
