package catalogs

import (
	"cmp"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/types"
)

// stepProc is the OID in pg_proc of the function of an operator or a cast.
func stepProc(f catalog.StepFunction, args ...types.Type) types.OID {
	return cmp.Or(f.OID, overload(f.Name, args...), types.OID(procNamed(f.Name)))
}

func userOperatorRow(s *syscat.Snapshot, o *catalog.Operator) operatorRow {
	related := func(called string, args ...types.Type) types.OID {
		if found := s.Named(catalog.NameOf(&catalog.Operator{Header: catalog.Header{Scope: o.Scope, Name: called}, Args: args})); found != nil {
			return found.Head().OID
		}
		return 0
	}
	row := operatorRow{
		OID: o.OID, Oprname: column.Name(o.Name), Oprnamespace: o.Scope, Oprowner: s.OwnerOf(o), Oprkind: 'l', Oprcanmerge: o.Merges, Oprcanhash: o.Hashes,
		Oprright: o.Args[len(o.Args)-1].ID(), Oprresult: o.Result.ID(), Oprcode: column.Regproc(stepProc(o.Function, o.Args...)),
		Oprnegate: related(o.Negator, o.Args...),
	}
	if len(o.Args) == 2 {
		row.Oprkind, row.Oprleft, row.Oprcom = 'b', o.Args[0].ID(), related(o.Commutator, o.Args[1], o.Args[0])
	}
	return row
}

func userCastRow(k *catalog.Cast) castRow {
	row := castRow{k.OID, k.Source.ID(), k.Target.ID(), stepProc(k.Function, k.Source), column.Char(k.Context), 'f'}
	if row.Castfunc == 0 {
		row.Castmethod = 'i'
	}
	return row
}
