package ddl

import (
	"cmp"
	"fmt"
	"math"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// integerRange returns the limits of an integer type, or false for any other.
func integerRange(t types.Type) (low, high int64, ok bool) {
	switch {
	case t.Is(types.Int2):
		return math.MinInt16, math.MaxInt16, true
	case t.Is(types.Int4):
		return math.MinInt32, math.MaxInt32, true
	}
	return math.MinInt64, math.MaxInt64, t.Is(types.Int8)
}

// sequenceOptions are the options of a sequence, by the parser's names.
type sequenceOptions map[string]*pg.DefElem

// number reads an option into value. One that is given without a number, or is needed and not given, means fallback.
func (options sequenceOptions) number(name string, value *int64, needed bool, fallback int64) error {
	switch option := options[name]; {
	case option != nil && option.Arg != nil:
		v, err := types.Int8.ParseText([]byte(syntax.OptionText(option)), &types.Format{})
		*value = v.Word
		return err
	case option != nil || needed:
		*value = fallback
	}
	return nil
}

// configure applies options to a sequence that is not in the catalog, and makes it one of type t.
// First must say where it stands, unless it is new.
func (options sequenceOptions) configure(s *catalog.Sequence, t types.Type) error {
	low, high, ok := integerRange(t)
	if !ok {
		return errParameter("sequence type must be smallint, integer, or bigint")
	}
	isNew := s.Increment == 0
	if !isNew { // limits that were the old type's follow the type
		oldLow, oldHigh, _ := integerRange(s.Type)
		if s.Min == oldLow {
			s.Min = low
		}
		if s.Max == oldHigh {
			s.Max = high
		}
	}
	s.Type = t
	if cycle := options["cycle"]; cycle != nil {
		s.Cycle = syntax.OptionText(cycle) == "true"
	}
	if err := options.number("increment", &s.Increment, isNew, 1); err != nil {
		return err
	}
	usualMin, usualMax, origin := int64(1), high, &s.Min
	if s.Increment < 0 {
		usualMin, usualMax, origin = low, -1, &s.Max
	}
	if err := cmp.Or(options.number("maxvalue", &s.Max, isNew, usualMax), options.number("minvalue", &s.Min, isNew, usualMin)); err != nil {
		return err
	}
	if err := cmp.Or(options.number("start", &s.Start, isNew, *origin), options.number("cache", &s.Cache, isNew, 1)); err != nil {
		return err
	}
	s.FirstCalled = s.FirstCalled && options["restart"] == nil
	if err := options.number("restart", &s.First, isNew, s.Start); err != nil {
		return err
	}
	return checkSequence(s)
}

func checkSequence(s *catalog.Sequence) error {
	within := func(what string, value int64) error {
		switch {
		case value < s.Min:
			return errParameter("%s value (%d) cannot be less than MINVALUE (%d)", what, value, s.Min)
		case value > s.Max:
			return errParameter("%s value (%d) cannot be greater than MAXVALUE (%d)", what, value, s.Max)
		}
		return nil
	}
	switch low, high, _ := integerRange(s.Type); {
	case s.Increment == 0:
		return errParameter("INCREMENT must not be zero")
	case s.Max < low || s.Max > high:
		return errParameter("MAXVALUE (%d) is out of range for sequence data type %s", s.Max, s.Type)
	case s.Min < low || s.Min > high:
		return errParameter("MINVALUE (%d) is out of range for sequence data type %s", s.Min, s.Type)
	case s.Min >= s.Max:
		return errParameter("MINVALUE (%d) must be less than MAXVALUE (%d)", s.Min, s.Max)
	case s.Cache <= 0:
		return errParameter("CACHE (%d) must be greater than zero", s.Cache)
	}
	return cmp.Or(within("START", s.Start), within("RESTART", s.First))
}

// putSequence applies options to a new sequence, or to a copy of one, and stores it. t is its type unless they name another.
func (c *command) putSequence(s catalog.Sequence, t types.Type, options sequenceOptions) (err error) {
	if option := options["sequence_name"]; option != nil {
		return errSyntax("invalid sequence option SEQUENCE NAME").At(option.Location)
	}
	if as := options["as"]; as != nil {
		if t, err = c.Binder().Type(as.Arg.GetTypeName()); err != nil {
			return err
		}
	}
	if owner := options["owned_by"]; owner == nil || len(options) > 1 || s.Storage == 0 {
		if s.Storage != 0 {
			position, err := c.Store().Sequence(storage.ID(s.Storage), storage.SequenceState{Last: s.First, Called: s.FirstCalled})
			if err != nil {
				return err
			}
			state := position.State()
			s.First, s.FirstCalled = state.Last, state.Called
		}
		s.Storage = c.newStorage()
		if err := options.configure(&s, t); err != nil {
			return err
		}
	}
	if owner := options["owned_by"]; owner != nil {
		if err := c.setOwner(&s, syntax.Strings(owner.Arg.GetList().Items)); err != nil {
			return err
		}
	}
	c.Put(&s)
	return nil
}

func (c *command) setOwner(s *catalog.Sequence, path []string) error {
	if c.identityColumn(s) != nil {
		return errFeature("cannot change ownership of identity sequence").WithDetail("%s", c.linkDetail(s))
	}
	last := len(path) - 1
	if last == 0 {
		if path[0] != "none" {
			return errSyntax("invalid OWNED BY option").WithHint("Specify OWNED BY table.column or OWNED BY NONE.")
		}
		s.OwnerTable, s.OwnerColumn = 0, 0
		return nil
	}
	name, err := syntax.DottedName(path[:last])
	if err != nil {
		return err
	}
	object, err := c.permitting(c.Names().CheckOwner).lockToChange(name, txn.AccessShare)
	if err != nil {
		return err
	}
	table, ok := object.(*catalog.Table)
	switch {
	case !ok:
		return errNotFor(object, `sequence cannot be owned by relation "%s"`, name.Name)
	case table.Scope != s.Scope:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "sequence must be in same schema as table it is linked to")
	case table.Position(path[last]) < 0:
		return errNoColumn(table, path[last])
	}
	s.OwnerTable, s.OwnerColumn = table.OID, table.ColumnNamed(path[last]).ID
	return nil
}

