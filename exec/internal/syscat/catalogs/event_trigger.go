package catalogs

import (
	"strings"

	calls "github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/deparse"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
)

const pgEventTrigger = 3466

func init() { syscat.Define(pgEventTrigger, "pg_event_trigger", eventTriggerRows) }

type eventTriggerRow struct {
	OID               types.OID
	Evtname, Evtevent column.Name
	Evtowner, Evtfoid types.OID
	Evtenabled        column.Char
	Evttags           []string
}

func eventTriggerRows(s *syscat.Snapshot) []eventTriggerRow {
	return syscat.Convert(syscat.Every[*catalog.EventTrigger](s), func(t *catalog.EventTrigger) eventTriggerRow {
		return eventTriggerRow{t.OID, column.Name(t.Name), column.Name(t.Event), s.OwnerOf(t), t.Function, column.Char(t.Enabled), t.Tags}
	})
}

var objectTypes = map[catalog.Class]string{
	catalog.ClassSchema: "schema", catalog.ClassIndex: "index", catalog.ClassSequence: "sequence", catalog.ClassConstraint: "table constraint",
	catalog.ClassExtension: "extension", catalog.ClassCollation: "collation", catalog.ClassServer: "server", catalog.ClassUserMapping: "user mapping",
	catalog.ClassType: "type", catalog.ClassTrigger: "trigger", catalog.ClassPolicy: "policy", catalog.ClassStatistics: "statistics object",
	catalog.ClassOperator: "operator", catalog.ClassCast: "cast", catalog.ClassOperatorClass: "operator class", catalog.ClassPublication: "publication",
	catalog.ClassSearchConfiguration: "text search configuration", catalog.ClassSearchDictionary: "text search dictionary",
}

// Identify names an object, or a column of it, for event triggers. The OID is 0 if they are not told of its kind.
func Identify(names catalog.Resolver, object catalog.Object, column catalog.ColumnID) calls.EventObject {
	h := object.Head()
	o := calls.EventObject{Class: addressOf(object).class, OID: h.OID, Type: objectTypes[object.Class()], Name: h.Name, Address: []string{h.Name}, Temporary: h.Temporary}
	holder := names.Object(h.Scope)
	table, isPart := holder.(*catalog.Table)
	if isPart {
		o.Name, o.Address, holder = "", []string{table.Name, h.Name}, names.Object(table.Scope)
	}
	if schema, ok := holder.(*catalog.Schema); ok {
		if o.Schema = schema.Name; schema.Temporary {
			o.Schema = "pg_temp"
		}
		o.Address = append([]string{o.Schema}, o.Address...)
	}
	names.SearchPath = nil // so that every name is qualified
	style, suffix := deparse.Style{Names: names}, ""
	switch x := object.(type) {
	case *catalog.Table:
		if o.Type = tableWords[x.Relkind()]; column != 0 {
			o.Type, o.Column, o.Name, o.Address = o.Type+" column", column, "", append(o.Address, x.ColumnOf(column).Name)
		}
	case *catalog.Routine:
		o.Type = map[catalog.RoutineKind]string{catalog.Function: "function", catalog.Procedure: "procedure", catalog.Aggregate: "aggregate"}[x.Kind]
		for _, t := range x.Signature() {
			spelled := style.Type(t)
			if !t.Created() && strings.TrimSuffix(spelled, "[]") == strings.TrimPrefix(t.Name, "_") && quote.QuoteIdent(t.Name) == t.Name {
				spelled = "pg_catalog." + spelled
			}
			o.Arguments = append(o.Arguments, spelled)
		}
		o.Name, suffix = "", "("+strings.Join(o.Arguments, ",")+")"
	case *catalog.Schema:
		if x.Temporary {
			o.Type = ""
		}
	}
	parts := syscat.Convert(o.Address, quote.QuoteIdent)
	if o.Identity = strings.Join(parts, ".") + suffix; isPart {
		o.Identity = parts[2] + " on " + strings.Join(parts[:2], ".")
	}
	if o.Type == "" {
		o.OID = 0
	}
	return o
}
