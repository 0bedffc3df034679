package catalogs

import (
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/column"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

const pgAmop, pgAmproc, pgOpclass = 2602, 2603, 2616

// A user's class has one operator and one function, whose rows share its OID. It is in no family, so pg_dump writes none.
func init() {
	syscat.Define(pgAmop, "pg_amop", func(s *syscat.Snapshot) []classOperatorRow {
		return syscat.Convert(syscat.Every[*catalog.OperatorClass](s), func(o *catalog.OperatorClass) classOperatorRow {
			return classOperatorRow{o.OID, 0, o.Type, o.Type, 1, 's', equalityOf(o), hashMethod, 0}
		})
	})
	syscat.Define(pgAmproc, "pg_amproc", func(s *syscat.Snapshot) []classFunctionRow {
		return syscat.Convert(syscat.Every[*catalog.OperatorClass](s), func(o *catalog.OperatorClass) classFunctionRow {
			return classFunctionRow{o.OID, 0, o.Type, o.Type, 2, column.Regproc(o.Hash)}
		})
	})
	syscat.Declare("satisfies_hash_partition(oid, int4, int4, any) bool lax", func(f *builtin.Function) {
		f.Variadic, f.SessionOnly = true, true
		f.Impl = builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			return satisfiesHashPartition(syscat.NewCall(site, args))
		})
	})
}

type classOperatorRow struct {
	OID, Amopfamily, Amoplefttype, Amoprighttype types.OID
	Amopstrategy                                 int16
	Amoppurpose                                  column.Char
	Amopopr, Amopmethod, Amopsortfamily          types.OID
}

type classFunctionRow struct {
	OID, Amprocfamily, Amproclefttype, Amprocrighttype types.OID
	Amprocnum                                          int16
	Amproc                                             column.Regproc
}

func equalityOf(o *catalog.OperatorClass) types.OID {
	for _, r := range routinesCalled()["="] {
		if o.Equality == 0 && r.Args[0].OID == o.Type && r.Args[1].OID == o.Type {
			return r.id
		}
	}
	return o.Equality
}

func usersClasses(s *syscat.Snapshot) []operatorClassRow {
	return syscat.Convert(syscat.Every[*catalog.OperatorClass](s), func(o *catalog.OperatorClass) operatorClassRow {
		return operatorClassRow{OID: o.OID, Opcmethod: hashMethod, Opcname: column.Name(o.Name), Opcnamespace: o.Scope, Opcowner: s.OwnerOf(o), Opcintype: o.Type}
	})
}

func (d *dependencies) ofOperatorClass(o *catalog.OperatorClass) {
	d.onObjects(addressOf(o), dependsNormally, o.Scope, o.Hash, o.Equality)
	d.add(address{class: pgAmop, id: o.OID}, addressOf(o), 'i')
	d.add(address{class: pgAmproc, id: o.OID}, addressOf(o), 'i')
}

func satisfiesHashPartition(c syscat.Call) (vector.Value, error) {
	if slices.ContainsFunc(c.Args[:3], builtin.IsNull) {
		return vector.BoolValue(false), nil
	}
	invalid := func(format string, args ...any) (vector.Value, error) {
		return vector.Null, pgerr.New(pgerr.InvalidParameterValue, format, args...)
	}
	table, modulus, remainder, values := syscat.Object[*catalog.Table](c), c.Args[1].Word, c.Args[2].Word, slices.Clone(c.Args[3:])
	switch {
	case modulus <= 0:
		return invalid("modulus for hash partition must be an integer value greater than zero")
	case remainder < 0:
		return invalid("remainder for hash partition must be an integer value greater than or equal to zero")
	case remainder >= modulus:
		return invalid("remainder for hash partition must be less than modulus")
	case table == nil:
		return vector.Null, pgerr.New(pgerr.UndefinedTable, "could not open relation with OID %d", c.OID(0))
	case table.Key == nil || table.Key.Strategy != partition.Hash:
		return invalid(`"%s" is not a hash partitioned table`, table.Name)
	case len(values) != len(table.Key.Parts):
		return invalid("number of partitioning columns (%d) does not match number of partition keys provided (%d)", len(table.Key.Parts), len(values))
	}
	for i, t := range table.Key.Types {
		class := catalog.Get[*catalog.OperatorClass](c.Names().Catalog, table.Key.Hashes[i].Class)
		if class != nil {
			t, _ = types.ByOID(class.Type)
		}
		given := c.Site.Args[3+i]
		if values[i].Null {
			continue
		} else if !given.Is(t) && (given.Category != types.CategoryString || t.Category != types.CategoryString) {
			return invalid(`column %d of the partition key has type "%s", but supplied value is of type "%s"`, i+1, t.Plain(), given.Plain())
		} else if class != nil {
			site := &builtin.Site{Args: builtin.Types{t, types.Int8}, Result: types.Int8, Session: c.Site.Session}
			hash, err := site.Session.(builtin.Routines).CallRoutine(class.Hash, site, []vector.Value{values[i], vector.IntValue(partition.HashSeed)})
			if values[i] = hash; err != nil {
				return vector.Null, err
			}
		}
	}
	return vector.BoolValue(c.Names().Routing(table).Scheme.Hash(values)%uint64(modulus) == uint64(remainder)), nil
}
