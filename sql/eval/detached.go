package eval

import (
	"context"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
)

// Detached is the session for immutable expressions that are computed apart from any connection, such as index keys.
var Detached builtin.Session = detached{}

type detached struct{ builtin.Session }

var fixedFormat = &types.Format{ExtraFloatDigits: 1}

func (detached) Context() context.Context { return context.Background() }
func (detached) Reserve(int64) error      { return nil }
func (detached) Format() *types.Format    { return fixedFormat }
