package engine

import (
	"maps"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/exec/internal/syscat/monitor"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// SystemColumns implements operator.Host.
func (s *Session) SystemColumns(version *catalog.Catalog, table *plan.Relation, positions []int) (int, []*vector.Vector, error) {
	if table.BuiltIn() {
		if tx := s.tx; tx.Isolation != txn.ReadCommitted && len(tx.edits.List()) == 0 && !syscat.IsLive(table.OID) {
			version = tx.firstCatalog.Catalog
		}
		rows, columns := s.engine.systemRows.Read(s, version, table.OID, positions)
		return rows, columns, nil
	}
	_, sequence, err := s.sequences.Open(table.OID)
	if err != nil {
		return 0, nil, err
	}
	state, columns := sequence.State(), make([]*vector.Vector, len(positions))
	for i, position := range positions {
		if position >= 0 {
			columns[i] = &vector.Vector{Words: []int64{[...]int64{state.Last, 0, vector.BoolWord(state.Called)}[position]}}
		}
	}
	return 1, columns, nil
}

// SettingValues implements syscat.Session.
func (s *Session) SettingValues() (current, reset, server *settings.Values) {
	return s.values, s.resetValues, s.defaults
}

// PreparedStatements implements syscat.Session.
func (s *Session) PreparedStatements() (all []syscat.PreparedStatement) {
	for _, name := range slices.Sorted(maps.Keys(s.statements)) {
		st := s.statements[name].statement
		prepared := syscat.PreparedStatement{
			Name:     name,
			Text:     monitor.WithoutURLs(st.Source),
			Prepared: s.statements[name].preparedAt,
			Params:   st.ParamTypes,
			FromSQL:  st.Text == "" && st.Node != nil,
		}
		for _, column := range st.Columns {
			prepared.Results = append(prepared.Results, column.Type)
		}
		if name != "" {
			all = append(all, prepared)
		}
	}
	return all
}

// LockStates implements syscat.Session.
func (s *Session) LockStates() []txn.LockState { return s.engine.txns.LockStates() }

// PreparedXacts implements syscat.Session.
func (s *Session) PreparedXacts() (all []syscat.PreparedXact) {
	for _, p := range s.engine.preparedTransactions() {
		all = append(all, syscat.PreparedXact{Number: uint32(p.Number), GID: p.GID, Prepared: p.Time, Database: p.Database, Owner: p.Owner})
	}
	return all
}

// SequencePosition implements syscat.Session.
func (s *Session) SequencePosition(sequence *catalog.Sequence) (int64, bool) {
	return s.sequences.Position(sequence)
}
