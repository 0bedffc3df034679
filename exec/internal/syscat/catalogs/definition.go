package catalogs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/deparse"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.DefineFunction("format_type(oid, int4) text lax", formatType)
	syscat.DefineTextFunction("pg_get_expr(pg_node_tree, oid, bool?) text", printTree)
	syscat.DefineTextFunction("pg_get_constraintdef(oid, bool?) text", printConstraint)
	for _, args := range []string{"oid", "oid, int4, bool"} {
		syscat.DefineFunction("pg_get_indexdef("+args+") text", printIndex)
	}
	for _, args := range []string{"oid, bool?", "oid, int4", "text, bool?"} {
		syscat.DefineTextFunction("pg_get_viewdef("+args+") text", printView)
	}
	syscat.DefineTextFunction("pg_get_ruledef(oid, bool?) text", printRule)
	syscat.DefineTextFunction("pg_get_partkeydef(oid) text", func(c syscat.Call) (string, error) {
		if table := syscat.Object[*catalog.Table](c); table != nil && table.Key != nil {
			return syscat.StyleOf(c).PartitionKey(table)
		}
		return "", nil
	})
	syscat.DefineTextFunction("pg_get_partition_constraintdef(oid) text", func(c syscat.Call) (string, error) {
		if table := syscat.Object[*catalog.Table](c); table != nil {
			return syscat.StyleOf(c).PartitionConstraint(table)
		}
		return "", nil
	})
	for called, defaults := range map[string]bool{"pg_get_function_arguments": true, "pg_get_function_identity_arguments": false} {
		routineFunction(called, func(s deparse.Style, r *catalog.Routine) (string, error) {
			return s.Parameters(r, defaults)
		}, printArguments)
	}
	routineFunction("pg_get_function_result",
		func(s deparse.Style, r *catalog.Routine) (string, error) { return s.Result(r), nil }, printResult)
	routineFunction("pg_get_functiondef", deparse.Style.Routine, func(s deparse.Style, r routine) string {
		return fmt.Sprintf("CREATE OR REPLACE FUNCTION pg_catalog.%s(%s)\n RETURNS %s\n LANGUAGE internal\nAS $function$%s$function$\n",
			quote.QuoteIdent(r.Name), printArguments(s, r), printResult(s, r), r.Name)
	})
	syscat.DefineConstant(vector.Null, "pg_get_replica_identity_index(regclass) regclass")
}

func formatType(c syscat.Call) (vector.Value, error) {
	t, found := c.Names().Type(c.OID(0))
	switch modifier := c.Args[1]; {
	case c.Args[0].Null:
		return vector.Null, nil
	case c.OID(0) == 0:
		return vector.StringValue("-"), nil
	case !found:
		return vector.StringValue("???"), nil
	case modifier.Null || modifier.Word < 0:
		if t = t.Plain(); modifier.Null && !t.Created() {
			return vector.StringValue(t.String()), nil
		}
	default:
		t = t.WithMod(int32(modifier.Word))
	}
	return vector.StringValue(syscat.StyleOf(c).Type(t)), nil
}

// A pg_node_tree holds no expression, but says where in the catalog one is.
const (
	treeBound     = "BOUND"
	treeCondition = "CONDITION"
	treeDefault   = "DEFAULT"
	treeKeys      = "KEYS"
	treeQuery     = "QUERY"
)

func treeOf(kind string, holder, part types.OID) column.NodeTree {
	return column.NodeTree(fmt.Sprintf("{%s %d %d}", kind, holder, part))
}

func printTree(c syscat.Call) (string, error) {
	var kind string
	var holder, part types.OID
	if _, err := fmt.Sscanf(c.Args[0].Text(), "{%s %d %d}", &kind, &holder, &part); err != nil || kind == treeQuery {
		return "", pgerr.New(pgerr.InvalidParameterValue, "input is a query rather than an expression")
	}
	style := syscat.PrettyIf(c, c.Flag())
	table := func(id types.OID) *catalog.Table { return catalog.Get[*catalog.Table](style.Names.Catalog, id) }
	switch o := style.Names.Object(holder).(type) {
	case *catalog.Routine:
		return style.Expressions(nil, defaultsOf(o)...)
	case *catalog.Trigger:
		return style.When(o)
	case *catalog.Policy:
		if q := map[string]*catalog.ViewQuery{treeCondition: o.Using, treeCheck: o.Check}[kind]; q != nil {
			return style.Policy(o, q)
		}
	case *catalog.Published:
		if o.Where != nil {
			return style.Expressions(table(o.Member), o.Where)
		}
	case *catalog.Statistics:
		return style.Expressions(table(o.Table), computed(o.Keys)...)
	case *catalog.Constraint:
		return style.Expressions(table(o.Scope), o.Check)
	case *catalog.Index:
		if kind == treeCondition {
			return style.Expressions(table(o.Table), o.Predicate)
		}
		return style.Expressions(table(o.Table),
			computed(syscat.Convert(o.Keys, func(key catalog.IndexKey) catalog.Expression { return key.Expression }))...)
	case *catalog.Type:
		if check := domainCheck(o, part); check != nil {
			return style.DomainExpression(o, check.Check)
		} else if kind == treeDefault && o.Default != nil {
			return style.DomainExpression(o, o.Default)
		}
	case *catalog.Table:
		switch position := o.PositionOf(catalog.ColumnID(part)); {
		case kind == treeKeys:
			return style.Expressions(o, computed(o.Key.Parts)...)
		case kind == treeBound && o.Parent != 0:
			return o.Bound.SQL(table(o.Parent).Key.Types, c.Format()), nil
		case position >= 0 && o.Columns[position].Default != nil:
			return style.Expressions(o, o.Columns[position].Default)
		}
	}
	return "", nil
}

