package ddl

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// readStandardBody keeps the text from RETURN or BEGIN ATOMIC on. The tables, functions and types in it
// are given their schemas, so that it means the same under any search path.
func (c *command) readStandardBody(r *catalog.Routine, text string) error {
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
	statements, err := binder.Body(r)
	if err != nil {
		return err
	}
	schemas := map[int32]string{}
	for _, statement := range statements {
		c.findSchemas(r, statement.Node, schemas)
	}
	for _, location := range slices.Backward(slices.Sorted(maps.Keys(schemas))) {
		at := int(location) - len(binder.StandardPrefix)
		r.Body = r.Body[:at] + quote.QuoteIdent(schemas[location]) + "." + r.Body[at:]
	}
	return nil
}

// findSchemas notes, by their locations, the schemas that the path gives to a statement's names.
func (c *command) findSchemas(r *catalog.Routine, node *pg.Node, schemas map[int32]string) {
	names := c.Names()
	var tables []*pg.RangeVar
	var local []string
	note := func(location int32, parts int, object catalog.Object) {
		if object != nil && !object.Head().BuiltIn() && parts == 1 && location >= 0 {
			schemas[location] = names.SchemaName(object)
		}
	}
	syntax.Walk(node, func(m protoreflect.Message) {
		switch n := m.Interface().(type) {
		case *pg.RangeVar:
			tables = append(tables, n)
		case *pg.CommonTableExpr:
			local = append(local, n.Ctename)
		case *pg.LockingClause:
			for _, rel := range n.LockedRels { // these are aliases
				rel.GetRangeVar().Location = -1
			}
		case *pg.FuncCall:
			name, _ := syntax.DottedName(syntax.Strings(n.Funcname))
			found := names.Routines(name)
			if found != nil && builtin.Named(name.Name) == nil && found[0].Scope == found[len(found)-1].Scope {
				note(n.Location, len(n.Funcname), found[0])
			}
		case *pg.TypeName:
			if t, err := c.Binder().Type(n); err == nil && t.UserDefined() {
				note(n.Location, len(n.Names), names.TypeOwner(t.ID()))
				r.Needs = append(r.Needs, names.TypeOwner(t.ID()).Head().OID)
			}
		}
	})
	for _, table := range tables {
		if table.Schemaname == "" && !slices.Contains(local, table.Relname) {
			note(table.Location, 1, names.Lookup(catalog.Relations, syntax.TableName(table)))
		}
	}
}

// checkBody compiles a new routine, and binds what it can of one in SQL. A standard body gains its dependencies.
func (c *command) checkBody(r *catalog.Routine) error {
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
	}
	if r.Language != catalog.LanguageSQL {
		return c.CompileRoutine(shape)
	}
	statements, err := binder.Body(r)
	var columns []plan.Output
	needs := slices.Clone(r.Needs)
	for i := 0; i < len(statements) && err == nil && !r.Polymorphic(); i++ {
		b, node := c.Binder(), statements[i].Node
		b.Params.Variables, columns = binder.Arguments{Routine: r, Types: shape.Args}, nil
		var bound *plan.Statement
		isQuery := node.GetSelectStmt() != nil && node.GetSelectStmt().IntoClause == nil
		if isQuery || node.GetInsertStmt() != nil || node.GetUpdateStmt() != nil ||
			node.GetDeleteStmt() != nil || node.GetMergeStmt() != nil {
			if bound, err = b.Statement(node); err == nil {
				columns = bound.Output
			}
		} else if r.Standard {
			return errFeature("%s is not yet supported in unquoted SQL function body", cmp.Or(Tag(node), syntax.Describe(node)))
		}
		for _, use := range b.Uses {
			needs = append(needs, use.Table.OID)
		}
		needs = append(needs, b.Called...)
	}
	if err == nil && !r.Polymorphic() {
		_, err = routine.CheckResult(shape, columns)
	}
	if err != nil {
		return routine.Within(err, fmt.Sprintf(`SQL function "%s"`, r.Name))
	} else if !r.Standard {
		return nil
	}
	needs = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(needs))), func(oid types.OID) bool { return oid == r.OID })
	edit(c, r, func(r *catalog.Routine) { r.Needs = needs })
	return c.pin(needs...)
}
