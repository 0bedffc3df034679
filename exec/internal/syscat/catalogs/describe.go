package catalogs

import (
	"fmt"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

func init() {
	syscat.DefineTextFunction("pg_describe_object(oid, oid, int4) text", func(c syscat.Call) (string, error) {
		if syscat.Table(c.OID(0)) == nil && c.OID(0) != 0 {
			return "", pgerr.New(pgerr.InvalidParameterValue, "unrecognized object class: %d", c.OID(0))
		}
		return describe(c, address{c.OID(0), c.OID(1), catalog.ColumnID(c.Args[2].Word)}), nil
	})
}

var (
	tableWords = map[catalog.TableKind]string{
		catalog.Heap:         "table",
		catalog.Partitioned:  "table",
		catalog.System:       "table",
		catalog.Foreign:      "foreign table",
		catalog.View:         "view",
		catalog.Materialized: "materialized view",
		catalog.Composite:    "composite type",
	}
	catalogWords = map[types.OID]string{
		pgAuthID:        "role",
		pgStatistics:    "statistics object",
		pgEventTrigger:  "event trigger",
		pgPublication:   "publication",
		pgDatabase:      "database",
		pgNamespace:     "schema",
		pgExtension:     "extension",
		pgWrapper:       "foreign-data wrapper",
		pgForeignServer: "server",
	}
)

// describe names an object in words, or returns "" if there is none.
func describe(s syscat.Reader, a address) string {
	names := s.Names()
	spelled := func(word string, reg types.Type) string {
		if text, found := ObjectName(s, reg, a.id); found {
			return word + " " + text
		}
		return ""
	}
	within := func(what string, holder address) string {
		if text := describe(s, holder); text != "" {
			return what + " " + text
		}
		return ""
	}
	switch a.class {
	case pgType:
		return spelled("type", types.Regtype)
	case pgCollation:
		return spelled("collation", types.Regcollation)
	case pgProc:
		return spelled("function", types.Regprocedure)
	case pgTSConfig:
		return spelled("text search configuration", types.Regconfig)
	case pgTSDict:
		return spelled("text search dictionary", types.Regdictionary)
	case pgDefaultACL:
		return describeDefaultACL(names.Catalog, a.id)
	case pgRewrite:
		return within("rule _RETURN on", address{class: pgClass, id: a.id})
	case pgAttrdef:
		return within("default value for", address{pgClass, a.id / beyondLastColumn, catalog.ColumnID(a.id % beyondLastColumn)})
	}
	found := names.Object(a.id)
	if found == nil && a.class == pgConstraint {
		if domain := domainWithCheck(names.Catalog, a.id); domain != nil {
			return "constraint " + domainCheck(domain, a.id).Name
		}
	}
	if found == nil || addressOf(found).class != a.class && (a.class != pgWrapper || found.Class() != catalog.ClassExtension) {
		return ""
	}
	switch o := found.(type) {
	case *catalog.Table:
		if a.column == 0 {
			return spelled(tableWords[o.Relkind()], types.Regclass)
		} else if position := o.PositionOf(a.column); position >= 0 {
			return within("column "+o.Columns[position].Name+" of", addressOf(o))
		}
		return ""
	case *catalog.Index:
		return spelled("index", types.Regclass)
	case *catalog.Sequence:
		return spelled("sequence", types.Regclass)
	case *catalog.Constraint:
		return within("constraint "+o.Name+" on", address{class: pgClass, id: o.Scope})
	case *catalog.Policy:
		return within("policy "+o.Name+" on", address{class: pgClass, id: o.Scope})
	case *catalog.Operator:
		return spelled("operator", types.Regoperator)
	case *catalog.Cast:
		return fmt.Sprintf("cast from %s to %s", syscat.StyleOf(s).Type(o.Source), syscat.StyleOf(s).Type(o.Target))
	case *catalog.UserMapping:
		return within(fmt.Sprintf("user mapping for %s on", o.Name), address{class: pgForeignServer, id: o.Scope})
	}
	return catalogWords[a.class] + " " + found.Head().Name
}
