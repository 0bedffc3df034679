package syntax

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
)

// Strings returns the text of a list of String nodes.
func Strings(nodes []*pg.Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.GetString_().GetSval()
	}
	return names
}

// TableName returns the name in a RangeVar.
func TableName(r *pg.RangeVar) catalog.QualifiedName {
	return catalog.QualifiedName{Database: r.Catalogname, Schema: r.Schemaname, Name: r.Relname}
}

// DottedName reads a name of one to three parts.
func DottedName(parts []string) (catalog.QualifiedName, error) {
	if len(parts) > 3 {
		return catalog.QualifiedName{}, pgerr.New(pgerr.SyntaxError,
			"improper qualified name (too many dotted names): %s", strings.Join(parts, "."))
	}
	var padded [3]string
	copy(padded[3-len(parts):], parts)
	return catalog.QualifiedName{Database: padded[0], Schema: padded[1], Name: padded[2]}, nil
}

// ColumnName is the name that PostgreSQL gives to a result column that has no alias.
func ColumnName(node *pg.Node) string {
	if name, _ := nameOf(node); name != "" {
		return name
	}
	return "?column?"
}

// nameOf also reports whether the name is firm, or yields to that of a cast around it.
func nameOf(node *pg.Node) (name string, firm bool) {
	last := func(nodes []*pg.Node) (name string) {
		for _, n := range nodes {
			if n.GetString_() != nil {
				name = n.GetString_().Sval
			}
		}
		return name
	}
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return last(n.ColumnRef.Fields), true
	case *pg.Node_AIndirection:
		if name = last(n.AIndirection.Indirection); name != "" {
			return name, true
		}
		return nameOf(n.AIndirection.Arg)
	case *pg.Node_FuncCall:
		return last(n.FuncCall.Funcname), true
	case *pg.Node_AExpr:
		if n.AExpr.Kind == pg.A_Expr_Kind_AEXPR_NULLIF {
			return "nullif", true
		}
	case *pg.Node_TypeCast:
		if name, firm = nameOf(n.TypeCast.Arg); !firm {
			name = last(n.TypeCast.TypeName.Names)
		}
	case *pg.Node_CollateClause:
		return nameOf(n.CollateClause.Arg)
	case *pg.Node_CaseExpr:
		if name, firm = nameOf(n.CaseExpr.Defresult); !firm {
			name = "case"
		}
	case *pg.Node_SubLink:
		return subqueryName(n.SubLink)
	case *pg.Node_AArrayExpr:
		return "array", true
	case *pg.Node_RowExpr:
		return "row", true
	case *pg.Node_CoalesceExpr:
		return "coalesce", true
	case *pg.Node_GroupingFunc:
		return "grouping", true
	case *pg.Node_JsonObjectConstructor:
		return "json_object", true
	case *pg.Node_JsonArrayConstructor, *pg.Node_JsonArrayQueryConstructor:
		return "json_array", true
	case *pg.Node_JsonObjectAgg:
		return "json_objectagg", true
	case *pg.Node_JsonArrayAgg:
		return "json_arrayagg", true
	case *pg.Node_MinMaxExpr:
		return strings.ToLower(strings.TrimPrefix(n.MinMaxExpr.Op.String(), "IS_")), true
	case *pg.Node_SqlvalueFunction:
		return KeywordFunctionName(n.SqlvalueFunction), true
	}
	return name, firm
}

func subqueryName(link *pg.SubLink) (string, bool) {
	switch link.SubLinkType {
	case pg.SubLinkType_EXISTS_SUBLINK:
		return "exists", true
	case pg.SubLinkType_ARRAY_SUBLINK:
		return "array", true
	case pg.SubLinkType_EXPR_SUBLINK:
		query := link.Subselect.GetSelectStmt()
		for query.Larg != nil {
			query = query.Larg
		}
		if len(query.TargetList) == 0 {
			return "column1", true
		}
		target := query.TargetList[0].GetResTarget()
		if target.Name != "" {
			return target.Name, true
		}
		return ColumnName(target.Val), true
	}
	return "", false
}

// KeywordFunctionName names a function that is written without parentheses, such as current_date.
func KeywordFunctionName(f *pg.SQLValueFunction) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(f.Op.String(), "SVFOP_"), "_N"))
}

// SortDirection is the direction of an item of ORDER BY, which an operator after USING may give.
func SortDirection(by *pg.SortBy) pg.SortByDir {
	if n := len(by.UseOp); n > 0 && strings.Contains(by.UseOp[n-1].GetString_().GetSval(), ">") {
		return pg.SortByDir_SORTBY_DESC
	}
	return by.SortbyDir
}
