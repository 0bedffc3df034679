package engine

import (
	"maps"
	"slices"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/plan"
	"github.com/tributarydb/tributary/sql/settings"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// SystemColumns implements exec.Host.
func (s *Session) SystemColumns(version *catalog.Catalog, table *plan.Relation, positions []int) (int, []*vector.Vector, error) {
	if table.BuiltIn() {
		if tx := s.tx; tx.Isolation != txn.ReadCommitted && len(tx.edits.list) == 0 && !syscat.IsLive(table.OID) {
			version = tx.firstCatalog.Catalog
		}
		rows, columns := s.engine.systemRows.Read(s, version, table.OID, positions)
		return rows, columns, nil
	}
	_, sequence, err := s.sequence(table.OID)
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
		st := s.statements[name]
		prepared := syscat.PreparedStatement{
			Name:     name,
			Text:     st.source,
			Prepared: st.prepared,
			Params:   st.paramTypes,
			FromSQL:  st.Text == "" && st.Node != nil,
		}
		for _, column := range st.columns {
			prepared.Results = append(prepared.Results, column.Type)
		}
		if name != "" {
			all = append(all, prepared)
		}
	}
	return all
}

// Cursors implements syscat.Session.
func (s *Session) Cursors() (all []syscat.Cursor) {
	for _, name := range slices.Sorted(maps.Keys(s.portals)) {
		if p := s.portals[name]; name != "" {
			all = append(all, syscat.Cursor{
				Name:    name,
				Text:    p.statement.source,
				Created: p.created,
				Hold:    p.hold,
				Scroll:  p.keeps != keepNone,
			})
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

// LiveRows implements syscat.Session.
func (s *Session) LiveRows(table *catalog.Table) int64 {
	return s.engine.store.Heap(storage.ID(table.Storage)).Rows()
}

// SequencePosition implements syscat.Session.
func (s *Session) SequencePosition(definition *catalog.Sequence) (int64, bool) {
	_, sequence, err := s.sequence(definition.OID)
	if err != nil || s.checkSequence(definition, catalog.Usage|catalog.Select) != nil {
		return 0, false
	}
	state := sequence.State()
	return state.Last, state.Called
}
