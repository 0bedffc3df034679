package engine

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/plan"
)

func (s *Session) createMaterialized(statement parser.Statement) (string, error) {
	const command = "CREATE MATERIALIZED VIEW"
	if err := s.RefuseIfReadOnly(command); err != nil {
		return "", err
	}
	view, err := ddl.CreateMaterialized(s, statement)
	if view == nil || view.Unpopulated {
		return command, err
	}
	count, err := s.populate(view, view)
	return portals.CommandTag("SELECT", count), err
}

// refresh deletes the old rows, where TRUNCATE would hide them from earlier snapshots.
func (s *Session) refresh(stmt *pg.RefreshMatViewStmt) error {
	if err := s.RefuseIfReadOnly("REFRESH MATERIALIZED VIEW"); err != nil {
		return err
	}
	view, err := ddl.StartRefresh(s, stmt)
	if err != nil {
		return err
	}
	if !stmt.Concurrent {
		return s.Repopulate(view)
	}
	defer s.runAs(s.Names().OwnerOf(view))()
	return ddl.RefreshConcurrently(s, view, func(fresh *catalog.Table) error {
		_, err := s.populate(view, fresh)
		return err
	})
}

// Repopulate implements rebuild.Session.
func (s *Session) Repopulate(view *catalog.Table) error {
	defer s.runAs(s.Names().OwnerOf(view))() // its indexes may call the owner's functions
	if _, err := s.runInternal("DELETE FROM "+s.Names().OwnRows(view), portals.Discard); err != nil || view.Unpopulated {
		return err
	}
	_, err := s.populate(view, view)
	return err
}

// populate runs a materialized view's query as its owner, and stores the rows in a table.
func (s *Session) populate(view, into *catalog.Table) (int64, error) {
	defer s.runAs(s.Names().OwnerOf(view))()
	fill, err := s.plans.Compile(binder.Params{}, func(b *binder.Binder) (*plan.Statement, error) { return b.Populate(view, into) })
	if err != nil {
		return 0, err
	}
	return s.run(fill, nil, portals.Discard)
}
