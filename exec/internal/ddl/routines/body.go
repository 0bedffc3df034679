package routines

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
)

// readStandardBody keeps the text from RETURN or BEGIN ATOMIC on.
func readStandardBody(r *catalog.Routine, text string) error {
	tokens, err := parser.Scan(text)
	if err != nil {
		return err
	}
	depth := 0
	for i, t := range tokens {
		switch t.Token {
		case pg.Token_ASCII_40:
			depth++
		case pg.Token_ASCII_41:
			depth--
		}
		if depth == 0 && (t.Token == pg.Token_RETURN || t.Token == pg.Token_BEGIN_P && tokens[min(i+1, len(tokens)-1)].Token == pg.Token_ATOMIC) {
			r.Body = text[t.Start:]
			break
		}
	}
	return nil
}

// checkBody compiles a new routine, and binds what it can of one in SQL. A standard body gains its dependencies.
func checkBody(c *command.Command, r *catalog.Routine) error {
	if checks, _ := c.Setting("check_function_bodies"); checks == "off" && !r.Standard {
		return nil
	}
	shape := routine.Shape{Routine: r, Returns: r.Result}
	for _, p := range r.Arguments() {
		shape.Args = append(shape.Args, p.Type)
	}
	if r.ReturnsOutputRow() {
		shape.Returns = types.RecordOf(r.Outputs())
	} else if r.Result.Is(types.Trigger) {
		shape.Returns = types.Record
	} else if r.Result.Is(types.EventTrigger) {
		shape.Returns = types.Void
	}
	if r.Language != catalog.LanguageSQL {
		return c.CompileRoutine(shape)
	}
	bound, columns, err := bindBody(c, r, c.Names())
	if err == nil && !r.Polymorphic() {
		_, err = routine.CheckResult(shape, columns)
	}
	if err != nil {
		return routine.Within(err, fmt.Sprintf(`SQL function "%s"`, r.Name))
	} else if !r.Standard {
		return nil
	}
	return c.Pin(putBound(c, r, bound).Needs...)
}

// bindBody binds a body in SQL. It returns what the names in a standard one mean, and the last statement's columns.
func bindBody(c *command.Command, r *catalog.Routine, names catalog.Resolver) (bound []catalog.ViewQuery, columns []plan.Output, err error) {
	statements, err := binder.ParseBody(r)
	args := binder.Arguments{Routine: r}
	for _, p := range r.Arguments() {
		args.Types = append(args.Types, p.Type)
	}
	for i := 0; i < len(statements) && err == nil && !r.Polymorphic(); i++ {
		b, node := c.Binder(), statements[i].Node
		b.Resolver, b.Params.Variables = names, args
		statement := &plan.Statement{}
		isQuery := node.GetSelectStmt() != nil && node.GetSelectStmt().IntoClause == nil
		switch isWrite := node.GetInsertStmt() != nil || node.GetUpdateStmt() != nil || node.GetDeleteStmt() != nil || node.GetMergeStmt() != nil; {
		case (isQuery || isWrite) && r.Standard:
			var query *catalog.ViewQuery
			statement, query, err = b.DefineStatement(node)
			bound = append(bound, *query)
		case isQuery || isWrite:
			statement, err = b.CheckStatement(node)
		case r.Standard:
			err = command.ErrFeature("%s is not yet supported in unquoted SQL function body", c.StatementName(node))
		}
		if err == nil {
			columns = statement.Output
		}
	}
	return bound, columns, err
}

// putBound stores what a standard body's names mean, and so what it depends on.
func putBound(c *command.Command, r *catalog.Routine, bound []catalog.ViewQuery) *catalog.Routine {
	var needs []types.OID
	for _, query := range bound {
		needs = append(needs, query.References()...)
		for _, named := range query.Types {
			if owner := c.Catalog().TypeOwner(named.Type.ID()); owner != nil { // else it is an extension's
				needs = append(needs, owner.Head().OID)
			}
		}
	}
	needs = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(needs))), func(oid types.OID) bool { return oid == r.OID })
	return command.Edit(c, r, func(r *catalog.Routine) { r.Bound, r.BoundAs, r.Needs = bound, r.Name, needs })
}

// BindStoredBodies migrates the standard bodies that format 1 kept as text alone. One whose names no
// longer lead to the objects that it depends on stays as it is, and fails when it is called.
func BindStoredBodies(s command.Session) {
	c := command.New(s)
	for object := range c.Catalog().All() {
		r, _ := object.(*catalog.Routine)
		if r == nil || !r.Standard || r.BoundAs != "" {
			continue
		}
		schema := c.Catalog().Object(r.Scope).Head()
		bound, _, err := bindBody(c, r, catalog.Resolver{Catalog: c.Catalog(), Database: schema.Scope, SearchPath: []string{schema.Name, "public"}})
		if err == nil && !slices.ContainsFunc(bound, func(query catalog.ViewQuery) bool {
			return slices.ContainsFunc(query.Sources, func(source catalog.ViewSource) bool { return !slices.Contains(r.Needs, source.OID) }) ||
				slices.ContainsFunc(query.Routines, func(f catalog.ViewRoutine) bool { return f.OID != r.OID && !slices.Contains(r.Needs, f.OID) })
		}) {
			putBound(c, r, bound)
		}
	}
}
