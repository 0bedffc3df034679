package deparse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/types"
)

// jsonForm is the SQL/JSON constructor that a call was written as.
type jsonForm struct {
	keyword                      string
	object, absentOnNull, unique bool
	args                         []*expr.Expr
}

func jsonFormOf(call *expr.Expr) (form jsonForm, ok bool) {
	if call.Op != expr.Call || call.Spelling != expr.SQLSyntax {
		return form, false
	}
	switch name, args := strings.Replace(call.Func.Name, "jsonb", "json", 1), call.Args; {
	case name == "tributary_json_object":
		return jsonForm{"JSON_OBJECT", true, args[0].Value.True(), args[1].Value.True(), args[2:]}, true
	case name == "tributary_json_array":
		return jsonForm{"JSON_ARRAY", false, args[0].Value.True(), false, args[1:]}, true
	case strings.HasPrefix(name, "json_object_agg"):
		return jsonForm{"JSON_OBJECTAGG", true, strings.HasSuffix(name, "_strict"), strings.Contains(name, "_unique"), args}, true
	case strings.HasPrefix(name, "json_agg"):
		return jsonForm{"JSON_ARRAYAGG", false, strings.HasSuffix(name, "_strict"), false, args}, true
	}
	return form, false
}

// jsonConstructor prints e if it is one, with or without the cast of its RETURNING, and otherwise reports false.
func (p *printer) jsonConstructor(e *expr.Expr) bool {
	for inner := e; ; inner = inner.Args[0] {
		call, n := inner, (*pg.FuncCall)(nil)
		if p.trace != nil && p.trace.Calls[p.trace.Syntax[inner].GetFuncCall()] != nil {
			n = p.trace.Syntax[inner].GetFuncCall()
			call = p.trace.Calls[n]
		}
		if form, ok := jsonFormOf(call); ok {
			p.jsonClauses(form, n, e.Type)
			return true
		} else if e.Spelling != expr.Returning || len(inner.Args) == 0 {
			return false
		}
	}
}

// jsonClauses takes the call's syntax, if it has been traced.
func (p *printer) jsonClauses(form jsonForm, n *pg.FuncCall, returned types.Type) {
	p.write(form.keyword, "(")
	for i, arg := range form.args {
		isKey := form.object && i%2 == 0
		p.writeIf(i > 0 && (isKey || !form.object), ", ")
		if isKey && arg.Op == expr.Const && !arg.Value.Null && arg.Type.Same(types.Text) {
			p.write(p.literal(arg))
		} else {
			p.entry(arg)
		}
		p.writeIf(isKey, " : ")
	}
	if len(n.GetAggOrder()) > 0 {
		p.write(" ORDER BY ")
		p.orderBy(n.AggOrder, p.keyNode)
	}
	p.writeIf(form.object && form.absentOnNull, " ABSENT ON NULL")
	p.writeIf(!form.object && !form.absentOnNull && len(form.args) > 0, " NULL ON NULL")
	p.writeIf(form.unique, " WITH UNIQUE KEYS")
	p.write(" RETURNING ", p.Type(returned))
	p.write(")")
	if n != nil {
		p.filterAndWindow(n)
	}
}

func isJSONTest(e *expr.Expr) bool {
	return e.Op == expr.Call && e.Spelling == expr.SQLSyntax && e.Func.Name == "tributary_is_json"
}

// jsonTest prints what follows the operand of IS JSON.
func (p *printer) jsonTest(e *expr.Expr) {
	kind := e.Args[1].Value.Text()
	p.write(" IS JSON")
	p.writeIf(kind != "ANY", " ", kind)
	p.writeIf(e.Args[2].Value.True(), " WITH UNIQUE KEYS")
}