// computed returns the keys that are not plain columns.
func computed(keys []catalog.Expression) (found []*catalog.Expression) {
	for i := range keys {
		if plainColumn(keys[i]) == 0 {
			found = append(found, &keys[i])
		}
	}
	return found
}

func domainCheck(domain *catalog.Type, id types.OID) *catalog.DomainCheck {
	if i := slices.IndexFunc(domain.Checks, func(check catalog.DomainCheck) bool { return check.OID == id }); i >= 0 {
		return &domain.Checks[i]
	}
	return nil
}

// domainWithCheck has to search, since a domain's checks are not objects.
func domainWithCheck(c *catalog.Catalog, id types.OID) *catalog.Type {
	if (&catalog.Header{OID: id}).BuiltIn() {
		return nil
	}
	for object := range c.All() {
		if domain, ok := object.(*catalog.Type); ok && domainCheck(domain, id) != nil {
			return domain
		}
	}
	return nil
}

func printConstraint(c syscat.Call) (string, error) {
	style := syscat.PrettyIf(c, c.Flag())
	if k := catalog.Get[*catalog.Constraint](style.Names.Catalog, c.OID(0)); k != nil {
		return style.Constraint(k)
	}
	domain := domainWithCheck(style.Names.Catalog, c.OID(0))
	if domain == nil {
		return "", nil
	}
	check := domainCheck(domain, c.OID(0))
	text, err := style.DomainExpression(domain, check.Check)
	text = "CHECK (" + text + ")"
	if check.NotValid {
		text += " NOT VALID"
	}
	return text, err
}

func printIndex(c syscat.Call) (_ vector.Value, err error) {
	style, text := syscat.PrettyIf(c, c.Flag()), ""
	switch index := catalog.Get[*catalog.Index](style.Names.Catalog, c.OID(0)); {
	case index == nil:
		return vector.Null, nil
	case len(c.Args) == 1 || c.Args[1].Word == 0:
		text, err = style.Index(index)
	default:
		text, err = style.IndexColumn(index, int(c.Args[1].Word-1))
	}
	return vector.StringValue(text), err
}

func printView(c syscat.Call) (_ string, err error) {
	id := c.OID(0)
	if c.Site.Args[0].Is(types.Text) {
		if id, err = c.RelationOID(c.Args[0].Text()); err != nil {
			return "", err
		}
	}
	b := c.Binder()
	style := syscat.PrettyIf(c, c.Flag() || len(c.Args) == 2 && c.Site.Args[1].Is(types.Int4))
	style.Names = b.Resolver
	if view := catalog.Get[*catalog.Table](b.Resolver.Catalog, id); view != nil && view.View != nil {
		return style.View(view, b)
	}
	return "", nil
}

func printRule(c syscat.Call) (string, error) {
	view := syscat.Object[*catalog.Table](c)
	query, err := printView(c)
	if view == nil || query == "" {
		return "", err
	}
	return fmt.Sprintf("CREATE RULE \"_RETURN\" AS\n    ON SELECT TO %s DO INSTEAD %s", c.Names().SQLName(view), query), err
}

func routineFunction(called string, spellOwn func(deparse.Style, *catalog.Routine) (string, error), spell func(deparse.Style, routine) string) {
	syscat.DefineFunction(called+"(oid) text", func(c syscat.Call) (vector.Value, error) {
		if r := syscat.Object[*catalog.Routine](c); r != nil {
			text, err := spellOwn(syscat.StyleOf(c), r)
			return vector.Value{Bytes: []byte(text), Null: text == "" && called == "pg_get_function_result"}, err
		}
		if r, found := routineAt(c.OID(0)); found && isNamed(r) {
			return vector.StringValue(spell(syscat.StyleOf(c), r)), nil
		}
		return vector.Null, nil
	})
}

func printArguments(s deparse.Style, r routine) string {
	args := syscat.Convert(r.Args, types.Type.String)
	if r.Variadic {
		args[len(args)-1] = "VARIADIC " + args[len(args)-1]
	}
	for _, out := range r.outputs() {
		args = append(args, "OUT "+quote.QuoteIdent(out.Name)+" "+s.Type(out.Type))
	}
	return strings.Join(args, ", ")
}

func printResult(_ deparse.Style, r routine) string {
	if r.Table != nil {
		return "SETOF " + r.Result.String()
	}
	return r.Result.String()
}
