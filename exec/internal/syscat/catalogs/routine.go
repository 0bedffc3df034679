package catalogs

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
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
	syscat.Define(pgTrigger, "pg_trigger", func(s *syscat.Snapshot) []triggerRow {
		return syscat.RowsOf(s, syscat.Every[*catalog.Trigger](s), triggerRowOf)
	})
	syscat.DefineTextFunction("pg_get_triggerdef(oid, bool?) text", func(c syscat.Call) (string, error) {
		if t := syscat.Object[*catalog.Trigger](c); t != nil {
			return syscat.PrettyIf(c, c.Flag()).Trigger(t)
		}
		return "", nil
	})
	syscat.DefineTextFunction("pg_get_function_sqlbody(oid) text", func(c syscat.Call) (string, error) {
		if r := syscat.Object[*catalog.Routine](c); r != nil && r.Standard {
			return syscat.StyleOf(c).Body(r)
		}
		return "", nil
	})
	syscat.DefineTextFunction("pg_get_function_arg_default(oid, int4) text", func(c syscat.Call) (string, error) {
		if r, i := syscat.Object[*catalog.Routine](c), c.Args[1].Word-1; r != nil && i >= 0 && i < int64(len(r.Params)) && r.Params[i].Default != nil {
			return syscat.StyleOf(c).Expressions(nil, r.Params[i].Default)
		}
		return "", nil
	})
	syscat.DefineFunction("pg_function_is_visible(oid) bool", func(c syscat.Call) (vector.Value, error) {
		if r := syscat.Object[*catalog.Routine](c); r != nil {
			return vector.BoolValue(c.Names().RoutineName(r) == quote.QuoteIdent(r.Name)), nil
		}
		r, found := routineAt(c.OID(0))
		return vector.Value{Word: vector.BoolWord(found && c.Names().MemberSchema(r.Extension) == ""), Null: !found || !isNamed(r)}, nil
	})
	syscat.DefineFunction("pg_trigger_depth() int4 volatile", func(c syscat.Call) (vector.Value, error) {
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

func userProcRow(s *syscat.Snapshot, r *catalog.Routine) procRow {
	row := procRow{
		OID: r.OID, Proname: column.Name(r.Name), Pronamespace: r.Scope, Proowner: s.OwnerOf(r), Proacl: aclOf(s, r),
		Procost: r.Cost, Prorows: r.Rows,
		Prolang: map[string]types.OID{
			"": internalLanguage, catalog.LanguageInternal: internalLanguage, catalog.LanguageSQL: sqlLanguage, catalog.LanguagePLpgSQL: plpgsqlLanguage,
		}[r.Language],
		Prokind: column.Char(r.Kind), Prosecdef: r.SecurityDefiner, Proleakproof: r.Leakproof, Proisstrict: r.Strict,
		Proretset: r.ReturnsSet, Provolatile: column.Char(r.Volatility), Proparallel: column.Char(r.Parallel),
		Pronargs: int16(len(r.Signature())), Pronargdefaults: int16(len(defaultsOf(r))), Prorettype: r.Result.ID(),
		Proargtypes: syscat.Convert(r.Signature(), typeOID), Prosrc: r.Body, Proconfig: r.Settings,
	}
	for _, p := range r.Params {
		if p.Mode != catalog.In {
			row.Proallargtypes = syscat.Convert(r.Params, func(p catalog.Parameter) types.OID { return p.Type.ID() })
			row.Proargmodes = syscat.Convert(r.Params, func(p catalog.Parameter) column.Char { return column.Char(p.Mode) })
		}
		if p.Name != "" {
			row.Proargnames = syscat.Convert(r.Params, func(p catalog.Parameter) string { return p.Name })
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

func userAggregateRows(s *syscat.Snapshot) (rows []aggregateRow) {
	step := func(f catalog.StepFunction) column.Regproc { return cmp.Or(column.Regproc(f.OID), procNamed(f.Name)) }
	for _, r := range syscat.Every[*catalog.Routine](s) {
		if r.Steps != nil {
			rows = append(rows, aggregateRow{
				Aggfnoid: column.Regproc(r.OID), Aggkind: 'n', Aggtransfn: step(r.Steps.Transition), Aggfinalfn: step(r.Steps.Final),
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
		return style.Names.RoutineName(r) + "(" + strings.Join(syscat.Convert(r.Signature(), style.Type), ",") + ")"
	case len(style.Names.Routines(catalog.QualifiedName{Name: r.Name})) > 1:
		return style.Names.SQLName(r)
	}
	return style.Names.RoutineName(r)
}

// readUserRoutine lists the users' routines that the text of a regproc or a regprocedure may mean.
func readUserRoutine(s syscat.Naming, reg types.Type, text string) []*catalog.Routine {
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
	OID, Tgrelid, Tgparentid                   types.OID
	Tgname                                     column.Name
	Tgfoid                                     types.OID
	Tgtype                                     int16
	Tgenabled                                  column.Char
	Tgisinternal                               bool
	Tgconstrrelid, Tgconstrindid, Tgconstraint types.OID
	Tgdeferrable, Tginitdeferred               bool
	Tgnargs                                    int16
	Tgattr                                     column.Int2Vector
	Tgargs                                     column.Bytea
	Tgqual                                     column.NodeTree
	Tgoldtable, Tgnewtable                     *column.Name
}

func triggerRowOf(s *syscat.Snapshot, t *catalog.Trigger) triggerRow {
	row := triggerRow{
		OID: t.OID, Tgrelid: t.Scope, Tgparentid: t.Parent, Tgname: column.Name(t.Name), Tgfoid: t.Function,
		Tgtype: int16(t.Firing), Tgenabled: column.Char(t.Enabled), Tgconstrrelid: t.From, Tgdeferrable: t.Deferrable,
		Tginitdeferred: t.InitiallyDeferred, Tgnargs: int16(len(t.Args)),
		Tgattr:     syscat.Convert(t.Columns, func(id catalog.ColumnID) int16 { return int16(id) }),
		Tgoldtable: syscat.OrNull(column.Name(t.OldTable)), Tgnewtable: syscat.OrNull(column.Name(t.NewTable)),
	}
	for _, arg := range t.Args {
		row.Tgargs += column.Bytea(arg + "\x00")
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
