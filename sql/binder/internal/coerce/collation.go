package coerce

import (
	"fmt"

	"github.com/tributarydb/tributary/sql/binder/internal/resolve"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

// A string's collation is a part of its type, and so whatever orders a value needs no more than that.
// A node takes its collation from its arguments. Those that it compares are first relabelled to one order.

var (
	cCollation = types.NewCollation(types.CCollationOID, locale.Locale{})
	// Indeterminate is the collation of a node whose arguments' are in conflict. That is an error only where it matters.
	Indeterminate = types.NewCollation(0, locale.Locale{})
)

// ErrIndeterminate refuses what needs a collation.
func ErrIndeterminate(what string) *pgerr.Error {
	return pgerr.New(pgerr.IndeterminateCollation, "could not determine which collation to use for %s", what).
		WithHint("Use the COLLATE clause to set the collation explicitly.")
}

// strength says which of two collations wins.
type strength uint8

const (
	byDefault strength = iota
	ofName             // the C of the type name
	implicit
	conflict
	explicit
)

// derived is the collation of some expressions.
type derived struct {
	collation *types.Collation
	strength  strength
}

func (c *Coercer) collationOf(e *expr.Expr) derived {
	switch own := e.Type.Collation; {
	case own == nil && resolve.IsName(e.Type):
		return derived{cCollation, ofName}
	case own != nil && (e.IsCollate() || c.explicit[e]):
		return derived{own, explicit}
	case own.IsDefault():
		return derived{c.Names.DefaultCollation, byDefault}
	case own == Indeterminate:
		return derived{own, conflict}
	default:
		return derived{own, implicit}
	}
}

func (c *Coercer) merge(exprs []*expr.Expr) (derived, error) {
	best := derived{collation: c.Names.DefaultCollation}
	for _, e := range exprs {
		switch next := c.collationOf(e); {
		case next.strength > best.strength:
			best = next
		case next.strength < best.strength || next.collation == best.collation:
		case next.strength == explicit:
			return best, pgerr.New(pgerr.CollationMismatch, `collation mismatch between explicit collations "%s" and "%s"`,
				c.nameOf(best.collation), c.nameOf(next.collation))
		default:
			best = derived{Indeterminate, conflict}
		}
	}
	return best, nil
}

func (c *Coercer) nameOf(collation *types.Collation) string {
	if c.Names.Resolver.Catalog == nil {
		return fmt.Sprint(collation.OID)
	}
	return c.Names.Resolver.Collation(collation.OID).Name
}

// label gives a new node, if it is a string, a collation. That of a domain outweighs any but an explicit one.
func (c *Coercer) label(e *expr.Expr, d derived) {
	switch {
	case !e.Type.Collatable(), e.Type.Domain != nil && !e.Type.Collation.IsDefault() && d.strength != explicit:
	case resolve.IsName(e.Type) && d.strength <= ofName:
		e.Type.Collation = nil
	case d.strength == explicit:
		if c.explicit == nil {
			c.explicit = map[*expr.Expr]bool{}
		}
		e.Type.Collation, c.explicit[e] = d.collation, true
	default:
		e.Type.Collation = d.collation
	}
}

// Derive gives a new node the collation of some of its parts.
func (c *Coercer) Derive(e *expr.Expr, parts []*expr.Expr) error {
	d, err := c.merge(parts)
	c.label(e, d)
	return err
}

// CollateRoutineCall gives a new call of a user's routine its collation, and each argument the same, for the body to see.
func (c *Coercer) CollateRoutineCall(call *expr.Expr) error {
	d, err := c.merge(call.Args)
	c.label(call, d)
	for i, arg := range call.Args {
		if d.strength >= implicit && arg.Type.Collatable() && arg.Type.Collation != d.collation {
			call.Args[i] = relabel(arg, d.collation)
		}
	}
	return err
}

// InOrderOf returns e with the order of a collation.
func InOrderOf(e *expr.Expr, collation *types.Collation) *expr.Expr {
	if !e.Type.Collatable() || e.Type.Collation.OrdersLike(collation) {
		return e
	}
	return relabel(e, collation)
}

func relabel(e *expr.Expr, collation *types.Collation) *expr.Expr {
	if e.Op == expr.Const || e.Op == expr.Param {
		return e.WithType(e.Type.WithCollation(collation))
	}
	return expr.New(expr.Relabel, e.Type.WithCollation(collation), e)
}

// Common returns the collation of the branches of a set operation.
func (c *Coercer) Common(branches ...*expr.Expr) (*types.Collation, error) {
	d, err := c.merge(branches)
	return d.collation, err
}

// collateCall derives the collation of a new call, by which it picks the function's row and orders its arguments.
func (c *Coercer) collateCall(call *expr.Expr) error {
	d, err := c.merge(call.Args)
	if err != nil {
		return err
	}
	c.label(call, d)
	f, ctype := call.Func, c.Names.Locale.Ctype
	if d.collation != nil {
		ctype = d.collation.Ctype
	}
	call.Func = f.Under(ctype)
	switch equality := f.Compare == builtin.Equal || f.Compare == builtin.NotEqual; {
	case d.strength == conflict && (f.Compare != 0 || f.Aggregate != nil && f.Aggregate.Extreme != 0):
		return ErrIndeterminate("string comparison")
	case d.strength == conflict && f.Ctypes != nil:
		return ErrIndeterminate(f.Name + "() function")
	case f.MatchesText && !d.collation.Deterministic():
		return pgerr.New(pgerr.FeatureNotSupported, "nondeterministic collations are not supported for %s", kindOfMatch(f))
	case equality && d.collation.Deterministic():
		// All such collations agree on what is equal, so a column may keep the order of its index.
		for _, arg := range call.Args {
			if arg.Type.Collation.Deterministic() && arg.Bare().Op == expr.Column {
				d.collation = arg.Type.Collation
				break
			}
		}
	case f.Compare == 0 && d.collation.Deterministic():
		return nil
	}
	for i, arg := range call.Args {
		call.Args[i] = InOrderOf(arg, d.collation)
	}
	return nil
}

func kindOfMatch(f *builtin.Function) string {
	switch {
	case f.Op == "~~" || f.Op == "!~~":
		return "LIKE"
	case f.Op == "~~*" || f.Op == "!~~*":
		return "ILIKE"
	case f.Ctypes != nil:
		return "regular expressions"
	}
	return "substring searches"
}
