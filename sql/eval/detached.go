package eval

import (
	"context"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// Detached is the session for immutable expressions that are computed apart from any connection, such as index keys.
func Detached(c *catalog.Catalog) builtin.Session { return detached{catalog: c} }

type detached struct {
	builtin.Session
	catalog *catalog.Catalog
}

func (d detached) Names() catalog.Resolver { return catalog.Resolver{Catalog: d.catalog} }

var fixedFormat = &types.Format{ExtraFloatDigits: 1}

func (detached) Context() context.Context { return context.Background() }
func (detached) Reserve(int64) error      { return nil }
func (detached) Format() *types.Format    { return fixedFormat }
