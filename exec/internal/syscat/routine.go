package syscat

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/deparse"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

const (
	pgTrigger       = 2620
	sqlLanguage     = 14
	plpgsqlLanguage = 12999
)

func init() {
	define(pgTrigger, "pg_trigger", func(s *snapshot) []triggerRow { return convert(every[*catalog.Trigger](s), s.triggerRow) })
	textFunction("pg_get_triggerdef(oid, bool?) text", func(c call) (string, error) {
		if t := object[*catalog.Trigger](c); t != nil {
			return prettyIf(c, c.flag()).Trigger(t)
		}
		return "", nil
	})
	textFunction("pg_get_function_sqlbody(oid) text", func(c call) (string, error) {
		if r := object[*catalog.Routine](c); r != nil && r.Standard {
			return styleOf(c).Body(r)
		}
		return "", nil
	})
	textFunction("pg_get_function_arg_default(oid, int4) text", func(c call) (string, error) {
		if r, i := object[*catalog.Routine](c), c.args[1].Word-1; r != nil && i >= 0 && i < int64(len(r.Params)) && r.Params[i].Default != nil {
			return styleOf(c).Expressions(nil, r.Params[i].Default)
		}
		return "", nil
	})
	function("pg_function_is_visible(oid) bool", func(c call) (vector.Value, error) {
		if r := object[*catalog.Routine](c); r != nil {
			return vector.BoolValue(c.Names().RoutineName(r) == quote.QuoteIdent(r.Name)), nil
		}
		r, found := routineAt(c.oid(0))
		return vector.Value{Word: vector.BoolWord(found && c.Names().MemberSchema(r.Extension) == ""), Null: !found || !isNamed(r)}, nil
	})
	function("pg_trigger_depth() int4 volatile", func(c call) (vector.Value, error) {
		return vector.IntValue(int64(c.TriggerDepth())), nil
	})
}

func defaultsOf(r *catalog.Routine) (defaults []*catalog.Expression) {
	for _, p := range r.Params {
		if p.Default != nil {
			defaults = append(defaults, p.Default)
		}
	}
	return defaults
}

func (s *snapshot) userProcRow(r *catalog.Routine) procRow {
	row := procRow{
		OID: r.OID, Proname: name(r.Name), Pronamespace: r.Scope, Proowner: s.OwnerOf(r), Proacl: s.aclOf(r),
		Procost: r.Cost, Prorows: r.Rows,
		Prolang: map[string]oid{
			"": internalLanguage, catalog.LanguageInternal: internalLanguage, catalog.LanguageSQL: sqlLanguage, catalog.LanguagePLpgSQL: plpgsqlLanguage,
		}[r.Language],
		Prokind: char(r.Kind), Prosecdef: r.SecurityDefiner, Proleakproof: r.Leakproof, Proisstrict: r.Strict,
		Proretset: r.ReturnsSet, Provolatile: char(r.Volatility), Proparallel: char(r.Parallel),
		Pronargs: int16(len(r.Signature())), Pronargdefaults: int16(len(defaultsOf(r))), Prorettype: r.Result.ID(),
		Proargtypes: convert(r.Signature(), typeOID), Prosrc: r.Body, Proconfig: r.Settings,
	}
	for _, p := range r.Params {
		if p.Mode != catalog.In {
			row.Proallargtypes = convert(r.Params, func(p catalog.Parameter) oid { return p.Type.ID() })
			row.Proargmodes = convert(r.Params, func(p catalog.Parameter) char { return char(p.Mode) })
		}
		if p.Name != "" {
			row.Proargnames = convert(r.Params, func(p catalog.Parameter) string { return p.Name })
		}
		if p.Mode == catalog.Variadic {
			row.Provariadic = binder.VariadicElement(p.Type).ID()
		}
		if p.Default != nil {
			row.Proargdefaults = treeOf(treeDefault, r.OID, 0)
		}
	}
	if r.Standard {
		row.Prosrc, row.Prosqlbody = "", treeOf(treeQuery, r.OID, 0)
	} else if r.Steps != nil {
		row.Prosrc = "aggregate_dummy"
	}
	return row
}

