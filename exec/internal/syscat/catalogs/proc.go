package catalogs

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/exec/internal/syscat/oids"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

func init() {
	syscat.Define(pgProc, "pg_proc", func(s *syscat.Snapshot) []procRow {
		return append(routineRows(s, isNamed, procRowOf), syscat.RowsOf(s, syscat.Every[*catalog.Routine](s), userProcRow)...)
	})
	syscat.Define(pgOperator, "pg_operator", func(s *syscat.Snapshot) []operatorRow {
		return append(routineRows(s, isOperator, operatorRowOf), syscat.RowsOf(s, syscat.Every[*catalog.Operator](s), userOperatorRow)...)
	})
	syscat.Define(pgCast, "pg_cast", func(s *syscat.Snapshot) []castRow {
		return append(routineRows(s, isCast, castRowOf), syscat.Convert(syscat.Every[*catalog.Cast](s), userCastRow)...)
	})
	syscat.Define(2600, "pg_aggregate", func(s *syscat.Snapshot) []aggregateRow {
		return append(routineRows(s, func(r routine) bool { return r.Aggregate != nil }, aggregateRowOf), userAggregateRows(s)...)
	})
	syscat.Define(2612, "pg_language", func(*syscat.Snapshot) []languageRow {
		return []languageRow{
			{OID: internalLanguage, Lanname: "internal", Lanowner: SuperuserOID},
			{OID: sqlLanguage, Lanname: "sql", Lanowner: SuperuserOID, Lanpltrusted: true},
			{OID: plpgsqlLanguage, Lanname: "plpgsql", Lanowner: SuperuserOID, Lanispl: true, Lanpltrusted: true},
		}
	})
}

// routine is a function, an operator or a cast.
type routine struct {
	*builtin.Function
	id types.OID
}

func isNamed(r routine) bool    { return r.Name != "" }
func isCast(r routine) bool     { return r.Cast != builtin.NotACast }
func isOperator(r routine) bool { return r.Op != "" }

// routines has the table of built-in functions, and the names that pg_type gives to the codecs. Those cannot be called.
var routines = sync.OnceValue(func() (all []routine) {
	numbers := oids.NewNumbering(oids.Routines, 0)
	add := func(f *builtin.Function) { all = append(all, routine{f, numbers.Take(routineKey(f))}) }
	for _, f := range builtin.All() {
		if !f.Spreads {
			add(f)
		}
	}
	for _, f := range codecFunctions() {
		add(f)
	}
	for _, handler := range []string{"array_subscript_handler", "postgres_fdw_handler", "postgres_fdw_validator"} {
		add(&builtin.Function{Name: handler, Result: types.Void})
	}
	slices.SortFunc(all, func(a, b routine) int { return cmp.Compare(a.id, b.id) })
	return all
})

// routineKey is what a routine is listed under. An operator or a cast keeps it if its function gains a name.
func routineKey(f *builtin.Function) string {
	args := strings.Join(syscat.Convert(f.Args, func(t types.Type) string { return t.Name }), ",")
	if isCodec(f) {
		args = types.Any.Name
	}
	if f.Cast != builtin.NotACast {
		return args + "::" + f.Result.Name
	}
	return strings.TrimPrefix(f.Extension+".", ".") + cmp.Or(f.Op, f.Name) + "(" + args + ")"
}

// routinesCalled indexes them by name and by operator.
var routinesCalled = sync.OnceValue(func() map[string][]routine {
	index := map[string][]routine{}
	for _, r := range routines() {
		index[r.Name] = append(index[r.Name], r)
		index[r.Op] = append(index[r.Op], r)
	}
	delete(index, "")
	return index
})

func procNamed(called string) column.Regproc {
	if found := routinesCalled()[called]; len(found) > 0 {
		return column.Regproc(found[0].id)
	}
	return 0
}

func routineAt(id types.OID) (routine, bool) {
	if i, found := slices.BinarySearchFunc(routines(), id, func(r routine, id types.OID) int { return cmp.Compare(r.id, id) }); found {
		return routines()[i], true
	}
	return routine{}, false
}

// RoutineKeys yields the OID of each built-in routine, with its key in the list of those.
func RoutineKeys(yield func(types.OID, string) bool) {
	for _, r := range routines() {
		if !yield(r.id, routineKey(r.Function)) {
			return
		}
	}
}

func routineRows[Row any](s *syscat.Snapshot, keep func(routine) bool, row func(*syscat.Snapshot, routine) Row) (rows []Row) {
	for _, r := range routines() {
		if keep(r) && isInstalled(s, r) {
			rows = append(rows, row(s, r))
		}
	}
	return rows
}

// proc is the routine's OID in pg_proc, where one without a name is not listed.
func (r routine) proc() types.OID {
	if !isNamed(r) {
		return 0
	}
	return r.id
}

func (r routine) outputs() []types.Field {
	if r.Table == nil {
		return nil
	}
	return r.Table.Columns
}

const internalLanguage = 12

type languageRow struct {
	OID                                    types.OID
	Lanname                                column.Name
	Lanowner                               types.OID
	Lanispl, Lanpltrusted                  bool
	Lanplcallfoid, Laninline, Lanvalidator types.OID
	Lanacl                                 []column.ACLItem
}

