package deparse

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
)

// Body prints a body that starts with RETURN or BEGIN ATOMIC.
func (s Style) Body(r *catalog.Routine) (string, error) {
	p := &printer{Style: s}
	p.body(r)
	return p.result()
}

func (p *printer) body(r *catalog.Routine) {
	if r.Bound == nil { // it has no statements, or none that can be bound
		p.write(r.Body)
		return
	}
	b := p.Binder()
	p.Names = b.Resolver
	traces, err := b.TraceBody(r)
	p.routine, p.nested, p.indent, p.err = r, true, 1, err
	if err == nil && strings.EqualFold(r.Body[:len("RETURN")], "RETURN") {
		p.trace = traces[0]
		p.write("RETURN ")
		p.typed(p.trace.Targets[p.trace.Statement.GetSelectStmt()][0].Value, types.Text)
		return
	}
	p.write("BEGIN ATOMIC\n")
	for _, p.trace = range traces {
		p.statement(p.trace.Statement, heading{})
		p.write(";\n")
	}
	p.write("END")
}

// argument prints a reference to one, in a way that no column can be taken for.
func (p *printer) argument(index int) {
	arguments := p.routine.Arguments()
	if name := arguments[index].Name; name != "" && !p.trace.Names(name) && !p.trace.Names(p.routine.Name) {
		if len(p.trace.Items) > 0 {
			p.name(p.routine.Name)
			p.write(".")
		}
		p.name(name)
		return
	}
	p.write("$")
	p.number(len(slices.DeleteFunc(arguments[:index+1], func(a catalog.Parameter) bool { return !a.IsInput() })))
}

// statement prints a query or a write.
func (p *printer) statement(node *pg.Node, h heading) {
	if query := node.GetSelectStmt(); query != nil {
		p.query(query, h)
		return
	}
	indent, qualify := p.indent, p.qualify
	p.qualify = true
	switch n := node.Node.(type) {
	case *pg.Node_InsertStmt:
		p.insert(n.InsertStmt)
	case *pg.Node_UpdateStmt:
		p.beginWrite(n.UpdateStmt.WithClause, " UPDATE ", n.UpdateStmt.Relation)
		p.assignments(n.UpdateStmt.TargetList)
		p.endWrite(" FROM", n.UpdateStmt.FromClause, n.UpdateStmt.WhereClause, n.UpdateStmt.ReturningList)
	case *pg.Node_DeleteStmt:
		p.beginWrite(n.DeleteStmt.WithClause, " DELETE FROM ", n.DeleteStmt.Relation)
		p.endWrite(" USING", n.DeleteStmt.UsingClause, n.DeleteStmt.WhereClause, n.DeleteStmt.ReturningList)
	case *pg.Node_MergeStmt:
		p.merge(n.MergeStmt)
	}
	p.indent, p.qualify = indent, qualify
}

func (p *printer) beginWrite(with *pg.WithClause, command string, table *pg.RangeVar) {
	p.with(with)
	p.indent += clauseIndent
	p.write(command)
	p.relation(table)
	p.writeIf(command == " INSERT INTO " && p.trace.Items[table].Alias != "", " AS")
	p.spelling(table)
}

func (p *printer) endWrite(keyword string, from []*pg.Node, where *pg.Node, returning []*pg.Node) {
	for i, node := range from {
		if i == 0 {
			p.clause(2, keyword)
		}
		p.writeIf(i > 0, ",")
		p.item(i > 0, func() { p.fromItem(node) })
	}
	p.where(where)
	if len(returning) > 0 {
		p.clause(1, " RETURNING")
		for i, target := range p.trace.Returning[returning[0]] {
			p.writeIf(i > 0, ",")
			p.item(i > 0, func() { p.target(target, i, heading{named: true}) })
		}
	}
}

func (p *printer) where(condition *pg.Node) {
	if condition != nil {
		p.clause(1, " WHERE ")
		p.node(condition)
	}
}

func (p *printer) insert(n *pg.InsertStmt) {
	p.beginWrite(n.WithClause, " INSERT INTO ", n.Relation)
	p.insertedColumns(n, n.Cols, n.Override)
	switch query := n.SelectStmt.GetSelectStmt(); {
	case query == nil:
		p.write("DEFAULT VALUES")
	case p.trace.Targets[query] == nil:
		p.clause(2, "VALUES ")
		list(p, query.ValuesLists, ", ", func(row *pg.Node) { p.insertedRow(row.GetList().Items) })
	default:
		nested := p.nested
		p.nested = true
		p.query(query, heading{merged: true})
		p.nested = nested
	}
	if conflict := n.OnConflictClause; conflict != nil {
		p.write(" ON CONFLICT")
		p.arbiter(conflict.Infer)
		if conflict.Action == pg.OnConflictAction_ONCONFLICT_NOTHING {
			p.write(" DO NOTHING")
		} else {
			p.write(" DO UPDATE")
			p.assignments(conflict.TargetList)
			p.where(conflict.WhereClause)
		}
	}
	p.endWrite("", nil, nil, n.ReturningList)
}

