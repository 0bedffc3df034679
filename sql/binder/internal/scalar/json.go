package scalar

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder/internal/scope"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/typing"
	"github.com/tributarydb/tributary/sql/vector"
)

// The SQL/JSON constructors are bound as calls, of PostgreSQL's aggregates or of functions that take their clauses as constants.

// eitherJSON stands in a call's name for jsonb if any argument is of that type, and otherwise for json.
const eitherJSON = "$json"

// withJSONType settles the name of such a call.
func withJSONType(name string, args []*expr.Expr) string {
	t := types.JSON
	if slices.ContainsFunc(args, func(arg *expr.Expr) bool { return arg.Type.Is(types.JSONB) }) {
		t = types.JSONB
	}
	return strings.Replace(name, eitherJSON, t.Name, 1)
}

func boolNode(b bool) *pg.Node {
	return &pg.Node{Node: &pg.Node_AConst{AConst: &pg.A_Const{Val: &pg.A_Const_Boolval{Boolval: &pg.Boolean{Boolval: b}}, Location: -1}}}
}

func valueNode(value *pg.JsonValueExpr) *pg.Node {
	return &pg.Node{Node: &pg.Node_JsonValueExpr{JsonValueExpr: value}}
}

func (b *Binder) jsonObject(n *pg.JsonObjectConstructor, s *scope.Scope) (*expr.Expr, error) {
	call := &pg.FuncCall{Args: []*pg.Node{boolNode(n.AbsentOnNull), boolNode(n.Unique)}, Location: n.Location}
	for _, node := range n.Exprs {
		call.Args = append(call.Args, node.GetJsonKeyValue().Key, valueNode(node.GetJsonKeyValue().Value))
	}
	return b.jsonCall("tributary_"+eitherJSON+"_object", call, n.Output, s)
}

func (b *Binder) jsonArray(n *pg.JsonArrayConstructor, s *scope.Scope) (*expr.Expr, error) {
	call := &pg.FuncCall{Args: append([]*pg.Node{boolNode(n.AbsentOnNull)}, n.Exprs...), Location: n.Location}
	return b.jsonCall("tributary_"+eitherJSON+"_array", call, n.Output, s)
}

// jsonArrayOfQuery binds JSON_ARRAY(query) as (SELECT JSON_ARRAYAGG(a) FROM (query) q(a)).
func (b *Binder) jsonArrayOfQuery(n *pg.JsonArrayQueryConstructor, s *scope.Scope) (*expr.Expr, error) {
	subquery := func(query *pg.Node) *pg.Node {
		return &pg.Node{Node: &pg.Node_SubLink{SubLink: &pg.SubLink{SubLinkType: pg.SubLinkType_EXPR_SUBLINK, Subselect: query, Location: n.Location}}}
	}
	if !b.Trace.Active() { // only to refuse a second column, which a view that is being printed cannot have
		if _, err := b.Expr(subquery(n.Query), s); err != nil {
			return nil, err
		}
	}
	column := []*pg.Node{pg.MakeStrNode("a")}
	aggregate := &pg.JsonArrayAgg{
		Constructor:  &pg.JsonAggConstructor{Output: n.Output, Location: n.Location},
		Arg:          &pg.JsonValueExpr{RawExpr: pg.MakeColumnRefNode(column, -1), Format: n.Format},
		AbsentOnNull: n.AbsentOnNull,
	}
	rows := &pg.RangeSubselect{Subquery: n.Query, Alias: &pg.Alias{Aliasname: "q", Colnames: column}}
	return b.Expr(subquery(&pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: &pg.SelectStmt{
		Op: pg.SetOperation_SETOP_NONE, LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT,
		TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(&pg.Node{Node: &pg.Node_JsonArrayAgg{JsonArrayAgg: aggregate}}, n.Location)},
		FromClause: []*pg.Node{{Node: &pg.Node_RangeSubselect{RangeSubselect: rows}}},
	}}}), s)
}

func (b *Binder) jsonObjectAggregate(n *pg.JsonObjectAgg, s *scope.Scope) (*expr.Expr, error) {
	name := "_object_agg"
	if n.Unique {
		name += "_unique"
	}
	return b.jsonAggregate(name, n.AbsentOnNull, n.Constructor, s, n.Arg.Key, valueNode(n.Arg.Value))
}

func (b *Binder) jsonAggregate(name string, absentOnNull bool, n *pg.JsonAggConstructor, s *scope.Scope, args ...*pg.Node) (*expr.Expr, error) {
	if absentOnNull {
		name += "_strict"
	}
	call := &pg.FuncCall{Args: args, AggOrder: n.AggOrder, AggFilter: n.AggFilter, Over: n.Over, Location: n.Location}
	return b.jsonCall(eitherJSON+name, call, n.Output, s)
}

