package syscat

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

func init() {
	define(pgProc, "pg_proc", func(s *snapshot) []procRow {
		return append(routineRows(s, isNamed, s.procRow), convert(every[*catalog.Routine](s), s.userProcRow)...)
	})
	define(pgOperator, "pg_operator", func(s *snapshot) []operatorRow {
		return append(routineRows(s, isOperator, s.operatorRow), convert(every[*catalog.Operator](s), s.userOperatorRow)...)
	})
	define(pgCast, "pg_cast", func(s *snapshot) []castRow {
		return append(routineRows(s, isCast, castRowOf), convert(every[*catalog.Cast](s), userCastRow)...)
	})
	define(2600, "pg_aggregate", func(s *snapshot) []aggregateRow {
		return append(routineRows(s, func(r routine) bool { return r.Aggregate != nil }, aggregateRowOf), userAggregateRows(s)...)
	})
	define(2612, "pg_language", func(*snapshot) []languageRow {
		return []languageRow{
			{OID: internalLanguage, Lanname: "internal", Lanowner: superuser},
			{OID: sqlLanguage, Lanname: "sql", Lanowner: superuser, Lanpltrusted: true},
			{OID: plpgsqlLanguage, Lanname: "plpgsql", Lanowner: superuser, Lanispl: true, Lanpltrusted: true},
		}
	})
}

// routine is a function, an operator or a cast.
type routine struct {
	*builtin.Function
	id oid
}

func isNamed(r routine) bool    { return r.Name != "" }
func isCast(r routine) bool     { return r.Cast != builtin.NotACast }
func isOperator(r routine) bool { return r.Op != "" }

// routines has the table of built-in functions, and the names that pg_type gives to the codecs. Those cannot be called.
var routines = sync.OnceValue(func() (all []routine) {
	numbers := newNumbering(routineOIDs, 0)
	add := func(f *builtin.Function) { all = append(all, routine{f, numbers.take(routineKey(f))}) }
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
	args := strings.Join(convert(f.Args, func(t types.Type) string { return t.Name }), ",")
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

func procNamed(called string) regproc {
	if found := routinesCalled()[called]; len(found) > 0 {
		return regproc(found[0].id)
	}
	return 0
}

func routineAt(id oid) (routine, bool) {
	if i, found := slices.BinarySearchFunc(routines(), id, func(r routine, id oid) int { return cmp.Compare(r.id, id) }); found {
		return routines()[i], true
	}
	return routine{}, false
}

func routineRows[Row any](s *snapshot, keep func(routine) bool, row func(routine) Row) (rows []Row) {
	for _, r := range routines() {
		if keep(r) && s.has(r) {
			rows = append(rows, row(r))
		}
	}
	return rows
}

// proc is the routine's OID in pg_proc, where one without a name is not listed.
func (r routine) proc() oid {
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
	OID                                    oid
	Lanname                                name
	Lanowner                               oid
	Lanispl, Lanpltrusted                  bool
	Lanplcallfoid, Laninline, Lanvalidator oid
	Lanacl                                 []aclitem
}

type procRow struct {
	OID                                             oid
	Proname                                         name
	Pronamespace, Proowner, Prolang                 oid
	Procost, Prorows                                float32
	Provariadic                                     oid
	Prosupport                                      regproc
	Prokind                                         char
	Prosecdef, Proleakproof, Proisstrict, Proretset bool
	Provolatile, Proparallel                        char
	Pronargs, Pronargdefaults                       int16
	Prorettype                                      oid
	Proargtypes                                     oidvector
	Proallargtypes                                  []oid
	Proargmodes                                     []char
	Proargnames                                     []string
	Proargdefaults                                  nodeTree
	Protrftypes                                     []oid
	Prosrc                                          string
	Probin                                          optional
	Prosqlbody                                      nodeTree
	Proconfig                                       []string
	Proacl                                          []aclitem
}

func typeOID(t types.Type) oid { return t.ID() }

func (s *snapshot) procRow(r routine) procRow {
	schema, owner := s.home(r.Extension)
	row := procRow{
		OID: r.id, Proname: name(r.Name), Pronamespace: schema, Proowner: owner, Prolang: internalLanguage, Procost: 1,
		Prokind: 'f', Proisstrict: !r.CalledOnNull, Provolatile: char("isv"[r.Volatility]), Proparallel: char("ssu"[r.Volatility]),
		Pronargs: int16(len(r.Args)), Prorettype: r.Result.ID(), Proargtypes: convert(r.Args, typeOID), Prosrc: r.Name,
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
		row.Proallargtypes, row.Proargmodes, row.Proargnames = slices.Clone(row.Proargtypes), slices.Repeat([]char{'i'},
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
	OID                                             oid
	Oprname                                         name
	Oprnamespace, Oprowner                          oid
	Oprkind                                         char
	Oprcanmerge, Oprcanhash                         bool
	Oprleft, Oprright, Oprresult, Oprcom, Oprnegate oid
	Oprcode, Oprrest, Oprjoin                       regproc
}

func (s *snapshot) operatorRow(r routine) operatorRow {
	schema, owner := s.home(r.Extension)
	equality := r.Compare == builtin.Equal
	row := operatorRow{
		OID: r.id, Oprname: name(r.Op), Oprnamespace: schema, Oprowner: owner, Oprkind: 'l',
		Oprcanmerge: equality, Oprcanhash: equality, Oprright: r.Args[len(r.Args)-1].ID(), Oprresult: r.Result.ID(),
		Oprcode: regproc(r.proc()),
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
func overload(called string, args ...types.Type) oid {
	for _, r := range routinesCalled()[called] {
		if slices.EqualFunc(r.Args, args, types.Type.Is) {
			return r.id
		}
	}
	return 0
}

type castRow struct {
	OID, Castsource, Casttarget, Castfunc oid
	Castcontext, Castmethod               char
}

func castRowOf(r routine) castRow {
	row := castRow{r.id, r.Args[0].ID(), r.Result.ID(), 0, char("-iae"[r.Cast]), 'b'}
	if r.Impl != nil {
		row.Castfunc, row.Castmethod = r.proc(), 'f'
	}
	return row
}

type aggregateRow struct {
	Aggfnoid                                                         regproc
	Aggkind                                                          char
	Aggnumdirectargs                                                 int16
	Aggtransfn, Aggfinalfn, Aggcombinefn, Aggserialfn, Aggdeserialfn regproc
	Aggmtransfn, Aggminvtransfn, Aggmfinalfn                         regproc
	Aggfinalextra, Aggmfinalextra                                    bool
	Aggfinalmodify, Aggmfinalmodify                                  char
	Aggsortop, Aggtranstype                                          oid
	Aggtransspace                                                    int32
	Aggmtranstype                                                    oid
	Aggmtransspace                                                   int32
	Agginitval, Aggminitval                                          *string
}

func aggregateRowOf(r routine) aggregateRow {
	row := aggregateRow{Aggfnoid: regproc(r.id), Aggkind: 'n', Aggfinalmodify: 'r', Aggmfinalmodify: 'r', Aggtranstype: r.Result.ID()}
	if r.Aggregate.WithinGroup {
		row.Aggkind, row.Aggnumdirectargs = 'o', int16(len(r.Args)-1)
	}
	return row
}