var overridingWords = map[pg.OverridingKind]string{
	pg.OverridingKind_OVERRIDING_SYSTEM_VALUE: "OVERRIDING SYSTEM VALUE ", pg.OverridingKind_OVERRIDING_USER_VALUE: "OVERRIDING USER VALUE ",
}

func (p *printer) insertedColumns(insert proto.Message, written []*pg.Node, override pg.OverridingKind) {
	p.write(" ")
	if implied := p.trace.Inserted[insert]; len(written)+len(implied) > 0 {
		p.bracketed(func() {
			list(p, written, ", ", p.writtenColumn)
			list(p, implied, ", ", p.name)
		})
		p.write(" ")
	}
	p.write(overridingWords[override])
}

func (p *printer) insertedRow(values []*pg.Node) {
	p.bracketed(func() { list(p, values, ", ", p.assigned) })
}

func (p *printer) arbiter(infer *pg.InferClause) {
	if infer == nil {
		return
	}
	arbiter := p.trace.Arbiters[infer]
	if arbiter.Constraint != "" {
		p.write(" ON CONSTRAINT ")
		p.name(arbiter.Constraint)
		return
	}
	p.qualify = false
	p.bracketed(func() {
		list(p, arbiter.Keys, ", ", func(key *expr.Expr) { p.bracketedIf(p.trace.Columns[key].Name == "", func() { p.expr(key) }) })
	})
	p.where(infer.WhereClause)
	p.qualify = true
}

// writtenColumn prints an entry of an INSERT's list, or the left of an assignment.
func (p *printer) writtenColumn(node *pg.Node) {
	p.name(p.trace.Written[node.GetResTarget()])
	for _, step := range node.GetResTarget().Indirection {
		bounds := step.GetAIndices()
		if bounds == nil {
			p.write(".")
			p.name(p.trace.WrittenFields[step])
			continue
		}
		p.write("[")
		if bounds.Lidx != nil {
			p.node(bounds.Lidx)
		}
		p.writeIf(bounds.IsSlice, ":")
		if bounds.Uidx != nil {
			p.node(bounds.Uidx)
		}
		p.write("]")
	}
}

func (p *printer) assigned(value *pg.Node) {
	switch {
	case value.GetSetToDefault() != nil:
		p.write("DEFAULT")
	case p.trace.Expanded[value] != nil:
		list(p, p.trace.Expanded[value], ", ", p.entry)
	default:
		p.node(value)
	}
}

func (p *printer) assignments(items []*pg.Node) {
	p.write(" SET ")
	for i := 0; i < len(items); i++ {
		p.writeIf(i > 0, ", ")
		value := items[i].GetResTarget().Val
		multiple := value.GetMultiAssignRef()
		if multiple == nil {
			p.writtenColumn(items[i])
			p.write(" = ")
			p.assigned(value)
			continue
		}
		p.bracketed(func() { list(p, items[i:i+int(multiple.Ncolumns)], ", ", p.writtenColumn) })
		p.write(" = ")
		if row := multiple.Source.GetRowExpr(); row != nil {
			p.write("ROW")
			p.insertedRow(row.Args)
		} else {
			p.subLink(multiple.Source.GetSubLink())
		}
		i += int(multiple.Ncolumns) - 1
	}
}

func (p *printer) merge(n *pg.MergeStmt) {
	p.beginWrite(n.WithClause, " MERGE INTO ", n.Relation)
	p.clause(2, " USING ")
	p.fromItem(n.SourceRelation)
	p.clause(2, " ON ")
	p.node(n.JoinCondition)
	for _, node := range n.MergeWhenClauses {
		when := node.GetMergeWhenClause()
		p.clause(2, " WHEN ")
		p.writeIf(!when.Matched, "NOT ")
		p.write("MATCHED")
		if when.Condition != nil {
			p.clause(3, " AND ")
			p.node(when.Condition)
		}
		p.clause(3, " THEN ")
		switch when.CommandType {
		case pg.CmdType_CMD_INSERT:
			p.write("INSERT")
			p.insertedColumns(when, when.TargetList, when.Override)
			if len(when.Values) == 0 {
				p.write("DEFAULT VALUES")
			} else {
				p.clause(4, " VALUES ")
				p.insertedRow(when.Values)
			}
		case pg.CmdType_CMD_UPDATE:
			p.write("UPDATE")
			p.assignments(when.TargetList)
		case pg.CmdType_CMD_DELETE:
			p.write("DELETE")
		default:
			p.write("DO NOTHING")
		}
	}
}
