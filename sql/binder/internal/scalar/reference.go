package scalar

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/coerce"
	"github.com/tributarydb/tributary/sql/binder/internal/param"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
)

func (b *Binder) columnRef(ref *pg.ColumnRef, s *scope.Scope) (*expr.Expr, error) {
	if e, err := b.variableRef(ref, s); e != nil || err != nil {
		return e, err
	}
	parts := syntax.Strings(ref.Fields)
	if syntax.IsStar(ref) {
		return b.wholeRow(parts[:len(parts)-1], s)
	}
	found, owner, err := b.Names.Lookup(parts, s)
	switch {
	case err != nil:
		return nil, err
	case found != nil:
		b.Names.NoteUse(found)
		return b.Vars.Bring(found.Expr().At(ref.Location), owner, s), nil
	case len(parts) > 1:
		if name := parts[len(parts)-1]; len(builtin.Named(name)) > 0 || b.Names.Routines(catalog.QualifiedName{Name: name}) != nil {
			if row, err := b.wholeRow(parts[:len(parts)-1], s); err == nil {
				if call, err := b.fieldNamed(row, name); err == nil {
					return call, nil
				}
			}
		}
		return nil, pgerr.New(pgerr.UndefinedColumn, "column %s does not exist", strings.Join(parts[len(parts)-2:], "."))
	}
	if _, _, err := b.Names.FindSource(parts, s); err == nil {
		return b.wholeRow(parts, s)
	}
	return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, parts[0])
}

// star expands * or table.* into its columns, and an expression for each.
func (b *Binder) star(ref *pg.ColumnRef, s *scope.Scope) (targets []scope.Target, err error) {
	if row, _ := b.variableRef(ref, s); row != nil {
		return b.fieldsOf(row)
	}
	sources, owner := s.Sources, s
	if qualifier := syntax.Strings(ref.Fields[:len(ref.Fields)-1]); len(qualifier) > 0 {
		sources = make([]*scope.Source, 1)
		if sources[0], owner, err = b.Names.FindSource(qualifier, s); err != nil {
			return nil, pgerr.At(err, ref.Location)
		}
	} else if sources = slices.DeleteFunc(slices.Clone(sources), func(src *scope.Source) bool { return src.QualifiedOnly }); len(sources) == 0 {
		return nil, pgerr.Syntax("SELECT * with no tables specified is not valid").At(ref.Location)
	}
	for _, src := range sources {
		for _, c := range src.Columns {
			if c.Hidden {
				continue
			}
			b.Names.NoteUse(&c)
			value := b.Vars.Bring(c.Expr().At(ref.Location), owner, s)
			if owner != s && b.Trace.Active() {
				b.Trace.NoteColumn(value, c.ID, src)
			}
			targets = append(targets, scope.Target{Output: c.Output, Value: value})
		}
	}
	return targets, nil
}

// variableRef binds a name as a variable or a field of one. It returns nil if the name means something else.
func (b *Binder) variableRef(ref *pg.ColumnRef, s *scope.Scope) (*expr.Expr, error) {
	variables := b.Names.Variables()
	if variables == nil {
		return nil, nil
	}
	parts := syntax.Strings(ref.Fields)
	v, used := variables.Named(parts)
	if used == 0 || used < len(parts)-1 {
		return nil, nil
	}
	name := parts[used-1]
	last := parts[len(parts)-1]
	whole := used == len(parts) || syntax.IsStar(ref)
	field, isColumn := -1, false
	if !whole {
		field = b.Names.Stored.FieldIndex(v.Type, last)
	}
	if syntax.IsStar(ref) {
		_, _, err := b.Names.FindSource(parts[:len(parts)-1], s)
		isColumn = err == nil
	} else {
		found, _, err := b.Names.Lookup(parts, s)
		isColumn = found != nil || pgerr.Is(err, pgerr.AmbiguousColumn)
	}
	switch exists := whole || field >= 0; {
	case isColumn && (!exists || variables.Precedence() == param.ColumnWins):
		return nil, nil
	case isColumn && variables.Precedence() == param.Ambiguous:
		return nil, pgerr.New(pgerr.AmbiguousColumn, `column reference "%s" is ambiguous`, strings.Join(parts, ".")).
			WithDetail("It could refer to either a PL/pgSQL variable or a table column.")
	case whole:
		return b.Names.Params.Read(v, ref.Location), nil
	case v.Type.Fields == nil:
		return nil, param.ErrUnassigned(name)
	case !exists:
		return nil, param.ErrNoField(name, last)
	}
	return coerce.FieldAt(b.Names.Params.Read(v, ref.Location), field), nil
}
