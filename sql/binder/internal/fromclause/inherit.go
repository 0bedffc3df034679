package fromclause

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
)

// ScanOf reads the rows of a table itself.
func ScanOf(src *scope.Source) *plan.Scan {
	scan, _ := scanMember(src, src.Rows.Relation)
	return scan
}

// scanMember reads a table, or one that inherits from it, into the table's columns. It also lists those that it lacks.
func scanMember(src *scope.Source, member *plan.Relation) (scan *plan.Scan, lacking []expr.Var) {
	rows := src.Rows
	width := len(rows.Vars) + 3 // with the system columns
	scan = &plan.Scan{Relation: member, Alias: src.Name, Vars: make([]expr.Var, 0, width), Positions: make([]int, 0, width)}
	for i, position := range rows.Relation.PositionsIn(member) {
		if position < 0 {
			lacking = append(lacking, rows.Vars[i])
		} else {
			scan.Vars = append(scan.Vars, rows.Vars[i])
			scan.Positions = append(scan.Positions, position)
		}
	}
	scan.Vars = append(scan.Vars, rows.RowID, rows.TableOID)
	scan.Positions = append(scan.Positions, plan.RowIDPosition, plan.TableOIDPosition)
	if src.Versions != nil {
		scan.Vars, scan.Positions = append(scan.Vars, rows.Version), append(scan.Positions, plan.VersionPosition)
	}
	return scan, lacking
}

// ScanAll reads a table, with those below it unless only is set. whole says that rows may be changed or read again.
func (b *Binder) ScanAll(src *scope.Source, only, whole bool) (plan.Node, error) {
	table := src.Rows.Relation
	if b.Names.IsLocal(table) {
		src.Versions = []scope.Column{{Output: plan.Output{Var: src.Rows.Version, Name: "xmin"}}}
	}
	if table.Kind == catalog.Partitioned && only {
		return &plan.Values{Vars: ScanOf(src).Vars}, nil
	}
	if table.Kind == catalog.Partitioned || only {
		return ScanOf(src), nil
	}
	var members []*plan.Relation
	for _, t := range b.Names.Resolver.Descendants(table.Table) {
		if t.Temporary && t.Scope != b.Names.Resolver.TempSchema { // another connection's
			continue
		}
		member, err := b.Relations.Relation(t.OID)
		if err != nil {
			return nil, err
		}
		members = append(members, member)
	}
	if len(members) == 1 {
		return ScanOf(src), nil
	}
	if whole {
		b.widen(src, members)
	}
	all := &plan.Append{Vars: ScanOf(src).Vars}
	for _, member := range members {
		scan, lacking := scanMember(src, member)
		scan.Excludable = true
		var input plan.Node = scan
		if len(lacking) > 0 {
			project := plan.Extend(scan)
			for _, v := range lacking {
				project.Add(v, expr.NewNull(v.Type))
			}
			input = project
		}
		all.Inputs = append(all.Inputs, input)
	}
	return all, nil
}

// widen adds to a parent's rows the columns that only its children have, so that each child's row can be written back whole.
// They have no ID, and no name finds them.
func (b *Binder) widen(src *scope.Source, members []*plan.Relation) {
	wide := *src.Rows.Relation
	wide.Table, wide.Vars = wide.Clone(), slices.Clone(wide.Vars)
	for _, member := range members {
		for _, c := range member.Columns {
			if wide.Match(&c) < 0 {
				wide.LastColumn++
				wide.Columns = append(wide.Columns, catalog.Column{Name: c.Name, Type: c.Type})
				wide.Vars = append(wide.Vars, expr.Var{ID: expr.ColumnID(wide.LastColumn), Type: c.Type})
				src.Rows.Vars = append(src.Rows.Vars, b.Vars.NewColumn(src.Name, c.Name, c.Type).Var)
			}
		}
	}
	src.Rows.Relation = &wide
}