func userAggregateRows(s *snapshot) (rows []aggregateRow) {
	step := func(f catalog.StepFunction) regproc { return cmp.Or(regproc(f.OID), procNamed(f.Name)) }
	for _, r := range every[*catalog.Routine](s) {
		if r.Steps != nil {
			rows = append(rows, aggregateRow{
				Aggfnoid: regproc(r.OID), Aggkind: 'n', Aggtransfn: step(r.Steps.Transition), Aggfinalfn: step(r.Steps.Final),
				Aggfinalmodify: 'r', Aggmfinalmodify: 'r', Aggtranstype: r.Steps.State.ID(), Agginitval: r.Steps.Initial,
			})
		}
	}
	return rows
}

// userRoutineName spells a user's routine as a value of a reg type.
func userRoutineName(style deparse.Style, reg types.Type, r *catalog.Routine) string {
	switch {
	case hasArguments(reg):
		return style.Names.RoutineName(r) + "(" + strings.Join(convert(r.Signature(), style.Type), ",") + ")"
	case len(style.Names.Routines(catalog.QualifiedName{Name: r.Name})) > 1:
		return style.Names.SQLName(r)
	}
	return style.Names.RoutineName(r)
}

// readUserRoutine lists the users' routines that the text of a regproc or a regprocedure may mean.
func readUserRoutine(s Naming, reg types.Type, text string) []*catalog.Routine {
	statements, err := parser.Parse("DROP ROUTINE " + text)
	if err != nil || len(statements) != 1 || isOperatorReg(reg) {
		return nil
	}
	spec := statements[0].Node.GetDropStmt().Objects[0].GetObjectWithArgs()
	called, err := syntax.DottedName(syntax.Strings(spec.Objname))
	if err != nil || spec.ArgsUnspecified == hasArguments(reg) {
		return nil
	}
	return slices.DeleteFunc(s.Names().Routines(called), func(r *catalog.Routine) bool {
		return !spec.ArgsUnspecified && !slices.EqualFunc(r.Signature(), spec.Objargs, func(want types.Type, node *pg.Node) bool {
			t, err := s.Binder().Type(node.GetTypeName())
			return err == nil && t.ID() == want.ID()
		})
	})
}

type triggerRow struct {
	OID, Tgrelid, Tgparentid                   oid
	Tgname                                     name
	Tgfoid                                     oid
	Tgtype                                     int16
	Tgenabled                                  char
	Tgisinternal                               bool
	Tgconstrrelid, Tgconstrindid, Tgconstraint oid
	Tgdeferrable, Tginitdeferred               bool
	Tgnargs                                    int16
	Tgattr                                     int2vector
	Tgargs                                     bytea
	Tgqual                                     nodeTree
	Tgoldtable, Tgnewtable                     *name
}

func (s *snapshot) triggerRow(t *catalog.Trigger) triggerRow {
	row := triggerRow{
		OID: t.OID, Tgrelid: t.Scope, Tgparentid: t.Parent, Tgname: name(t.Name), Tgfoid: t.Function,
		Tgtype: int16(t.Firing), Tgenabled: char(t.Enabled), Tgconstrrelid: t.From, Tgdeferrable: t.Deferrable,
		Tginitdeferred: t.InitiallyDeferred, Tgnargs: int16(len(t.Args)),
		Tgattr:     convert(t.Columns, func(id catalog.ColumnID) int16 { return int16(id) }),
		Tgoldtable: orNull(name(t.OldTable)), Tgnewtable: orNull(name(t.NewTable)),
	}
	for _, arg := range t.Args {
		row.Tgargs += bytea(arg + "\x00")
	}
	if s.Original(t).When != nil {
		row.Tgqual = treeOf(treeCondition, t.OID, 0)
	}
	return row
}

func (d *dependencies) ofRoutine(r *catalog.Routine) {
	self := addressOf(r)
	d.onObjects(self, dependsNormally, append(r.References(), r.Scope)...)
	d.onTypes(self, r.Result)
	for _, p := range r.Params {
		d.onTypes(self, p.Type)
	}
}

func (d *dependencies) ofTrigger(t *catalog.Trigger) {
	self := addressOf(t)
	d.onObjects(self, dependsNormally, t.Function)
	d.onObjects(self, dependsAsPart, t.Scope, t.From)
	d.onObjects(self, dependsAsPiece, t.Parent)
	d.onColumns(self, dependsNormally, t.Scope, t.Columns...)
	if t.When != nil {
		d.onObjects(self, dependsNormally, t.When.Objects...)
	}
}
