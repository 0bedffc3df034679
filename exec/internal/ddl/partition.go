package ddl

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

var strategies = map[pg.PartitionStrategy]partition.Strategy{
	pg.PartitionStrategy_PARTITION_STRATEGY_LIST:  partition.List,
	pg.PartitionStrategy_PARTITION_STRATEGY_RANGE: partition.Range,
	pg.PartitionStrategy_PARTITION_STRATEGY_HASH:  partition.Hash,
}

func (c *command) partitionKey(table *catalog.Table, spec *pg.PartitionSpec) (*catalog.PartitionKey, error) {
	key := &catalog.PartitionKey{Strategy: strategies[spec.Strategy]}
	switch {
	case len(spec.PartParams) > maxKeyColumns:
		return nil, pgerr.New(pgerr.TooManyColumns, "cannot partition using more than %d columns", maxKeyColumns)
	case key.Strategy == partition.List && len(spec.PartParams) > 1:
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, `cannot use "list" partition strategy with more than one column`)
	}
	for _, node := range spec.PartParams {
		e, err := c.partitionKeyPart(table, key.Strategy, node.GetPartitionElem())
		if err != nil {
			return nil, err
		}
		key.Parts = append(key.Parts, *binder.Store(e))
		key.Types = append(key.Types, e.Type)
	}
	return key, nil
}

func (c *command) partitionKeyPart(table *catalog.Table, strategy partition.Strategy, element *pg.PartitionElem) (*expr.Expr, error) {
	switch {
	case slices.Contains(systemColumns, element.Name):
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, `cannot use system column "%s" in partition key`, element.Name).
			At(element.Location)
	case element.Expr == nil && table.Position(element.Name) < 0:
		return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" named in partition key does not exist`, element.Name).At(element.Location)
	}
	e, err := c.keyPart(table, element.Name, element.Expr, "partition key expressions", "partition key expression")
	if err != nil {
		return nil, err
	}
	if column := generatedColumnIn(e, table); column != nil {
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, "cannot use generated column in partition key").
			WithDetail(`Column "%s" is a generated column.`, column.Name).At(element.Location)
	}
	if e.Type.Is(types.Unknown) || e.Type.Category == types.CategoryPseudo {
		return nil, errDefinition("partition key column has pseudo-type %s", e.Type)
	}
	if !e.HasOp(expr.Column) {
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, "cannot use constant expression as partition key")
	}
	method := "btree"
	if strategy == partition.Hash {
		method = "hash"
		if e.Type.Order() != nil && !partition.CanHash(e.Type) {
			return nil, pgerr.Unsupported("hash partitioning by type %s", e.Type.Plain())
		}
	}
	return e, cmp.Or(checkCollation(e.Type, element.Collation), checkOperatorClass(e.Type, element.Opclass, method))
}

// boundValue computes one value of a bound, for the given column of the parent's key.
func (c *command) boundValue(parent *catalog.Table, column int, node *pg.Node) (vector.Value, error) {
	e, err := c.columnless(node, "partition bound", "partition bound expression")
	if err != nil {
		return vector.Null, err
	}
	t := parent.Key.Types[column]
	if e, err = c.Binder().Assign(e, "", t, "expression"); pgerr.Is(err, pgerr.DatatypeMismatch) {
		name, _ := c.keyName(parent.Key.Parts[column], parent) // the key has been bound before
		err = pgerr.New(pgerr.DatatypeMismatch, `specified value cannot be cast to type %s for column "%s"`, t.Plain(), name).
			At(syntax.Location(node))
	}
	if err != nil {
		return vector.Null, err
	}
	v, err := c.Evaluate(e)
	return v.Clone(), err
}

var infinities = map[string]partition.Infinity{"minvalue": partition.MinValue, "maxvalue": partition.MaxValue}

func (c *command) rangeLimits(parent *catalog.Table, nodes []*pg.Node) (_ []partition.Limit, err error) {
	limits := make([]partition.Limit, len(nodes))
	for i, node := range nodes {
		limits[i].Infinite = infinities[strings.Join(syntax.Strings(node.GetColumnRef().GetFields()), ".")]
		if limits[i].Infinite == 0 {
			if limits[i].Value, err = c.boundValue(parent, i, node); err != nil {
				return nil, err
			}
		}
	}
	return limits, nil
}

func (c *command) readBound(parent *catalog.Table, spec *pg.PartitionBoundSpec) (bound *partition.Bound, err error) {
	if !spec.IsDefault && spec.Strategy != string(rune(parent.Key.Strategy)) {
		return nil, errDefinition("invalid bound specification for a %s partition", parent.Key.Strategy).At(spec.Location)
	}
	bound = &partition.Bound{Default: spec.IsDefault, Modulus: int(spec.Modulus), Remainder: int(spec.Remainder)}
	for _, node := range spec.Listdatums {
		v, err := c.boundValue(parent, 0, node)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(bound.In, v.Identical) {
			bound.In = append(bound.In, v)
		}
	}
	if width := len(parent.Key.Parts); len(spec.Lowerdatums) != width || len(spec.Upperdatums) != width {
		// It is no range, or one that the scheme refuses for its shape, whatever its values.
		bound.From = make([]partition.Limit, len(spec.Lowerdatums))
		bound.To = make([]partition.Limit, len(spec.Upperdatums))
	} else if bound.From, err = c.rangeLimits(parent, spec.Lowerdatums); err == nil {
		bound.To, err = c.rangeLimits(parent, spec.Upperdatums)
	}
	return bound, err
}

