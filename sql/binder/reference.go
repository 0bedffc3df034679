package binder

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/syntax"
)

func findColumn(sources []*source, name string, qualified bool) (found *column, err error) {
	for _, src := range sources {
		for i := range src.columns {
			if src.columns[i].Name != name || src.qualifiedOnly && !qualified {
				continue
			}
			if found != nil {
				return nil, errAmbiguousColumn(name)
			}
			found = &src.columns[i]
		}
	}
	if found != nil {
		return found, nil
	}
	for _, src := range sources {
		if src.rows == nil || (src.qualifiedOnly || src.joined) && !qualified {
			continue
		}
		if other, err := systemColumn(src.rows, name); other == nil {
			return nil, err
		} else if found == nil {
			found = other
		} else {
			return nil, errAmbiguousColumn(name)
		}
	}
	return found, nil
}

func errAmbiguousColumn(name string) error {
	return pgerr.New(pgerr.AmbiguousColumn, `column reference "%s" is ambiguous`, name)
}

// systemColumn returns nil if the name is not that of one.
func systemColumn(rows *plan.RowSource, name string) (*column, error) {
	switch name {
	case "tableoid":
		return &column{Output: plan.Output{Var: rows.TableOID, Name: name}}, nil
	case "ctid":
		return ctidOf(rows)
	case "xmin", "xmax", "cmin", "cmax":
		return nil, pgerr.Unsupported(`system column "%s"`, name)
	}
	return nil, nil
}

// findSource resolves the table part of a column's name.
func (b *Binder) findSource(parts []string, s *scope) (found *source, owner *scope, err error) {
	name, err := syntax.DottedName(parts)
	if err == nil {
		err = b.Resolver.CheckDatabase(name)
	}
	for owner = s; owner != nil && err == nil; owner = owner.parent {
		for _, src := range owner.sources {
			if src.name != name.Name || name.Schema != "" && src.schema != name.Schema {
				continue
			}
			if found != nil {
				return nil, nil, pgerr.New(pgerr.AmbiguousAlias, `table reference "%s" is ambiguous`, name.Name)
			}
			found = src
		}
		if found != nil {
			return found, owner, nil
		}
	}
	if err == nil {
		err = s.errNoSource(name.Name)
	}
	return nil, nil, err
}

func (s *scope) errNoSource(name string) error {
	for ; s != nil; s = s.parent {
		for _, src := range s.sources {
			if src.rows != nil && src.rows.Relation.Name == name && src.name != name {
				return pgerr.New(pgerr.UndefinedTable, `invalid reference to FROM-clause entry for table "%s"`, name).
					WithHint(`Perhaps you meant to reference the table alias "%s".`, src.name)
			}
		}
	}
	return pgerr.New(pgerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, name)
}

// lookup resolves a column reference. It returns no column if the name is not found.
func (b *Binder) lookup(parts []string, s *scope) (found *column, owner *scope, err error) {
	last := len(parts) - 1
	if last > 0 {
		src, owner, err := b.findSource(parts[:last], s)
		if err == nil {
			found, err = findColumn([]*source{src}, parts[last], true)
		}
		return found, owner, err
	}
	for owner = s; owner != nil; owner = owner.parent {
		if found, err = findColumn(owner.sources, parts[0], false); found != nil || err != nil {
			break
		}
	}
	return found, owner, err
}

func (b *Binder) columnRef(ref *pg.ColumnRef, s *scope) (*expr.Expr, error) {
	if e, err := b.variableRef(ref, s); e != nil || err != nil {
		return e, err
	}
	parts := syntax.Strings(ref.Fields)
	if syntax.IsStar(ref) {
		return b.wholeRow(parts[:len(parts)-1], s)
	}
	found, owner, err := b.lookup(parts, s)
	switch {
	case err != nil:
		return nil, err
	case found != nil:
		b.noteUse(found)
		return b.bring(found.Expr().At(ref.Location), owner, s), nil
	case len(parts) > 1:
		if name := parts[len(parts)-1]; len(builtin.Named(name)) > 0 || b.routines(catalog.QualifiedName{Name: name}) != nil {
			if row, err := b.wholeRow(parts[:len(parts)-1], s); err == nil {
				if call, err := b.fieldNamed(row, name); err == nil {
					return call, nil
				}
			}
		}
		return nil, pgerr.New(pgerr.UndefinedColumn, "column %s does not exist", strings.Join(parts[len(parts)-2:], "."))
	}
	if _, _, err := b.findSource(parts, s); err == nil {
		return b.wholeRow(parts, s)
	}
	return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, parts[0])
}

// star expands * or table.* into its columns, and an expression for each.
func (b *Binder) star(ref *pg.ColumnRef, s *scope) (targets []target, err error) {
	if row, _ := b.variableRef(ref, s); row != nil {
		return b.fieldsOf(row)
	}
	sources, owner := s.sources, s
	if qualifier := syntax.Strings(ref.Fields[:len(ref.Fields)-1]); len(qualifier) > 0 {
		sources = make([]*source, 1)
		if sources[0], owner, err = b.findSource(qualifier, s); err != nil {
			return nil, at(err, ref.Location)
		}
	} else if sources = slices.DeleteFunc(slices.Clone(sources), func(src *source) bool { return src.qualifiedOnly }); len(sources) == 0 {
		return nil, errSyntax("SELECT * with no tables specified is not valid").At(ref.Location)
	}
	for _, src := range sources {
		for _, c := range src.columns {
			if c.hidden {
				continue
			}
			b.noteUse(&c)
			targets = append(targets, target{Output: c.Output, value: b.bring(c.Expr().At(ref.Location), owner, s)})
		}
	}
	return targets, nil
}