type procRow struct {
	OID                                             types.OID
	Proname                                         column.Name
	Pronamespace, Proowner, Prolang                 types.OID
	Procost, Prorows                                float32
	Provariadic                                     types.OID
	Prosupport                                      column.Regproc
	Prokind                                         column.Char
	Prosecdef, Proleakproof, Proisstrict, Proretset bool
	Provolatile, Proparallel                        column.Char
	Pronargs, Pronargdefaults                       int16
	Prorettype                                      types.OID
	Proargtypes                                     column.OIDVector
	Proallargtypes                                  []types.OID
	Proargmodes                                     []column.Char
	Proargnames                                     []string
	Proargdefaults                                  column.NodeTree
	Protrftypes                                     []types.OID
	Prosrc                                          string
	Probin                                          column.Optional
	Prosqlbody                                      column.NodeTree
	Proconfig                                       []string
	Proacl                                          []column.ACLItem
}

func typeOID(t types.Type) types.OID { return t.ID() }

func procRowOf(s *syscat.Snapshot, r routine) procRow {
	schema, owner := schemaOfExtension(s, r.Extension)
	row := procRow{
		OID: r.id, Proname: column.Name(r.Name), Pronamespace: schema, Proowner: owner, Prolang: internalLanguage, Procost: 1,
		Prokind: 'f', Proisstrict: !r.CalledOnNull, Provolatile: column.Char("isv"[r.Volatility]), Proparallel: column.Char("ssu"[r.Volatility]),
		Pronargs: int16(len(r.Args)), Prorettype: r.Result.ID(), Proargtypes: syscat.Convert(r.Args, typeOID), Prosrc: r.Name,
	}
	switch {
	case r.Aggregate != nil:
		row.Prokind, row.Proisstrict = 'a', false
	case r.Window != nil:
		row.Prokind = 'w'
	case r.Table != nil:
		row.Proretset, row.Prorows = true, 1000
	}
	if r.Variadic {
		row.Provariadic = r.Args[len(r.Args)-1].ID()
	}
	if len(r.outputs()) > 0 {
		row.Proallargtypes, row.Proargmodes, row.Proargnames = slices.Clone(row.Proargtypes), slices.Repeat([]column.Char{'i'},
			len(r.Args)), make([]string, len(r.Args))
		for _, out := range r.outputs() {
			row.Proallargtypes = append(row.Proallargtypes, out.Type.ID())
			row.Proargmodes = append(row.Proargmodes, 'o')
			row.Proargnames = append(row.Proargnames, out.Name)
		}
	}
	return row
}

type operatorRow struct {
	OID                                             types.OID
	Oprname                                         column.Name
	Oprnamespace, Oprowner                          types.OID
	Oprkind                                         column.Char
	Oprcanmerge, Oprcanhash                         bool
	Oprleft, Oprright, Oprresult, Oprcom, Oprnegate types.OID
	Oprcode, Oprrest, Oprjoin                       column.Regproc
}

func operatorRowOf(s *syscat.Snapshot, r routine) operatorRow {
	schema, owner := schemaOfExtension(s, r.Extension)
	equality := r.Compare == builtin.Equal
	row := operatorRow{
		OID: r.id, Oprname: column.Name(r.Op), Oprnamespace: schema, Oprowner: owner, Oprkind: 'l',
		Oprcanmerge: equality, Oprcanhash: equality, Oprright: r.Args[len(r.Args)-1].ID(), Oprresult: r.Result.ID(),
		Oprcode: column.Regproc(r.proc()),
	}
	if len(r.Args) == 2 {
		row.Oprkind, row.Oprleft = 'b', r.Args[0].ID()
	}
	if r.Compare != 0 {
		row.Oprcom, row.Oprnegate = overload(r.Compare.Commuted().String(),
			r.Args[1], r.Args[0]), overload(r.Compare.Negated().String(), r.Args...)
	}
	return row
}

// overload finds the function or the operator with exactly these arguments, or returns 0.
func overload(called string, args ...types.Type) types.OID {
	for _, r := range routinesCalled()[called] {
		if slices.EqualFunc(r.Args, args, types.Type.Is) {
			return r.id
		}
	}
	return 0
}

type castRow struct {
	OID, Castsource, Casttarget, Castfunc types.OID
	Castcontext, Castmethod               column.Char
}

func castRowOf(_ *syscat.Snapshot, r routine) castRow {
	row := castRow{r.id, r.Args[0].ID(), r.Result.ID(), 0, column.Char("-iae"[r.Cast]), 'b'}
	if r.Impl != nil {
		row.Castfunc, row.Castmethod = r.proc(), 'f'
	}
	return row
}

type aggregateRow struct {
	Aggfnoid                                                         column.Regproc
	Aggkind                                                          column.Char
	Aggnumdirectargs                                                 int16
	Aggtransfn, Aggfinalfn, Aggcombinefn, Aggserialfn, Aggdeserialfn column.Regproc
	Aggmtransfn, Aggminvtransfn, Aggmfinalfn                         column.Regproc
	Aggfinalextra, Aggmfinalextra                                    bool
	Aggfinalmodify, Aggmfinalmodify                                  column.Char
	Aggsortop, Aggtranstype                                          types.OID
	Aggtransspace                                                    int32
	Aggmtranstype                                                    types.OID
	Aggmtransspace                                                   int32
	Agginitval, Aggminitval                                          *string
}

func aggregateRowOf(_ *syscat.Snapshot, r routine) aggregateRow {
	row := aggregateRow{Aggfnoid: column.Regproc(r.id), Aggkind: 'n', Aggfinalmodify: 'r', Aggmfinalmodify: 'r', Aggtranstype: r.Result.ID()}
	if r.Aggregate.WithinGroup {
		row.Aggkind, row.Aggnumdirectargs = 'o', int16(len(r.Args)-1)
	}
	return row
}
