package resolve

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder/internal/param"
	"github.com/tributarydb/tributary/sql/binder/internal/usage"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/types"
)

// Names says what the names in one statement mean, and notes the use of what they lead to.
type Names struct {
	Resolver *catalog.Resolver
	// Added has the functions that the program has added to the built-in ones.
	Added  map[string][]*builtin.Function
	Params *param.Params
	Usage  *usage.Usage
	// Stored is set within a view or a standard body, where a name means what it did when that was defined.
	Stored *StoredNames
	// StoredTypes are the user-defined types that a stored expression names.
	StoredTypes []types.Type
	// Locale is the database's. DefaultCollation is nil unless that is linguistic.
	Locale           locale.Locale
	DefaultCollation *types.Collation
	// WillNotRun is set if a routine's statement is bound only to be checked, stored or printed.
	// It may then rely on an index or a trigger that does not exist yet, as it does while a dump is restored.
	WillNotRun bool
}

// New returns the Names of something that is bound apart from any statement, with no parameters.
func New(resolver *catalog.Resolver, added map[string][]*builtin.Function) *Names {
	return &Names{Resolver: resolver, Added: added, Params: &param.Params{}, Usage: &usage.Usage{}}
}

// Fork returns a copy for a trial, which decides the type of no parameter and adds nothing to the statement's usage.
func (ns *Names) Fork() *Names {
	trial, params := *ns, *ns.Params
	params.Types, params.Lifted = slices.Clone(params.Types), slices.Clone(params.Lifted)
	trial.Params, trial.Usage = &params, &usage.Usage{}
	return &trial
}
