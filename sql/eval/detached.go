package eval

import (
	"context"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// Detached is the session for immutable expressions that are computed apart from any connection, such as index keys.
type Detached struct {
	// Session is nil: no immutable function uses the rest of it.
	builtin.Session
	Catalog *catalog.Catalog
}

// Names finds the text search configurations that an expression names.
func (d Detached) Names() catalog.Resolver { return catalog.Resolver{Catalog: d.Catalog} }

var fixedFormat = &types.Format{ExtraFloatDigits: 1}

// Context implements builtin.Session.
func (Detached) Context() context.Context { return context.Background() }

// Reserve implements builtin.Session.
func (Detached) Reserve(int64) error { return nil }

// Format implements builtin.Session.
func (Detached) Format() *types.Format { return fixedFormat }
