package engine

import (
	"slices"

	"github.com/tributarydb/tributary/fdw"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/optimizer/estimate"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/txn"
)

// Remote implements ddl.Session.
func (s *Session) Remote() *fdw.Statement {
	snapshot := s.snapshot()
	defer snapshot.Release()
	statement := s.remote(s.relations())
	statement.Command = snapshot.Command()
	return statement
}

// readCursorsAhead finishes the open portals that read through connections which are about to be written through.
// A server would show them that write.
func (s *Session) readCursorsAhead() error {
	for _, p := range s.portals {
		if p.Tree == nil || p.broken || p.plan.Modifies || !p.Run.Remote.SharesConnections {
			continue
		}
		keeps := p.keeps
		p.broken = true
		if err := p.readAhead(s.ctx); err != nil {
			return err
		}
		p.broken, p.keeps = false, keeps
	}
	return nil
}

// stableCaller returns the snapshot of the statement that has called the routine at hand, unless that routine is volatile.
func (s *Session) stableCaller() *txn.Snapshot {
	if len(s.routines.frames) == 0 || !s.frame().readOnly {
		return nil
	}
	return s.routines.calling.snapshot
}

// ForeignXacts implements syscat.Session.
func (s *Session) ForeignXacts() []txn.ForeignTransaction {
	return s.engine.coordinator.ForeignTransactions()
}

// ResolveForeignXact implements syscat.Session.
func (s *Session) ResolveForeignXact(id string, giveUp bool) error {
	if !s.Names().IsSuperuser() {
		return pgerr.New(pgerr.InsufficientPrivilege, "must be superuser to resolve or remove a foreign transaction")
	}
	if giveUp {
		return s.engine.coordinator.GiveUp(id)
	}
	return s.engine.coordinator.ResolveNow(s.ctx, id)
}

// analyzeForeign keeps what a foreign table's server knows of it.
func (s *Session) analyzeForeign(table *plan.Relation) error {
	statement := s.Remote()
	known, err := s.Wrapper(catalog.Get[*catalog.Server](statement.Catalog, table.Server).Wrapper).Analyze(s.ctx, statement, table)
	if err == nil {
		s.engine.statistics.putForeign(table.OID, known)
	}
	return err
}

// foreignColumn combines what is known of a column in the foreign tables of a family, or returns nil.
func (st *statistics) foreignColumn(table *plan.Relation, column *catalog.Column) (combined *estimate.ColumnStatistics) {
	var rows float64
	for _, member := range st.relations.Catalog.Family(table.Table) {
		known := st.session.engine.statistics.getForeign(member.OID)
		if known == nil {
			continue
		}
		part, sampled := known.Columns[column.Name]
		if !sampled || part.Type.Def != column.Type.Def || known.Rows == 0 {
			continue
		} else if combined == nil {
			combined = &estimate.ColumnStatistics{}
		}
		// Values that seldom repeat within a partition are taken not to recur in others.
		if part.Distinct > known.Rows/10 {
			combined.Distinct += part.Distinct
		}
		combined.Distinct = max(combined.Distinct, part.Distinct)
		combined.NullFraction = (combined.NullFraction*rows + part.NullFraction*known.Rows) / (rows + known.Rows)
		combined.Quantiles = append(combined.Quantiles, part.Quantiles...)
		rows = rows + known.Rows
	}
	if order, ok := column.Type.Codec.(types.Ordered); ok && combined != nil {
		slices.SortFunc(combined.Quantiles, order.Compare)
	}
	return combined
}