// jsonCall names a call, binds it, and applies its RETURNING clause, which may be nil.
func (b *Binder) jsonCall(name string, call *pg.FuncCall, output *pg.JsonOutput, s *scope.Scope) (_ *expr.Expr, err error) {
	var t types.Type
	if output != nil {
		if t, err = b.returnedType(output); err != nil {
			return nil, err
		}
		name = withJSONType(name, []*expr.Expr{expr.NewNull(t)})
	}
	call.Funcname, call.Funcformat = []*pg.Node{pg.MakeStrNode("pg_catalog"), pg.MakeStrNode(name)}, pg.CoercionForm_COERCE_SQL_SYNTAX
	document, err := b.Expr(&pg.Node{Node: &pg.Node_FuncCall{FuncCall: call}}, s)
	if err != nil || output == nil || document.Type.Same(t) {
		return document, err
	}
	if t.Is(types.Bytea) {
		if document, err = b.Coercer.Cast(document, types.Text); err == nil {
			document, err = b.Coercer.Call("convert_to", document, utf8Name)
		}
	}
	if err == nil {
		document, err = b.Coercer.Cast(document, t)
	}
	if err != nil {
		return nil, err
	}
	return document.Spelled(expr.Returning), nil
}

var utf8Name = expr.NewConst(vector.StringValue("UTF8"), types.Name)

func isDocument(t types.Type) bool { return t.Is(types.JSON) || t.Is(types.JSONB) }

func (b *Binder) returnedType(output *pg.JsonOutput) (types.Type, error) {
	t, err := b.Names.Type(output.TypeName)
	refusal := ""
	switch format := output.Returning.GetFormat(); {
	case err != nil:
		return t, err
	case output.TypeName.Setof:
		refusal = "returning SETOF types is not supported in SQL/JSON functions"
	case format.GetFormatType() != pg.JsonFormatType_JS_FORMAT_JSON:
	case format.Encoding != pg.JsonEncoding_JS_ENC_DEFAULT && !t.Is(types.Bytea):
		refusal = "cannot set JSON encoding for non-bytea output types"
	case format.Encoding > pg.JsonEncoding_JS_ENC_UTF8:
		refusal = "unsupported JSON encoding"
	}
	if refusal != "" {
		err = pgerr.New(pgerr.FeatureNotSupported, "%s", refusal)
	}
	return t, err
}

// jsonValue binds a value of a constructor. With FORMAT JSON it is the text of a document.
func (b *Binder) jsonValue(n *pg.JsonValueExpr, s *scope.Scope) (*expr.Expr, error) {
	e, err := b.Settled(n.RawExpr, s)
	switch {
	case err != nil || n.Format.GetFormatType() != pg.JsonFormatType_JS_FORMAT_JSON:
		return e, err
	case n.Format.Encoding != pg.JsonEncoding_JS_ENC_DEFAULT && !e.Type.Is(types.Bytea):
		return nil, pgerr.New(pgerr.DatatypeMismatch, "JSON ENCODING clause is only allowed for bytea input type").At(n.Format.Location)
	case n.Format.Encoding > pg.JsonEncoding_JS_ENC_UTF8:
		return nil, pgerr.Unsupported("a JSON encoding other than UTF8")
	case isDocument(e.Type):
		return e, nil
	case !e.Type.Is(types.Bytea) && e.Type.Category != types.CategoryString:
		return nil, pgerr.New(pgerr.DatatypeMismatch, "cannot use non-string types with explicit FORMAT JSON clause").At(syntax.Location(n.RawExpr))
	}
	if e, err = b.documentText(e); err != nil {
		return nil, err
	}
	return expr.New(expr.ViaText, types.JSON, e).Spelled(expr.FormatJSON), nil
}

// documentText reads a bytea as UTF-8, and leaves anything else as it is.
func (b *Binder) documentText(e *expr.Expr) (*expr.Expr, error) {
	if !e.Type.Is(types.Bytea) {
		return e, nil
	}
	return b.Coercer.Call("convert_from", e, utf8Name)
}

func (b *Binder) isJSON(n *pg.JsonIsPredicate, s *scope.Scope) (*expr.Expr, error) {
	e, err := b.Settled(n.Expr, s)
	if err == nil {
		e, err = b.documentText(e)
	}
	if err != nil {
		return nil, err
	} else if !isDocument(e.Type) && (e.Type.Category != types.CategoryString || !typing.Castable(e.Type, types.Text, builtin.Implicit)) {
		return nil, pgerr.New(pgerr.DatatypeMismatch, "cannot use type %s in IS JSON predicate", e.Type.Plain())
	}
	kind := vector.StringValue(strings.TrimPrefix(n.ItemType.String(), "JS_TYPE_"))
	call, err := b.Coercer.Call("tributary_is_json", e, expr.NewConst(kind, types.Text), expr.NewBool(n.UniqueKeys))
	if err != nil {
		return nil, err
	}
	return withUnwrittenCasts(call, e).Spelled(expr.SQLSyntax), nil
}
