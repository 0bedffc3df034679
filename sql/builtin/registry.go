package builtin

import "github.com/tributarydb/tributary/sql/types"

type castKey struct{ from, to types.OID }

// The table is filled by each file's init, and never changes afterwards.
var (
	all       []*Function
	named     = map[string][]*Function{}
	operators = map[string][]*Function{}
	casts     = map[castKey]*Function{}
)

func register(functions ...Function) {
	for i := range functions {
		f := &functions[i]
		f.Infallible = f.Infallible || f.Compare != 0 || f.Cast != NotACast && f.Impl == nil
		all = append(all, f)
		if f.Name != "" {
			named[f.Name] = append(named[f.Name], f)
		}
		if f.Op != "" {
			operators[f.Op] = append(operators[f.Op], f)
		}
		if f.Cast != NotACast {
			casts[castKey{f.Args[0].OID, f.Result.OID}] = f
		}
	}
}

// All lists the whole table.
func All() []*Function { return all }

// Named lists the overloads of a function.
func Named(name string) []*Function { return named[name] }

// Operators lists the overloads of an operator, prefix and binary.
func Operators(op string) []*Function { return operators[op] }

// FindCast returns the cast between two types, or nil.
// Casts through the text forms, and between arrays, are the binder's and are not listed.
func FindCast(from, to types.Type) *Function { return casts[castKey{from.OID, to.OID}] }
