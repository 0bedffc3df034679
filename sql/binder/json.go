package binder

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/builtin/jsonfuncs"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// jsonbSubscripts binds subscripts of a jsonb value, which are a path.
func (b *Binder) jsonbSubscripts(document *expr.Expr, indices []*pg.A_Indices, s *scope) (*expr.Expr, error) {
	args := []*expr.Expr{document}
	for _, index := range indices {
		if index.IsSlice {
			return nil, pgerr.New(pgerr.DatatypeMismatch, "jsonb subscript does not support slices")
		}
		step, err := b.settled(index.Uidx, s)
		if err != nil {
			return nil, err
		}
		if !typing.Castable(step.Type, types.Int4, builtin.Implicit) && !typing.Castable(step.Type, types.Text, builtin.Implicit) {
			return nil, pgerr.New(pgerr.DatatypeMismatch, "subscript type %s is not supported", step.Type.Plain()).
				WithHint("jsonb subscript must be coercible to either integer or text.").At(syntax.Location(index.Uidx))
		}
		if step, err = b.cast(step, types.Text); err != nil {
			return nil, err
		}
		args = append(args, step)
	}
	return b.call("jsonb_extract_path", args...)
}

// assignJSONBPart returns a document with the part that a call made by jsonbSubscripts reads set to value.
func assignJSONBPart(part, value *expr.Expr) *expr.Expr {
	first := part.Args[1]
	numbered := first.Op == expr.ViaText && first.Args[0].Type.Category == types.CategoryNumeric
	return expr.NewCall(jsonfuncs.SetJSONBPart, append([]*expr.Expr{part.Args[0], value, expr.NewBool(numbered)}, part.Args[1:]...)...)
}
