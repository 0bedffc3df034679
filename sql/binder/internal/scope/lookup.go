package scope

import (
	"slices"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
)

// FindColumn returns the column of a name among some sources, or nil. qualified says that its table was named too.
func FindColumn(sources []*Source, name string, qualified bool) (found *Column, err error) {
	for _, src := range sources {
		for i := range src.Columns {
			if src.Columns[i].Name != name || src.QualifiedOnly && !qualified {
				continue
			}
			if found != nil {
				return nil, errAmbiguousColumn(name)
			}
			found = &src.Columns[i]
		}
	}
	if found != nil {
		return found, nil
	}
	for _, src := range sources {
		if src.Rows == nil || (src.QualifiedOnly || src.Joined) && !qualified {
			continue
		}
		if other, err := systemColumn(src, name); other == nil {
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
func systemColumn(src *Source, name string) (*Column, error) {
	rows := src.Rows
	if i := slices.IndexFunc(src.Versions, func(c Column) bool { return c.Name == name }); i >= 0 {
		return &src.Versions[i], nil
	}
	switch name {
	case "tableoid":
		return &Column{Output: plan.Output{Var: rows.TableOID, Name: name}}, nil
	case "ctid":
		return ctidOf(rows)
	case "xmin":
		return nil, pgerr.Unsupported(`system column "xmin" in this place`).
			WithDetail("Only the queries and writes of a table that is stored on this server can read it.")
	case "xmax":
		return nil, pgerr.Unsupported(`system column "xmax" in this place`).
			WithDetail("Only RETURNING can read it, after a write of a local table or an INSERT into a distributed one.")
	case "cmin", "cmax":
		return nil, pgerr.Unsupported(`system column "%s"`, name)
	}
	return nil, nil
}

// ErrNoSource refuses the name of a table that is not in FROM, or is there under an alias.
func (s *Scope) ErrNoSource(name string) error {
	for ; s != nil; s = s.Parent {
		for _, src := range s.Sources {
			if src.Rows != nil && src.Rows.Relation.Name == name && src.Name != name {
				return pgerr.New(pgerr.UndefinedTable, `invalid reference to FROM-clause entry for table "%s"`, name).
					WithHint(`Perhaps you meant to reference the table alias "%s".`, src.Name)
			}
		}
	}
	return pgerr.New(pgerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, name)
}

// ctidOf is a row's ID as a tid, whose slots count from 1.
func ctidOf(rows *plan.RowSource) (*Column, error) {
	if kind := rows.Relation.Kind; kind != catalog.Heap && kind != catalog.Partitioned {
		return nil, pgerr.Unsupported(`system column "ctid" of a table that is not local`)
	}
	plus, err := typing.FindOperator("+", types.Int8, types.Int8)
	if err != nil {
		return nil, err
	}
	word := expr.NewCall(plus, rows.RowID.Expr(), expr.NewInt8(1))
	return &Column{Output: plan.Output{Var: expr.Var{Type: types.TID}, Name: "ctid"}, Computed: expr.New(expr.Relabel, types.TID, word)}, nil
}

// CheckDistinctNames refuses a name that both sides of a join have.
func CheckDistinctNames(left, right []*Source) error {
	for _, l := range left {
		for _, r := range right {
			if l.Name == r.Name && l.Name != "" && (l.Schema == r.Schema || l.Schema == "" || r.Schema == "") {
				return pgerr.New(pgerr.DuplicateAlias, `table name "%s" specified more than once`, l.Name)
			}
		}
	}
	return nil
}
