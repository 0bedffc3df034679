package partitions

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// boundValue computes one value of a bound, for the given column of the parent's key.
func boundValue(c *command.Command, parent *catalog.Table, column int, node *pg.Node) (vector.Value, error) {
	e, err := expressions.Columnless(c, node, "partition bound", "partition bound expression")
	if err != nil {
		return vector.Null, err
	}
	t := parent.Key.Types[column]
	if e, err = c.Binder().Assign(e, "", t, "expression"); pgerr.Is(err, pgerr.DatatypeMismatch) {
		name, _ := expressions.KeyName(c, parent.Key.Parts[column], parent) // the key has been bound before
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

func rangeLimits(c *command.Command, parent *catalog.Table, nodes []*pg.Node) (_ []partition.Limit, err error) {
	limits := make([]partition.Limit, len(nodes))
	for i, node := range nodes {
		limits[i].Infinite = infinities[strings.Join(syntax.Strings(node.GetColumnRef().GetFields()), ".")]
		if limits[i].Infinite == 0 {
			if limits[i].Value, err = boundValue(c, parent, i, node); err != nil {
				return nil, err
			}
		}
	}
	return limits, nil
}

func readBound(c *command.Command, parent *catalog.Table, spec *pg.PartitionBoundSpec) (bound *partition.Bound, err error) {
	if !spec.IsDefault && spec.Strategy != string(rune(parent.Key.Strategy)) {
		return nil, command.ErrDefinition("invalid bound specification for a %s partition", parent.Key.Strategy).At(spec.Location)
	}
	bound = &partition.Bound{Default: spec.IsDefault, Modulus: int(spec.Modulus), Remainder: int(spec.Remainder)}
	for _, node := range spec.Listdatums {
		v, err := boundValue(c, parent, 0, node)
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
	} else if bound.From, err = rangeLimits(c, parent, spec.Lowerdatums); err == nil {
		bound.To, err = rangeLimits(c, parent, spec.Upperdatums)
	}
	return bound, err
}

// Place sets the parent and the bound of a table that is not in the catalog in that form yet.
func Place(c *command.Command, table, parent *catalog.Table, spec *pg.PartitionBoundSpec) error {
	bound, err := readBound(c, parent, spec)
	if err != nil {
		return err
	}
	nameOf := func(sibling types.OID) string { return c.Table(sibling).Name }
	if err := c.Catalog().Bounds(parent).Check(*bound, table.Name, nameOf, c.Format()); err != nil {
		return pgerr.From(err).At(spec.Location)
	}
	table.Parent, table.Bound = parent.OID, bound
	return lockDefaultPartition(c, parent.OID)
}

func defaultPartition(c *command.Command, parent types.OID) *catalog.Table {
	return c.Table(c.Catalog().Bounds(c.Table(parent)).Default())
}

// lockDefaultPartition locks the partition whose bound changes with those of all its siblings.
func lockDefaultPartition(c *command.Command, parent types.OID) error {
	if fallback := defaultPartition(c, parent); fallback != nil {
		return c.LockFamily(fallback.OID, txn.AccessExclusive)
	}
	return nil
}