// placePartition sets the parent and the bound of a table that is not in the catalog in that form yet.
func (c *command) placePartition(table, parent *catalog.Table, spec *pg.PartitionBoundSpec) error {
	bound, err := c.readBound(parent, spec)
	if err != nil {
		return err
	}
	var bounds []partition.Bound
	var names []string
	for _, sibling := range c.catalog().Partitions(parent.OID) {
		bounds = append(bounds, *sibling.Bound)
		names = append(names, sibling.Name)
	}
	if err := partition.NewScheme(parent.Key.Strategy, parent.Key.Types, bounds).Check(*bound, table.Name, names, c.Format()); err != nil {
		return pgerr.From(err).At(spec.Location)
	}
	table.Parent, table.Bound = parent.OID, bound
	return c.lockDefaultPartition(parent.OID)
}

func (c *command) defaultPartition(parent types.OID) *catalog.Table {
	return first(c.catalog().Partitions(parent), func(t *catalog.Table) bool { return t.Bound.Default })
}

// lockDefaultPartition locks the partition whose bound changes with those of all its siblings.
func (c *command) lockDefaultPartition(parent types.OID) error {
	if fallback := c.defaultPartition(parent); fallback != nil {
		return c.lockFamily(fallback.OID, txn.AccessExclusive)
	}
	return nil
}

func checkSamePersistence(verb string, table, parent *catalog.Table) error {
	word := map[bool]string{true: "temporary", false: "permanent"}
	if table.Temporary != parent.Temporary {
		return errWrongType(`cannot %s a %s relation as partition of %s relation "%s"`,
			verb, word[table.Temporary], word[parent.Temporary], parent.Name)
	}
	return nil
}

// startPartition gives a new table its place under a parent, and the parent's columns.
func (c *command) startPartition(table *catalog.Table, name *pg.RangeVar, spec *pg.PartitionBoundSpec) error {
	object, err := LockRelation(c.Session, name, txn.AccessExclusive, true)
	if err != nil {
		return err
	}
	parent, _ := object.(*catalog.Table)
	switch kind := kindOf(object); {
	case kind != kindTable && kind != kindForeign:
		return errWrongType(`inherited relation "%s" is not a table or foreign table`, name.Relname)
	case parent.Key == nil:
		return pgerr.New(pgerr.InvalidObjectDefinition, `"%s" is not partitioned`, parent.Name)
	}
	if err := cmp.Or(checkSamePersistence("create", table, parent), c.RefuseIfInUse(parent, "CREATE TABLE .. PARTITION OF")); err != nil {
		return err
	}
	if err := copyColumns(table, parent, func(catalog.Column) bool { return true }); err != nil {
		return err
	}
	return c.placePartition(table, parent, spec)
}

// finishPartition gives a new partition its parent's checks and indexes.
func (c *command) finishPartition(oid types.OID) error {
	for _, check := range c.catalog().Constraints(c.table(oid).Parent) {
		if check.Kind == catalog.Check {
			if err := c.copyCheck(check, oid, check.OID); err != nil {
				return err
			}
		}
	}
	return c.joinParent(c.table(oid), `cannot create foreign partition of partitioned table "%[2]s"`)
}

// joinParent does what creating and attaching a partition share. refusal is the message, given the two
// names, for a foreign table that would have to be part of a unique index.
func (c *command) joinParent(table *catalog.Table, refusal string) error {
	parent := c.table(table.Parent)
	if fallback := c.defaultPartition(parent.OID); fallback != nil && fallback.OID != table.OID {
		if err := c.refuseStrays(fallback.OID, table, true, `updated partition constraint for default partition "%s" would be violated by some row`); err != nil {
			return err
		}
	}
	for _, index := range c.catalog().Indexes(parent.OID) {
		if index.Unique && table.Kind == catalog.Foreign {
			if err := c.requireRemoteIndex(index, table, errWrongType(refusal, table.Name, parent.Name)); err != nil {
				return err
			}
		}
		if err := c.extendIndex(index, table); err != nil {
			return err
		}
	}
	if err := c.adoptTriggers(table); err != nil {
		return err
	}
	if len(c.foreignKeysFrom(parent.OID)) > 0 {
		return c.refuseForeignPartitions(table.OID)
	}
	return nil
}

// checkBounds fails if a row in or below a partition is outside its bound, or an ancestor's.
func (c *command) checkBounds(table *catalog.Table) error {
	if table.Parent == 0 {
		return nil
	}
	return c.refuseStrays(table.OID, table, false, `partition constraint of relation "%s" is violated by some row`)
}

// refuseStrays fails if a row in or below a table is inside, or else outside, the bound of a partition.
func (c *command) refuseStrays(oid types.OID, bounded *catalog.Table, inside bool, message string) error {
	return each(c.family(oid), func(leaf *catalog.Table) error {
		if !c.hasRowsToCheck(leaf) {
			return nil
		}
		found, err := c.searchRows(leaf, func() (bool, error) { return c.FindStray(leaf.OID, bounded.OID, inside) })
		if err != nil || !found {
			return err
		}
		return pgerr.New(pgerr.CheckViolation, message, leaf.Name).WithObject(c.catalog().SchemaName(leaf), leaf.Name, "", "")
	})
}
