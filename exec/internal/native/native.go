// Package native has the built-in functions that need what only a routine is given: a trigger's rows, or statements of its own to run.
// They are routines of pg_catalog in the language "internal", whose body names their Go function.
package native

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// body runs one call.
type body func(routine.Call) (vector.Value, error)

type definition struct {
	// oid is stored in triggers and views, and so never changes.
	oid     types.OID
	name    string
	params  []catalog.Parameter
	result  types.Type
	newBody func(routine.Session, routine.Shape) body
}

var definitions = []definition{
	{15000, "tsvector_update_trigger", nil, types.Trigger, newVectorUpdater},
	{15001, "tsvector_update_trigger_column", nil, types.Trigger, newVectorUpdater},
	{15002, "ts_stat", append([]catalog.Parameter{input("query", types.Text)}, statistics...), types.Record, newWordCounter},
	{15003, "ts_stat", append([]catalog.Parameter{input("query", types.Text), input("weights", types.Text)}, statistics...), types.Record, newWordCounter},
	{15004, "ts_rewrite", []catalog.Parameter{input("", types.TSQuery), input("", types.Text)}, types.TSQuery, newRewriter},
	{15005, "suppress_redundant_updates_trigger", nil, types.Trigger, newUpdateSuppressor},
	{15006, "pg_event_trigger_ddl_commands", commandColumns, types.Record, newCommandLister},
	{15007, "pg_event_trigger_dropped_objects", droppedColumns, types.Record, newDropLister},
}

// extensionTriggers has the trigger functions that extensions bring, whose OIDs differ in each database.
var extensionTriggers = map[string]func(routine.Session, routine.Shape) body{"moddatetime": newTimeStamper}

func input(name string, t types.Type) catalog.Parameter {
	return catalog.Parameter{Name: name, Type: t, Mode: catalog.In}
}

// Routines returns them for the catalog. Those that return record return a set.
func Routines() (all []catalog.Object) {
	for _, d := range definitions {
		all = append(all, &catalog.Routine{
			Header: catalog.Header{OID: d.oid, Scope: catalog.SystemSchema, Name: d.name}, Kind: catalog.Function,
			Language: catalog.LanguageInternal, Body: d.name, Params: d.params, Result: d.result, ReturnsSet: d.result.Is(types.Record),
			Volatility: 'v', Parallel: 'u', Strict: d.params != nil, Cost: 1,
		})
	}
	return all
}

// instance implements routine.Instance.
type instance struct {
	body body
	name string
}

func (i instance) Run(call routine.Call) (vector.Value, error) { return i.body(call) }
func (instance) Current() bool                                 { return true }
func (i instance) Where() string                               { return "function " + i.name }

// New returns an instance of one.
func New(s routine.Session, shape routine.Shape) (routine.Instance, error) {
	if newBody := extensionTriggers[shape.Body]; newBody != nil {
		return instance{newBody(s, shape), shape.Name}, nil
	}
	for _, d := range definitions {
		if d.oid == shape.OID {
			return instance{d.newBody(s, shape), d.name}, nil
		}
	}
	return nil, pgerr.Internal("function %s is not built in", shape.Name)
}

// query runs a user's query, whose columns must be of one type, and passes on each row that has no NULL.
func query(s routine.Session, sql string, of types.Type, width int, wrong error, visit func([]vector.Value) error) error {
	statements, err := parser.Parse(sql)
	if err != nil {
		return err
	} else if len(statements) != 1 {
		return pgerr.New(pgerr.InvalidCursorDefinition, "cannot open multi-query plan as cursor")
	}
	fits := func(columns []plan.Output) bool {
		return len(columns) == width && !slices.ContainsFunc(columns, func(c plan.Output) bool { return !c.Type.Base().Is(of) })
	}
	var row []vector.Value
	outcome, err := s.Prepare(statements[0], sql, nil).Run(nil, func(columns []plan.Output, b *vector.Batch) error {
		if !fits(columns) {
			return wrong
		}
		for _, i := range b.Rows {
			if row = routine.ValuesAt(row[:0], b.Cols, i); slices.ContainsFunc(row, builtin.IsNull) {
				continue
			} else if err := visit(row); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && !fits(outcome.Columns) {
		return wrong
	}
	return err
}
