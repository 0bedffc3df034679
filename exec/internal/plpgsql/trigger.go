package plpgsql

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// triggerVariables are those that a trigger's function starts with.
type triggerVariables struct {
	old, new, operation *variable
	// fixed are those that say which trigger it is, and fixedValues are theirs for the trigger last.
	fixed       []*variable
	fixedValues []vector.Value
	last        *plan.Trigger
	// tables are the numbers of the old and the new transition table.
	tables [2]*variable
}

func (c *compiler) declareTrigger() {
	if len(c.Params) > 0 {
		c.fail(pgerr.New(pgerr.InvalidFunctionDefinition, "trigger functions cannot have declared arguments").
			WithHint("The arguments of the trigger can be accessed through TG_NARGS and TG_ARGV instead."))
	}
	t := &triggerVariables{
		old:       c.declare("old", types.Record),
		new:       c.declare("new", types.Record),
		operation: c.declare("tg_op", types.Text),
	}
	texts, _ := types.ArrayOf(types.Text)
	t.fixed = []*variable{
		c.declare("tg_name", types.Name), c.declare("tg_when", types.Text), c.declare("tg_level", types.Text),
		c.declare("tg_relid", types.OIDType), c.declare("tg_relname", types.Name),
		c.declare("tg_table_name", types.Name), c.declare("tg_table_schema", types.Name),
		c.declare("tg_nargs", types.Int4), c.declare("tg_argv", texts),
	}
	t.tables, c.trigger = [2]*variable{c.declare("", types.Int8), c.declare("", types.Int8)}, t
}

func (c *compiler) declareEventTrigger() {
	if len(c.Params) > 0 {
		c.fail(pgerr.New(pgerr.InvalidFunctionDefinition, "event trigger functions cannot have declared arguments"))
	}
	c.event, c.tag = c.declare("tg_event", types.Text), c.declare("tg_tag", types.Text)
}

func fixedValues(call *routine.TriggerCall) []vector.Value {
	text, arguments := vector.StringValue, vector.Null
	if len(call.Args) > 0 {
		array := types.Array{Dimensions: []types.Dimension{{Length: int32(len(call.Args))}}}
		for _, arg := range call.Args {
			array.Elements = append(array.Elements, text(arg))
		}
		arguments = array.Value()
	}
	return []vector.Value{
		text(call.Name), text(call.Firing.Timing()), text(call.Firing.Level()), vector.IntValue(int64(call.Table.OID)),
		text(call.Table.Name), text(call.Table.Name), text(call.Table.SchemaName), vector.IntValue(int64(len(call.Args))), arguments,
	}
}

func (f *function) enterTrigger(call *routine.TriggerCall) {
	t := f.trigger
	if t.last != call.Trigger {
		t.last, t.fixedValues = call.Trigger, fixedValues(call)
	}
	for i, v := range t.fixed {
		f.state.Values[v.index] = t.fixedValues[i]
	}
	f.state.Values[t.old.index], f.state.Values[t.new.index], f.state.Values[t.operation.index] = call.Old, call.New, vector.StringValue(call.Event.Events()[0])
	f.kinds[t.old.index], f.kinds[t.new.index] = f.Returns, f.Returns
	if call.Transition != nil {
		f.state.Values[t.tables[0].index] = vector.IntValue(call.Transition.Old.Number)
		f.state.Values[t.tables[1].index] = vector.IntValue(call.Transition.New.Number)
	}
}

// Table implements binder.Variables.
func (f *function) Table(name string) (binder.Variable, bool) {
	if f.call.Trigger == nil {
		return binder.Variable{}, false
	}
	i := slices.Index([]string{f.call.Trigger.OldTable, f.call.Trigger.NewTable}, name)
	if i < 0 {
		return binder.Variable{}, false
	}
	return binder.Variable{Index: f.trigger.tables[i].index, Type: f.call.Trigger.Table.Row}, true
}
