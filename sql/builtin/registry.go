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
	// complete is set once every family has registered its rows.
	complete bool
}

var table = registry{named: map[string][]*Function{}, operators: map[string][]*Function{}, casts: map[castKey]*Function{}}

// Register adds rows to the table. Only an init function may call it.
// It panics if a name, an operator or a cast would have two rows for the same argument types.
func Register(functions ...Function) {
	for i := range functions {
		table.add(&functions[i])
	}
}

func (r *registry) add(f *Function) {
	f.Infallible = f.Infallible || f.Compare != 0 || f.Cast != NotACast && f.Impl == nil
	f.Shippable = f.Shippable || f.Compare != 0 || f.Cast != NotACast && f.Volatility == Immutable
	r.all = insert(r.all, f, bySignature)
	if f.Name != "" {
		r.named[f.Name] = insert(r.named[f.Name], f, byArguments)
	}
	if f.Op != "" {
		r.operators[f.Op] = insert(r.operators[f.Op], f, byArguments)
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
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Op, b.Op), byArguments(a, b), cmp.Compare(a.Result.OID, b.Result.OID))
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

// FindCast returns the cast between two types, or nil.
// Casts through the text forms, and between arrays, are the binder's and are not listed.
func FindCast(from, to types.Type) *Function { return completeTable().casts[castKey{from.OID, to.OID}] }
