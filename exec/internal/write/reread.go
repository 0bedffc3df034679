package write

import (
	"slices"

	"github.com/tributarydb/tributary/sql/expr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// rowSource finds, in the batches of an input, the rows of a table that they came from.
type rowSource struct {
	*tables
	// columns has the place in the input of each of the root's columns, or -1.
	columns                  []int
	rowID, tableOID, version int
}

func (b builder) rowSource(source plan.RowSource, layout []expr.Var) *rowSource {
	s := &rowSource{
		tables:   b.tables(source.Relation),
		rowID:    expr.Position(layout, source.RowID.ID),
		tableOID: expr.Position(layout, source.TableOID.ID),
		version:  expr.Position(layout, source.Version.ID),
	}
	for _, v := range source.Vars {
		s.columns = append(s.columns, expr.Position(layout, v.ID))
	}
	return s
}

// tableOf opens the table that a row came from.
func (s *rowSource) tableOf(cols []*vector.Vector, row int32) (*table, error) {
	return s.open(types.OID(cols[s.tableOID].Words[row]))
}

func (s *rowSource) idOf(cols []*vector.Vector, row int32) storage.RowID {
	return storage.RowID(cols[s.rowID].Words[row])
}

// withRow returns cols with the table's columns of one row replaced by that row as a snapshot sees it.
// Other rows of those columns are undefined. It returns nil if the row is gone.
func (s *rowSource) withRow(t *table, id storage.RowID, snapshot *txn.Snapshot, cols []*vector.Vector, row int32) ([]*vector.Vector, error) {
	fetched, err := t.fetch(id, snapshot)
	if fetched == nil {
		return nil, err
	}
	cols = s.withValues(t, fetched, cols, row)
	if s.version >= 0 {
		cols[s.version] = vector.New(vector.Int)
		cols[s.version].Fill(t.fetched.Cols[len(fetched)].Value(0), int(row)+1)
	}
	return cols, nil
}

// withValues is withRow for the first row of fetched.
func (s *rowSource) withValues(t *table, fetched, cols []*vector.Vector, row int32) []*vector.Vector {
	cols = slices.Clone(cols)
	for c, position := range t.inRoot {
		if place := s.columns[position]; place >= 0 {
			cols[place] = vector.New(fetched[c].Kind)
			cols[place].Reset(int(row) + 1)
			cols[place].Set(row, fetched[c].Value(0))
		}
	}
	return cols
}
