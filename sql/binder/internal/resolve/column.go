package resolve

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/param"
	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// FindSource resolves the table part of a column's name.
func (ns *Names) FindSource(parts []string, s *scope.Scope) (found *scope.Source, owner *scope.Scope, err error) {
	name, err := syntax.DottedName(parts)
	if err == nil {
		err = ns.Resolver.CheckDatabase(name)
	}
	for owner = s; owner != nil && err == nil; owner = owner.Parent {
		for _, src := range owner.Sources {
			if src.Name != name.Name || name.Schema != "" && src.Schema != name.Schema {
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
		err = s.ErrNoSource(name.Name)
	}
	return nil, nil, err
}

// Lookup resolves a column reference. It returns no column if the name is not found.
func (ns *Names) Lookup(parts []string, s *scope.Scope) (found *scope.Column, owner *scope.Scope, err error) {
	last := len(parts) - 1
	if last > 0 {
		src, owner, err := ns.FindSource(parts[:last], s)
		if err == nil {
			found, err = scope.FindColumn([]*scope.Source{src}, parts[last], true)
		}
		return found, owner, err
	}
	for owner = s; owner != nil; owner = owner.Parent {
		if found, err = scope.FindColumn(owner.Sources, parts[0], false); found != nil || err != nil {
			break
		}
	}
	return found, owner, err
}

// Variables returns nil within a view, whose query knows nothing of the routine that reads it.
func (ns *Names) Variables() param.Variables {
	if ns.Stored != nil {
		return ns.Stored.Variables
	}
	return ns.Params.Variables
}

// TransitionTable returns the call to read in place of a name in FROM, or nil if it is no transition table's.
func (ns *Names) TransitionTable(n *pg.RangeVar) *expr.Expr {
	if ns.Variables() == nil || n.Schemaname != "" {
		return nil
	}
	table, found := ns.Variables().Table(n.Relname)
	if !found {
		return nil
	}
	number := ns.Params.Read(param.Variable{Index: table.Index, Type: types.Int8}, -1)
	return &expr.Expr{Op: expr.Call, Func: &builtin.TransitionRows, Args: []*expr.Expr{number}, Type: table.Type}
}