func errNoColumn(table *catalog.Table, name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, table.Name)
}

func (c *command) linkDetail(s *catalog.Sequence) string {
	return fmt.Sprintf(`Sequence "%s" is linked to table "%s".`, s.Name, c.table(s.OwnerTable).Name)
}

func (c *command) createSequence(stmt *pg.CreateSeqStmt) error {
	options, err := syntax.OptionsByName(stmt.Options)
	if err != nil {
		return err
	}
	header, free, err := c.newRelation(stmt.Sequence, stmt.IfNotExists)
	if !free {
		return err
	}
	return c.putSequence(catalog.Sequence{Header: header}, types.Int8, options)
}

// skipMissing returns the failure to find a relation, or reports it as a notice if IF EXISTS was given.
func (c *command) skipMissing(ifExists bool, name *pg.RangeVar, err error) error {
	if !ifExists || !isMissing(err) {
		return err
	}
	c.Notice(pgerr.Notice(`relation "%s" does not exist, skipping`, name.Relname))
	return nil
}

func (c *command) alterSequence(stmt *pg.AlterSeqStmt) error {
	object, err := c.lockToChange(syntax.TableName(stmt.Sequence), txn.ShareRowExclusive)
	if err != nil {
		return c.skipMissing(stmt.MissingOk, stmt.Sequence, err)
	}
	sequence, ok := object.(*catalog.Sequence)
	if !ok {
		return errWrongType(`"%s" is not a sequence`, stmt.Sequence.Relname)
	}
	options, err := syntax.OptionsByName(stmt.Options)
	if err != nil {
		return err
	}
	return c.putSequence(*sequence, sequence.Type, options)
}

// addColumnSequence makes the sequence of a serial or an identity column.
func (c *command) addColumnSequence(oid types.OID, column string, nodes []*pg.Node, identity catalog.Identity) error {
	t := c.table(oid).ColumnNamed(column).Type
	options, err := syntax.OptionsByName(nodes)
	if err := cmp.Or(err, checkIdentityType(t)); err != nil {
		return err
	}
	if option := cmp.Or(options["as"], options["owned_by"]); option != nil {
		return errSyntax("conflicting or redundant options").At(option.Location)
	}
	var name catalog.QualifiedName
	if option := options["sequence_name"]; option != nil {
		if name, err = syntax.DottedName(syntax.Strings(option.Arg.GetList().Items)); err != nil {
			return err
		}
		if name.Schema != "" && name.Schema != c.catalog().SchemaName(c.table(oid)) {
			return pgerr.Unsupported("an identity sequence outside its table's schema")
		}
	}
	sequence := &catalog.Sequence{}
	if err := sequenceOptions(options).configure(sequence, t); err != nil {
		return err
	}
	return c.addOwnedSequence(oid, column, sequence, name.Name, identity)
}

// addOwnedSequence stores a configured sequence as a column's own and as its default. An empty name is chosen.
func (c *command) addOwnedSequence(oid types.OID, column string, s *catalog.Sequence, name string, identity catalog.Identity) (err error) {
	table := c.table(oid)
	if name == "" {
		name, err = c.chooseRelationName(table, []string{column}, "seq")
	} else {
		_, err = c.claimRelation(table.Scope, name, false)
	}
	if err != nil {
		return err
	}
	s.Header, s.Storage = c.newHeader(c.catalog().Object(table.Scope), name), c.newStorage()
	s.Owner = table.Owner
	s.OwnerTable, s.OwnerColumn = oid, table.ColumnNamed(column).ID
	c.Put(s)
	next, err := binder.Call("nextval", expr.NewConst(vector.IntValue(int64(s.OID)), types.Regclass))
	if err == nil {
		c.editColumn(oid, column, func(column *catalog.Column) { column.Default, column.Identity = binder.Store(next), identity })
	}
	return err
}

func (c *command) identitySequence(column *catalog.Column) *catalog.Sequence {
	return catalog.Get[*catalog.Sequence](c.catalog(), column.Default.Objects[0])
}

// identityColumn returns the identity column that a sequence is part of, or nil.
func (c *command) identityColumn(s *catalog.Sequence) *catalog.Column {
	if table := c.table(s.OwnerTable); table != nil {
		if column := table.ColumnOf(s.OwnerColumn); column.Identity != catalog.NotIdentity && column.Default.Objects[0] == s.OID {
			return column
		}
	}
	return nil
}

// lockOwnedSequences locks and lists the sequences that belong to a table's columns.
func (c *command) lockOwnedSequences(table types.OID, mode txn.Mode) ([]*catalog.Sequence, error) {
	owned := func() []*catalog.Sequence { return catalog.Referrers[*catalog.Sequence](c.catalog(), table) }
	err := each(owned(), func(s *catalog.Sequence) error { return c.lock(s.OID, mode) })
	return owned(), err
}
