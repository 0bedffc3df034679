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

// Call is one call of a function.
type Call struct {
	Reader
	Site *builtin.Site
	Args []vector.Value
}

// Live is for functions that are volatile or SessionOnly, which never run in workers.
func (c Call) Live() Session { return c.Reader.(Session) }

// OID reads an argument that is one.
func (c Call) OID(i int) types.OID { return types.OID(c.Args[i].Word) }

// Flag is the last argument, if that is a boolean.
func (c Call) Flag() bool {
	last := len(c.Args) - 1
	return c.Site.Args[last].Is(types.Bool) && c.Args[last].True()
}

// Object returns the object that the first argument names, or nil.
func Object[T catalog.Object](c Call) T { return catalog.Get[T](c.Names().Catalog, c.OID(0)) }

// Declare registers a function by a signature such as "f(oid, bool?) text volatile". An argument with a question mark
// may be left out, with all after it. The result may be followed by "volatile", or by "lax" to be called on NULL.
// Otherwise the function is stable and strict.
func Declare(signature string, complete func(*builtin.Function)) {
	called, rest, _ := strings.Cut(signature, "(")
	args, rest, _ := strings.Cut(rest, ")")
	f := builtin.Function{
		Name:         called,
		Result:       TypeNamed(strings.Fields(rest)[0]),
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
		f.Args = append(f.Args, TypeNamed(arg))
	}
	builtin.Register(f)
}

// NewCall is for a function that Declare completes by hand.
func NewCall(site *builtin.Site, args []vector.Value) Call {
	session, _ := site.Session.(Reader)
	return Call{session, site, args}
}

// DefineFunction is for a function that returns one value. Declare describes the signature.
func DefineFunction(signature string, body func(Call) (vector.Value, error)) {
	Declare(signature, func(f *builtin.Function) {
		f.Impl = builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) { return body(NewCall(site, args)) })
	})
}

// DefineTextFunction is for a function whose result is text, or NULL in place of an empty one.
func DefineTextFunction(signature string, body func(Call) (string, error)) {
	DefineFunction(signature, func(c Call) (vector.Value, error) {
		text, err := body(c)
		return vector.Value{Bytes: []byte(text), Null: text == ""}, err
	})
}

// DefineConstant is for a function that has only one answer here.
func DefineConstant(value vector.Value, signatures ...string) {
	for _, signature := range signatures {
		DefineFunction(signature, func(Call) (vector.Value, error) { return value, nil })
	}
}

// DefineTableFunction is for a function that returns rows, whose columns are listed as "name type, ...". body returns all their values.
func DefineTableFunction(signature, columns string, body func(Call) ([]vector.Value, error)) {
	Declare(signature, func(f *builtin.Function) { ReturnRows(f, columns, body) })
}

// ReturnRows completes a function as DefineTableFunction does.
func ReturnRows(f *builtin.Function, columns string, body func(Call) ([]vector.Value, error)) {
	f.Table = builtin.Listed(func(_ []vector.Value, site *builtin.Site, args []vector.Value) ([]vector.Value, error) {
		return body(NewCall(site, args))
	})
	f.Table.Columns = FieldsOf(columns)
}

// FieldsOf reads a list of the form "name type, ...".
func FieldsOf(columns string) (fields []types.Field) {
	for column := range strings.SplitSeq(columns, ", ") {
		called, t, _ := strings.Cut(column, " ")
		fields = append(fields, types.Field{Name: called, Type: TypeNamed(t)})
	}
	return fields
}

// OIDValue makes NULL of 0.
func OIDValue(id types.OID) vector.Value { return vector.Value{Word: int64(id), Null: id == 0} }

// DefineRowsFunction is for a function that returns the rows of a live relation.
func DefineRowsFunction(called string, of types.OID) {
	r := relations[of]
	Declare(called+"() record", func(f *builtin.Function) {
		f.SessionOnly = true
		f.Table = builtin.Listed(func(values []vector.Value, site *builtin.Site, args []vector.Value) ([]vector.Value, error) {
			session := NewCall(site, args).Live()
			rows := r.list(&Snapshot{Catalog: session.Names().Catalog, Database: session.Names().Database}, session)
			for i := range rows.Len() {
				for position := range r.table.Columns {
					values = append(values, sqlValue(rows.Index(i).Field(position), session))
				}
			}
			return values, nil
		})
		f.Table.Columns = Convert(r.table.Columns, func(c catalog.Column) types.Field { return types.Field{Name: c.Name, Type: c.Type} })
	})
}

// Field reads a field of an argument that is a row.
func (c Call) Field(i int, called string, t types.Type) (vector.Value, error) {
	row := c.Site.Args[i]
	position := slices.IndexFunc(row.Fields, func(f types.Field) bool { return f.Name == called && f.Type.Is(t) })
	if position >= 0 {
		for field, value := range row.FieldsOf(c.Args[i]) {
			if position--; position < 0 && field.Type.Is(t) {
				return value, nil
			}
		}
	}
	return vector.Null, pgerr.New(pgerr.DatatypeMismatch, `argument %d has no field "%s" of type %s`, i+1, called, t)
}
