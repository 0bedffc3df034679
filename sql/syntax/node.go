// Package syntax reads parse trees, as far as that takes no catalog: names, options, locations and kinds of node.
// It never changes a tree. It is not offered as API.
package syntax

import (
	"regexp"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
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

// spellings has the nodes whose own names would not tell a user what is meant.
var spellings = map[string]string{
	"AlterDatabaseRefreshColl": "ALTER DATABASE ... REFRESH COLLATION VERSION",
	"AlterEventTrig":           "ALTER EVENT TRIGGER",
	"AlterExtensionContents":   "ALTER EXTENSION",
	"AlterFdw":                 "ALTER FOREIGN DATA WRAPPER",
	"AlterObjectDepends":       "ALTER ... DEPENDS ON EXTENSION",
	"AlterOpFamily":            "ALTER OPERATOR FAMILY",
	"AlterStats":               "ALTER STATISTICS",
	"AlterTSConfiguration":     "ALTER TEXT SEARCH CONFIGURATION",
	"AlterTSDictionary":        "ALTER TEXT SEARCH DICTIONARY",
	"AlterTableMoveAll":        "ALTER ... ALL IN TABLESPACE",
	"AlterTableSpaceOptions":   "ALTER TABLESPACE",
	"AlterType":                "ALTER TYPE ... SET",
	"CompositeType":            "CREATE TYPE",
	"CreateAm":                 "CREATE ACCESS METHOD",
	"CreateEnum":               "CREATE TYPE",
	"CreateEventTrig":          "CREATE EVENT TRIGGER",
	"CreateFdw":                "CREATE FOREIGN DATA WRAPPER",
	"CreateOpClass":            "CREATE OPERATOR CLASS",
	"CreateOpFamily":           "CREATE OPERATOR FAMILY",
	"CreatePLang":              "CREATE LANGUAGE",
	"CreateRange":              "CREATE TYPE ... AS RANGE",
	"CreateStats":              "CREATE STATISTICS",
	"CreateTableSpace":         "CREATE TABLESPACE",
	"CreateTrig":               "CREATE TRIGGER",
	"DropTableSpace":           "DROP TABLESPACE",
	"Grant":                    "GRANT or REVOKE",
	"NamedArgExpr":             "a named argument",
	"RangeTableFunc":           "XMLTABLE",
	"RangeTableSample":         "TABLESAMPLE",
	"Rule":                     "CREATE RULE",
	"SecLabel":                 "SECURITY LABEL",
}

var wordStart = regexp.MustCompile(`([a-z_])([A-Z])`)

// Describe names the kind of a statement or an expression, for a message that it is not supported.
func Describe(node *pg.Node) string {
	name := strings.TrimSuffix(string(content(node).Descriptor().Name()), "Stmt")
	if kind := node.GetDefineStmt().GetKind(); kind != 0 {
		return "CREATE " + Keyword(kind)
	} else if words, ok := spellings[name]; ok {
		return words
	}
	return strings.ToUpper(wordStart.ReplaceAllString(strings.TrimPrefix(name, "A_"), "$1 $2"))
}

// keywords has the kinds of object that the parser spells in another way than statements do.
var keywords = map[pg.ObjectType]string{
	pg.ObjectType_OBJECT_FDW:             "FOREIGN DATA WRAPPER",
	pg.ObjectType_OBJECT_FOREIGN_SERVER:  "SERVER",
	pg.ObjectType_OBJECT_LARGEOBJECT:     "LARGE OBJECT",
	pg.ObjectType_OBJECT_MATVIEW:         "MATERIALIZED VIEW",
	pg.ObjectType_OBJECT_OPCLASS:         "OPERATOR CLASS",
	pg.ObjectType_OBJECT_OPFAMILY:        "OPERATOR FAMILY",
	pg.ObjectType_OBJECT_PARAMETER_ACL:   "PARAMETER",
	pg.ObjectType_OBJECT_STATISTIC_EXT:   "STATISTICS",
	pg.ObjectType_OBJECT_TSCONFIGURATION: "TEXT SEARCH CONFIGURATION",
	pg.ObjectType_OBJECT_TSDICTIONARY:    "TEXT SEARCH DICTIONARY",
	pg.ObjectType_OBJECT_TSPARSER:        "TEXT SEARCH PARSER",
	pg.ObjectType_OBJECT_TSTEMPLATE:      "TEXT SEARCH TEMPLATE",
}

// Keyword spells a kind of object as statements do.
func Keyword(kind pg.ObjectType) string {
	if words, ok := keywords[kind]; ok {
		return words
	}
	return strings.ReplaceAll(strings.TrimPrefix(kind.String(), "OBJECT_"), "_", " ")
}

// IsStar reports whether ref, which may be nil, is * or x.*.
func IsStar(ref *pg.ColumnRef) bool {
	return ref != nil && ref.Fields[len(ref.Fields)-1].GetAStar() != nil
}

// EndsInStar reports whether node is (x).*.
func EndsInStar(node *pg.Node) bool {
	steps := node.GetAIndirection().GetIndirection()
	return len(steps) > 0 && steps[len(steps)-1].GetAStar() != nil
}

// IntegerLiteral returns the value of a node that is a plain integer.
func IntegerLiteral(node *pg.Node) (int64, bool) {
	c := node.GetAConst()
	if c.GetIval() != nil {
		return int64(c.GetIval().Ival), true
	}
	n, err := strconv.ParseInt(c.GetSval().GetSval(), 10, 32)
	return n, err == nil
}

// Walk visits every message of a tree.
func Walk(root proto.Message, visit func(protoreflect.Message)) {
	_ = protorange.Range(root.ProtoReflect(), func(path protopath.Values) error { // the visitor never fails
		if m, ok := path.Index(-1).Value.Interface().(protoreflect.Message); ok {
			visit(m)
		}
		return nil
	})
}

// Mentions reports whether a statement names a table, or something else, without a schema.
func Mentions(stmt *pg.SelectStmt, name string) (found bool) {
	Walk(stmt, func(m protoreflect.Message) {
		r, _ := m.Interface().(*pg.RangeVar)
		found = found || r.GetRelname() == name && r.GetSchemaname() == ""
	})
	return found
}

// Unlocated returns a copy of a tree without its places in the text.
func Unlocated(node *pg.Node) proto.Message {
	copied := proto.Clone(node)
	Walk(copied, func(m protoreflect.Message) {
		if field := m.Descriptor().Fields().ByName("location"); field != nil {
			m.Clear(field)
		}
	})
	return copied
}
