package syscat

import (
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// call is one call of a function.
type call struct {
	Reader
	site *builtin.Site
	args []vector.Value
}

// live is for functions that are volatile or SessionOnly, which never run in workers.
func (c call) live() Session { return c.Reader.(Session) }

func (c call) oid(i int) oid { return oid(c.args[i].Word) }

// flag is the last argument, if that is a boolean.
func (c call) flag() bool {
	last := len(c.args) - 1
	return c.site.Args[last].Is(types.Bool) && c.args[last].True()
}

// object returns the object that the first argument names, or nil.
func object[T catalog.Object](c call) T { return catalog.Get[T](c.Names().Catalog, c.oid(0)) }

// declare registers a function by a signature such as "f(oid, bool?) text volatile". An argument with a question mark
// may be left out, with all after it. The result may be followed by "volatile", or by "lax" to be called on NULL.
// Otherwise the function is stable and strict.
func declare(signature string, complete func(*builtin.Function)) {
	called, rest, _ := strings.Cut(signature, "(")
	args, rest, _ := strings.Cut(rest, ")")
	f := builtin.Function{
		Name:         called,
		Result:       typeNamed(strings.Fields(rest)[0]),
		Volatility:   builtin.Stable,
		CalledOnNull: strings.HasSuffix(rest, " lax"),
	}
	if strings.HasSuffix(rest, " volatile") {
		f.Volatility = builtin.Volatile
	}
	complete(&f)
	for arg := range strings.FieldsSeq(strings.ReplaceAll(args, ",", "")) {
		arg, mayEnd := strings.CutSuffix(arg, "?")
		if mayEnd {
			builtin.Register(f)
		}
		f.Args = append(f.Args, typeNamed(arg))
	}
	builtin.Register(f)
}

func newCall(site *builtin.Site, args []vector.Value) call {
	session, _ := site.Session.(Reader)
	return call{session, site, args}
}

func function(signature string, body func(call) (vector.Value, error)) {
	declare(signature, func(f *builtin.Function) {
		f.Impl = builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) { return body(newCall(site, args)) })
	})
}

// textFunction is for a function whose result is text, or NULL in place of an empty one.
func textFunction(signature string, body func(call) (string, error)) {
	function(signature, func(c call) (vector.Value, error) {
		text, err := body(c)
		return vector.Value{Bytes: []byte(text), Null: text == ""}, err
	})
}

// constant is for a function that has only one answer here.
func constant(value vector.Value, signatures ...string) {
	for _, signature := range signatures {
		function(signature, func(call) (vector.Value, error) { return value, nil })
	}
}

// tableFunction is for a function that returns rows, whose columns are listed as "name type, ...". body returns all their values.
func tableFunction(signature, columns string, body func(call) ([]vector.Value, error)) {
	declare(signature, func(f *builtin.Function) { returnRows(f, columns, body) })
}

func returnRows(f *builtin.Function, columns string, body func(call) ([]vector.Value, error)) {
	f.Table = builtin.Listed(func(_ []vector.Value, site *builtin.Site, args []vector.Value) ([]vector.Value, error) {
		return body(newCall(site, args))
	})
	f.Table.Columns = fieldsOf(columns)
}

func fieldsOf(columns string) (fields []types.Field) {
	for column := range strings.SplitSeq(columns, ", ") {
		called, t, _ := strings.Cut(column, " ")
		fields = append(fields, types.Field{Name: called, Type: typeNamed(t)})
	}
	return fields
}

func oidValue(id oid) vector.Value { return vector.Value{Word: int64(id), Null: id == 0} }

// rowsFunction is for a function that returns the rows of a live relation.
func rowsFunction(called string, of oid) {
	r := relations[of]
	declare(called+"() record", func(f *builtin.Function) {
		f.SessionOnly = true
		f.Table = builtin.Listed(func(values []vector.Value, site *builtin.Site, args []vector.Value) ([]vector.Value, error) {
			session := newCall(site, args).live()
			rows := r.list(&snapshot{Catalog: session.Names().Catalog, database: session.Names().Database}, session)
			for i := range rows.Len() {
				for position := range r.table.Columns {
					values = append(values, sqlValue(rows.Index(i).Field(position), session))
				}
			}
			return values, nil
		})
		f.Table.Columns = convert(r.table.Columns, func(c catalog.Column) types.Field { return types.Field{Name: c.Name, Type: c.Type} })
	})
}

// field reads a field of an argument that is a row.
func (c call) field(i int, called string, t types.Type) (vector.Value, error) {
	row := c.site.Args[i]
	position := slices.IndexFunc(row.Fields, func(f types.Field) bool { return f.Name == called && f.Type.Is(t) })
	if position >= 0 {
		for field, value := range row.FieldsOf(c.args[i]) {
			if position--; position < 0 && field.Type.Is(t) {
				return value, nil
			}
		}
	}
	return vector.Null, pgerr.New(pgerr.DatatypeMismatch, `argument %d has no field "%s" of type %s`, i+1, called, t)
}
