package routine

import (
	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
)

// Binder resolves calls of users' routines, whose arguments are already bound.
type Binder struct {
	Names   *resolve.Names
	Coercer *coerce.Coercer
}
