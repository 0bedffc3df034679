package tables

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/internal/ddl/columns"
	"github.com/tributarydb/tributary/exec/internal/ddl/command"
	"github.com/tributarydb/tributary/exec/internal/ddl/constraints"
	"github.com/tributarydb/tributary/exec/internal/ddl/indexes"
	"github.com/tributarydb/tributary/exec/internal/ddl/sequences"
	"github.com/tributarydb/tributary/exec/internal/ddl/statistics"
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

// The bits that the parser sets for INCLUDING.
const (
	likeConstraints = 1 << (iota + 2)
	likeDefaults
	likeGenerated
	likeIdentity
	likeIndexes
	likeStatistics
	likeStorage
	likeComments    = 1
	likeCompression = 2
)

func (l like) includes(bit uint32) bool { return l.including&bit != 0 }

// withHintsIncluded returns the source without the hints that are not to be copied.
func (l like) withHintsIncluded() *catalog.Table {
	source := l.source.Clone()
	for i := range source.Columns {
		if !l.includes(likeStorage) {
			source.Columns[i].Hints.Storage = 0
		}
		if !l.includes(likeCompression) {
			source.Columns[i].Hints.Compression = 0
		}
	}
	return source
}

func addLike(c *command.Command, d *draft, clause *pg.TableLikeClause) error {
	if d.Kind == catalog.Foreign {
		return command.ErrFeature("LIKE is not supported for creating foreign tables")
	}
	object, err := c.LockRelation(clause.Relation, txn.AccessShare, true)
	if err == nil {
		err = c.Names().Check(object, catalog.Select|catalog.Usage)
	}
	if err != nil {
		return pgerr.From(err).At(clause.Relation.Location)
	}
	source, ok := object.(*catalog.Table)
	if !ok {
		return command.ErrNotFor(object, `relation "%s" is invalid in LIKE clause`, clause.Relation.Relname).At(clause.Relation.Location)
	}
	l := like{source, clause.Options}
	d.likes = append(d.likes, l)
	defer columns.Collate(c, d.Table)
	return columns.Copy(d.Table, l.withHintsIncluded(), func(column catalog.Column) bool {
		return column.Generated && l.includes(likeGenerated) || !column.Generated && l.includes(likeDefaults)
	})
}

func finishLike(c *command.Command, oid types.OID, l like) error {
	for _, column := range l.source.Columns {
		if text := l.source.Comments[types.OID(column.ID)]; text != "" && l.includes(likeComments) {
			c.SetComment(c.Table(oid), types.OID(c.Table(oid).ColumnNamed(column.Name).ID), text)
		}
		if column.Identity != catalog.NotIdentity && l.includes(likeIdentity) {
			sequence := *sequences.OfIdentity(c, &column)
			sequence.First, sequence.FirstCalled = sequence.Start, false
			if err := sequences.AddOwned(c, oid, column.Name, &sequence, "", column.Identity); err != nil {
				return err
			}
		}
	}
	for _, check := range c.Catalog().Constraints(l.source.OID) {
		if check.Kind == catalog.Check && l.includes(likeConstraints) {
			if err := constraints.CopyCheck(c, check, oid, 0); err != nil {
				return err
			}
		}
	}
	if l.includes(likeStatistics) {
		if err := statistics.Copy(c, l.source, oid); err != nil {
			return err
		}
	}
	if !l.includes(likeIndexes) {
		return nil
	}
	return command.Each(c.Catalog().Indexes(l.source.OID), func(index *catalog.Index) error {
		spec, err := indexes.Copy(c, index, c.Table(oid))
		if err != nil {
			return err
		}
		return indexes.Add(c, spec)
	})
}
