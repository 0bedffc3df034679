package builtin

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tributarydb/tributary/sql/types"
)

type castKey struct{ from, to types.OID }

// registry is the table. Init functions fill it, and it never changes afterwards.
// Its lists are sorted by signature, so nothing depends on the order in which packages are initialized.
type registry struct {
	all              []*Function
	named, operators map[string][]*Function
	casts            map[castKey]*Function
	// members has the functions and the operators of extensions, which are not among those above.
	members map[string][]*Function
	// subscripts has the function that a subscript of each type calls. No name leads to it.
	subscripts map[types.OID]*Function
	// complete is set once every family has registered its rows.
	complete bool
}

var table = registry{
	named: map[string][]*Function{}, operators: map[string][]*Function{}, members: map[string][]*Function{}, casts: map[castKey]*Function{},
	subscripts: map[types.OID]*Function{},
}

// Register adds rows to the table. Only an init function may call it.
// It panics if a name, an operator or a cast would have two rows for the same argument types.
func Register(functions ...Function) {
	for i := range functions {
		table.add(&functions[i])
	}
}

func (r *registry) add(f *Function) {
	if f.Subscripts {
		r.subscripts[f.Args[0].OID] = f
		return
	}
	f.Infallible = f.Infallible || f.Compare != 0 || f.Cast != NotACast && f.Impl == nil
	f.Shippable = f.Shippable || f.Compare != 0 || f.Cast != NotACast && f.Volatility == Immutable
	named, operators := r.named, r.operators
	if f.Extension != "" { // a shard may lack it, or have it in another schema
		named, operators, f.Shippable = r.members, r.members, false
	}
	if f.Ctypes != nil {
		addCtypes(f)
	}
	r.all = insert(r.all, f, bySignature)
	if f.Name != "" {
		named[f.Name] = insert(named[f.Name], f, byArguments)
	}
	if f.Op != "" {
		operators[f.Op] = insert(operators[f.Op], f, byArguments)
	}
	if f.Cast != NotACast {
		key := castKey{f.Args[0].OID, f.Result.OID}
		if r.casts[key] != nil {
			panic(fmt.Sprintf("builtin: the cast from %s to %s is declared twice", f.Args[0], f.Result))
		}
		r.casts[key] = f
	}
}

func insert(sorted []*Function, f *Function, order func(a, b *Function) int) []*Function {
	at, found := slices.BinarySearchFunc(sorted, f, order)
	if found {
		panic(fmt.Sprintf("builtin: %s%v is declared twice", cmp.Or(f.Name, f.Op), f.Args))
	}
	return slices.Insert(sorted, at, f)
}

func byArguments(a, b *Function) int {
	return slices.CompareFunc(a.Args, b.Args, func(x, y types.Type) int { return cmp.Compare(x.OID, y.OID) })
}

func bySignature(a, b *Function) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Op, b.Op), byArguments(a, b), cmp.Compare(a.Result.OID, b.Result.OID),
		cmp.Compare(a.Extension, b.Extension))
}

// MarkComplete opens the table to look-ups. Only package builtin/all, which imports every family, calls it.
func MarkComplete() { table.complete = true }

func completeTable() *registry {
	if !table.complete {
		panic("builtin: the table is read by a program that does not import sql/builtin/all")
	}
	return &table
}

// All lists the whole table.
func All() []*Function { return completeTable().all }

// Named lists the overloads of a function.
func Named(name string) []*Function { return completeTable().named[name] }

// Operators lists the overloads of an operator, prefix and binary.
func Operators(op string) []*Function { return completeTable().operators[op] }

// Members lists the overloads that extensions have of a function or an operator.
func Members(name string) []*Function { return completeTable().members[name] }

// Subscripting returns the function that x[i] calls for an x of some type, or nil.
func Subscripting(t types.Type) *Function { return completeTable().subscripts[t.OID] }

// FindCast returns the cast between two types, or nil.
// Casts through the text forms, and between arrays, are the binder's and are not listed.
func FindCast(from, to types.Type) *Function { return completeTable().casts[castKey{from.OID, to.OID}] }
