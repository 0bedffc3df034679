package binder

import (
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
)

func content(node *pg.Node) protoreflect.Message {
	m := node.ProtoReflect()
	return m.Get(m.WhichOneof(m.Descriptor().Oneofs().Get(0))).Message()
}

// Location is where a node starts in the statement's text, or -1.
func Location(node *pg.Node) int32 {
	if node.GetNode() == nil {
		return -1
	}
	var first *pg.Node
	switch n := node.Node.(type) {
	case *pg.Node_AExpr:
		first = n.AExpr.Lexpr
	case *pg.Node_TypeCast:
		first = n.TypeCast.Arg
	}
	at, m := int32(-1), content(node)
	if field := m.Descriptor().Fields().ByName("location"); field != nil {
		at = int32(m.Get(field).Int())
	}
	if inner := Location(first); inner >= 0 && (at < 0 || inner < at) {
		return inner
	}
	return at
}

// at points err at a location, unless it has one.
func at(err error, location int32) error {
	if err == nil {
		return nil
	}
	return pgerr.From(err).At(location)
}

// spellings has the nodes whose own names would not tell a user what is meant.
var spellings = map[string]string{
	"CreateTrig": "CREATE TRIGGER", "CreateEventTrig": "CREATE EVENT TRIGGER", "Rule": "CREATE RULE", "CompositeType": "CREATE TYPE",
	"CreateEnum": "CREATE TYPE", "CreateRange": "CREATE TYPE", "CreateStats": "CREATE STATISTICS", "CreateFdw": "CREATE FOREIGN DATA WRAPPER",
	"NamedArgExpr":     "a named argument",
	"RangeTableSample": "TABLESAMPLE", "RangeTableFunc": "XMLTABLE", "Grant": "GRANT or REVOKE",
}

var wordStart = regexp.MustCompile(`([a-z_])([A-Z])`)

// Describe names the kind of a statement or an expression, for a message that it is not supported.
func Describe(node *pg.Node) string {
	name := strings.TrimSuffix(string(content(node).Descriptor().Name()), "Stmt")
	if kind := node.GetDefineStmt().GetKind(); kind != 0 {
		return "CREATE " + strings.TrimPrefix(kind.String(), "OBJECT_")
	} else if words, ok := spellings[name]; ok {
		return words
	}
	return strings.ToUpper(wordStart.ReplaceAllString(strings.TrimPrefix(name, "A_"), "$1 $2"))
}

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
		return catalog.QualifiedName{}, errSyntax("improper qualified name (too many dotted names): %s", strings.Join(parts, "."))
	}
	var padded [3]string
	copy(padded[3-len(parts):], parts)
	return catalog.QualifiedName{Database: padded[0], Schema: padded[1], Name: padded[2]}, nil
}

// builtinName reads the name of a type, a function or an operator. It reports false if the name is outside pg_catalog.
func (b *Binder) builtinName(nodes []*pg.Node) (name catalog.QualifiedName, builtin bool, err error) {
	if name, err = DottedName(Strings(nodes)); err != nil {
		return name, false, err
	}
	if name.Schema == "" || name.Schema == "pg_catalog" || name.Schema == "information_schema" && strings.HasPrefix(name.Name, "_pg_") {
		return name, true, b.Resolver.CheckDatabase(name)
	}
	if b.Resolver.Schema(name.Schema) == nil {
		err = pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name.Schema)
	}
	return name, false, err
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
	case *pg.Node_MinMaxExpr:
		return strings.ToLower(strings.TrimPrefix(n.MinMaxExpr.Op.String(), "IS_")), true
	case *pg.Node_SqlvalueFunction:
		return keywordFunctionName(n.SqlvalueFunction), true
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

func keywordFunctionName(f *pg.SQLValueFunction) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(f.Op.String(), "SVFOP_"), "_N"))
}
