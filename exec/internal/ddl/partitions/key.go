package partitions

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/expressions"
	"github.com/tributarydb/tributary/exec/internal/ddl/indexes"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/partition"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
)

var strategies = map[pg.PartitionStrategy]partition.Strategy{
	pg.PartitionStrategy_PARTITION_STRATEGY_LIST:  partition.List,
	pg.PartitionStrategy_PARTITION_STRATEGY_RANGE: partition.Range,
	pg.PartitionStrategy_PARTITION_STRATEGY_HASH:  partition.Hash,
}

// Key binds a PARTITION BY clause.
func Key(c *command.Command, table *catalog.Table, spec *pg.PartitionSpec) (*catalog.PartitionKey, error) {
	key := &catalog.PartitionKey{Strategy: strategies[spec.Strategy]}
	switch {
	case len(spec.PartParams) > command.MaxKeyColumns:
		return nil, pgerr.New(pgerr.TooManyColumns, "cannot partition using more than %d columns", command.MaxKeyColumns)
	case key.Strategy == partition.List && len(spec.PartParams) > 1:
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, `cannot use "list" partition strategy with more than one column`)
	}
	for i, node := range spec.PartParams {
		e, err := partitionKeyPart(c, table, key.Strategy, node.GetPartitionElem())
		if err != nil {
			return nil, err
		}
		key.Parts = append(key.Parts, *binder.Store(e))
		key.Types = append(key.Types, e.Type)
		if class := usersClass(c, key.Strategy, node.GetPartitionElem()); class != nil {
			if key.Types[i] = types.Int8; key.Hashes == nil {
				key.Hashes = map[int]catalog.ClassHash{}
			}
			if key.Hashes[i], err = classHash(c, table, class, e); err != nil {
				return nil, err
			}
		}
	}
	return key, nil
}

func partitionKeyPart(c *command.Command, table *catalog.Table, strategy partition.Strategy, element *pg.PartitionElem) (*expr.Expr, error) {
	switch {
	case slices.Contains(command.SystemColumns, element.Name):
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, `cannot use system column "%s" in partition key`, element.Name).
			At(element.Location)
	case element.Expr == nil && table.Position(element.Name) < 0:
		return nil, pgerr.New(pgerr.UndefinedColumn, `column "%s" named in partition key does not exist`, element.Name).At(element.Location)
	}
	e, err := expressions.KeyPart(c, table, element.Name, element.Expr, "partition key expressions", "partition key expression")
	if err != nil {
		return nil, err
	}
	if column := expressions.GeneratedColumnIn(e, table); column != nil {
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, "cannot use generated column in partition key").
			WithDetail(`Column "%s" is a generated column.`, column.Name).At(element.Location)
	}
	if e.Type.Is(types.Unknown) || e.Type.Category == types.CategoryPseudo {
		return nil, command.ErrDefinition("partition key column has pseudo-type %s", e.Type)
	}
	if !e.HasOp(expr.Column) {
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, "cannot use constant expression as partition key")
	}
	if e, err = c.Binder().Collate(e, element.Collation); err != nil {
		return nil, err
	}
	if usersClass(c, strategy, element) != nil {
		return e, c.PinTypes(e.Type)
	}
	method := "btree"
	if strategy == partition.Hash {
		method = "hash"
		if e.Type.Order() != nil && !partition.CanHash(e.Type) {
			return nil, pgerr.Unsupported("hash partitioning by type %s", e.Type.Plain())
		}
	}
	return e, cmp.Or(c.PinTypes(e.Type), indexes.CheckOperatorClass(e.Type, element.Opclass, method))
}
