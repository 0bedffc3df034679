package param

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// Arguments are the Variables of a function written in SQL.
type Arguments struct {
	Routine *catalog.Routine
	// Types are those of a call's arguments.
	Types []types.Type
	// Statement is the number, from 0, of the one that is being bound.
	Statement int
}

// Named implements Variables.
func (a Arguments) Named(parts []string) (Variable, int) {
	params := a.Routine.Arguments()
	find := func(name string) int {
		return slices.IndexFunc(params, func(p catalog.Parameter) bool { return p.IsInput() && p.Name == name && name != "" })
	}
	if len(parts) > 1 && parts[0] == cmp.Or(a.Routine.BoundAs, a.Routine.Name) && find(parts[1]) >= 0 {
		return Variable{find(parts[1]), a.Types[find(parts[1])]}, 2
	}
	if i := find(parts[0]); i >= 0 && (len(parts) == 1 || a.Types[i].IsRow()) {
		return Variable{i, a.Types[i]}, 1
	}
	return Variable{}, 0
}

// Numbered implements Variables.
func (a Arguments) Numbered(n int) (Variable, bool) {
	for i, p := range a.Routine.Arguments() {
		if !p.IsInput() {
			continue
		}
		if n--; n == 0 {
			return Variable{i, a.Types[i]}, true
		}
	}
	return Variable{}, false
}

// Table implements Variables.
func (Arguments) Table(string) (Variable, bool) { return Variable{}, false }

// Precedence implements Variables.
func (Arguments) Precedence() Precedence { return ColumnWins }
