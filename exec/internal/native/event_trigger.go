package native

import (
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func output(name string, t types.Type) catalog.Parameter {
	return catalog.Parameter{Name: name, Type: t, Mode: catalog.Out}
}

var (
	// The last column is always NULL. In PostgreSQL only C can read it.
	commandColumns = []catalog.Parameter{
		output("classid", types.OIDType), output("objid", types.OIDType), output("objsubid", types.Int4), output("command_tag", types.Text),
		output("object_type", types.Text), output("schema_name", types.Text), output("object_identity", types.Text),
		output("in_extension", types.Bool), output("command", types.Text),
	}
	droppedColumns = []catalog.Parameter{
		output("classid", types.OIDType), output("objid", types.OIDType), output("objsubid", types.Int4),
		output("original", types.Bool), output("normal", types.Bool), output("is_temporary", types.Bool),
		output("object_type", types.Text), output("schema_name", types.Text), output("object_name", types.Text), output("object_identity", types.Text),
		output("address_names", builtin.ArrayType(types.Text)), output("address_args", builtin.ArrayType(types.Text)),
	}
)

func newCommandLister(s routine.Session, shape routine.Shape) body {
	return listEvent(s, shape, catalog.CommandEnd, func(o routine.EventObject) []vector.Value {
		return []vector.Value{
			vector.StringValue(o.Tag), vector.StringValue(o.Type), textOrNull(o.Schema), textOrNull(o.Identity), vector.BoolValue(false), vector.Null,
		}
	})
}

func newDropLister(s routine.Session, shape routine.Shape) body {
	return listEvent(s, shape, catalog.SQLDrop, func(o routine.EventObject) []vector.Value {
		return []vector.Value{
			vector.BoolValue(o.Named), vector.BoolValue(o.Cascaded), vector.BoolValue(o.Temporary),
			vector.StringValue(o.Type), textOrNull(o.Schema), textOrNull(o.Name), textOrNull(o.Identity), textArray(o.Address), textArray(o.Arguments),
		}
	})
}

// listEvent gives a row for each object of one kind of event: its address, and then the other columns.
func listEvent(s routine.Session, shape routine.Shape, name string, others func(routine.EventObject) []vector.Value) body {
	return func(call routine.Call) (_ vector.Value, err error) {
		event := s.Event()
		if event == nil || event.Name != name && name == catalog.SQLDrop {
			return vector.Null, pgerr.New(pgerr.EventTriggerProtocolViolated, "%s() can only be called in a %s event trigger function", shape.Name, name)
		}
		for i := 0; i < len(event.Objects) && event.Name == name && err == nil; i++ {
			o, address := event.Objects[i], []vector.Value{vector.Null, vector.Null, vector.Null}
			if o.OID != 0 {
				address = []vector.Value{vector.IntValue(int64(o.Class)), vector.IntValue(int64(o.OID)), vector.IntValue(int64(o.Column))}
			}
			err = call.Set(routine.Row(shape.Returns, append(address, others(o)...)))
		}
		return vector.Null, err
	}
}

func textOrNull(text string) vector.Value {
	if text == "" {
		return vector.Null
	}
	return vector.StringValue(text)
}

func textArray(texts []string) vector.Value {
	array := types.Array{Dimensions: []types.Dimension{{Length: int32(len(texts)), Lower: 1}}}
	for _, text := range texts {
		array.Elements = append(array.Elements, vector.StringValue(text))
	}
	return array.Value()
}
