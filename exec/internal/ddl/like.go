package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// like is a LIKE clause.
type like struct {
	source    *catalog.Table
	including uint32
}

// The bits that the parser sets for INCLUDING. The others are for things that tables here do not have.
const (
	likeConstraints = 1 << (iota + 2)
	likeDefaults
	likeGenerated
	likeIdentity
	likeIndexes
	likeComments = 1
)

func (l like) includes(bit uint32) bool { return l.including&bit != 0 }

// copyColumns appends the columns of source to a table, with the defaults that keep accepts.
func copyColumns(table, source *catalog.Table, keep func(catalog.Column) bool) (err error) {
	for _, column := range source.Columns {
		if own := table.ColumnNamed(column.Name); own != nil && own.Inherited {
			own.Inherited, own.NotNull, err = false, own.NotNull || column.NotNull, checkSameType("column", *own, column)
		} else {
			err = appendColumn(table, catalog.Column{
				Name:      column.Name,
				Type:      column.Type,
				Collation: column.Collation,
				NotNull:   column.NotNull,
			})
		}
		if err != nil {
			return err
		}
	}
	for _, column := range source.Columns {
		if column.Identity == catalog.NotIdentity && keep(column) {
			copied := table.ColumnNamed(column.Name)
			copied.Generated = column.Generated
			if copied.Default, err = (mapping{source, table}).stored(column.Default); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *command) addLike(d *draft, clause *pg.TableLikeClause) error {
	if d.Kind == catalog.Foreign {
		return errFeature("LIKE is not supported for creating foreign tables")
	}
	object, err := LockRelation(c.Session, clause.Relation, txn.AccessShare, true)
	if err == nil {
		err = c.Names().Check(object, catalog.Select|catalog.Usage)
	}
	if err != nil {
		return pgerr.From(err).At(clause.Relation.Location)
	}
	source, ok := object.(*catalog.Table)
	if !ok {
		return errNotFor(object, `relation "%s" is invalid in LIKE clause`, clause.Relation.Relname).At(clause.Relation.Location)
	}
	l := like{source, clause.Options}
	d.likes = append(d.likes, l)
	return copyColumns(d.Table, source, func(column catalog.Column) bool {
		return column.Generated && l.includes(likeGenerated) || !column.Generated && l.includes(likeDefaults)
	})
}

func (c *command) finishLike(oid types.OID, l like) error {
	for _, column := range l.source.Columns {
		if text := l.source.Comments[types.OID(column.ID)]; text != "" && l.includes(likeComments) {
			c.setComment(c.table(oid), types.OID(c.table(oid).ColumnNamed(column.Name).ID), text)
		}
		if column.Identity != catalog.NotIdentity && l.includes(likeIdentity) {
			sequence := *c.identitySequence(&column)
			sequence.First, sequence.FirstCalled = sequence.Start, false
			if err := c.addOwnedSequence(oid, column.Name, &sequence, "", column.Identity); err != nil {
				return err
			}
		}
	}
	for _, check := range c.catalog().Constraints(l.source.OID) {
		if check.Kind == catalog.Check && l.includes(likeConstraints) {
			if err := c.copyCheck(check, oid, 0); err != nil {
				return err
			}
		}
	}
	if !l.includes(likeIndexes) {
		return nil
	}
	return each(c.catalog().Indexes(l.source.OID), func(index *catalog.Index) error {
		spec, err := c.copyIndex(index, c.table(oid))
		if err != nil {
			return err
		}
		return c.addIndex(spec)
	})
}
