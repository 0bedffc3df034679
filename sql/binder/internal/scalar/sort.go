package scalar

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// SortKeys binds an ORDER BY list.
func (b *Binder) SortKeys(nodes []*pg.Node, bind func(*pg.Node) (*expr.Expr, error)) (keys []plan.SortKey, err error) {
	for _, node := range nodes {
		by := node.GetSortBy()
		e, err := bind(by.Node)
		if err != nil {
			return nil, err
		}
		if e.Type.Order() == nil {
			return nil, pgerr.New(pgerr.UndefinedFunction, "could not identify an ordering operator for type %s", e.Type.Plain()).
				WithHint("Use an explicit ordering operator or modify the query.").At(syntax.Location(by.Node))
		}
		if e.Type.Collation == coerce.Indeterminate {
			return nil, pgerr.New(pgerr.CollationMismatch, "collation mismatch between implicit collations").
				WithHint("You can choose the collation by applying the COLLATE clause to one or both expressions.").At(syntax.Location(by.Node))
		}
		if by.SortbyDir == pg.SortByDir_SORTBY_USING {
			switch name := syntax.Strings(by.UseOp)[len(by.UseOp)-1]; name {
			case "<", ">":
			case "~<~", "~>~": // the order of the bytes
				if e.Type.Category != types.CategoryString {
					return nil, pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s %s %[1]s", e.Type.Plain(), name).At(by.Location)
				} else if e.Type.Collation.Linguistic() {
					e = expr.NewCollate(e.Uncollated(), types.NewCollation(types.CCollationOID, locale.Locale{}))
				}
			default:
				return nil, pgerr.New(pgerr.WrongObjectType, "operator %s is not a valid ordering operator", name).At(by.Location)
			}
		}
		keys = append(keys, plan.SortKey{Expr: e, Direction: Direction(syntax.SortDirection(by), by.SortbyNulls)})
	}
	return keys, nil
}

// Direction reads ASC or DESC, and NULLS FIRST or LAST.
func Direction(dir pg.SortByDir, nulls pg.SortByNulls) types.Direction {
	descending := dir == pg.SortByDir_SORTBY_DESC
	return types.Direction{
		Descending: descending,
		NullsFirst: nulls == pg.SortByNulls_SORTBY_NULLS_FIRST || descending && nulls != pg.SortByNulls_SORTBY_NULLS_LAST,
	}
}
