package engine

import (
	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/internal/ddl"
	"github.com/tributarydb/tributary/exec/internal/largeobject"
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
	"github.com/tributarydb/tributary/txn"
)

// LargeObjects implements routine.Session and ddl.Session.
func (s *Session) LargeObjects() *largeobject.Store { return &s.largeObjects }

// PinRole implements largeobject.Host.
func (s *Session) PinRole(role types.OID) error { return ddl.PinRole(s, role) }

// RunOwn implements largeobject.Host.
func (s *Session) RunOwn(sql string, view *txn.Snapshot, visit func([]vector.Value) error, params ...vector.Value) (int64, error) {
	defer s.runAs(catalog.FirstRole)()
	c, err := s.ownPlan(sql, params)
	if err != nil {
		return 0, err
	}
	x, err := s.start(c, params, nil)
	if err != nil {
		return 0, err
	} else if view != nil {
		x.Run.Snapshot.Release()
		x.Run.Snapshot = view.Shared()
	}
	var row []vector.Value
	return s.finish(&x, func(b *vector.Batch) (err error) {
		for k := 0; k < len(b.Rows) && err == nil && visit != nil; k++ {
			row = routine.ValuesAt(row[:0], b.Cols, b.Rows[k])
			err = visit(row)
		}
		return err
	})
}

// ownPlan binds with an empty search path, so that no user's operator or function runs with the server's rights.
func (s *Session) ownPlan(sql string, params []vector.Value) (*plancache.Plan, error) {
	users, own := s.values, *s.values
	own.SearchPath, s.values = []string{"pg_catalog", "pg_temp"}, &own
	defer func() { s.values = users }()
	st, err := s.serverStatement(sql, nil)
	if err != nil {
		return nil, err
	}
	return s.plans.PlanFor(st, params)
}

// serverStatement prepares one whose text the server wrote, and keeps it. Parameters without a type take one from their context.
func (s *Session) serverStatement(sql string, paramTypes []types.Type) (*plancache.Statement, error) {
	if st := s.serverStatements[sql]; st != nil {
		return st, nil
	}
	parsed, err := parser.Parse(sql)
	if err != nil {
		return nil, err
	}
	b, err := s.plans.BindStatement(parsed[0].Node, binder.Params{Types: paramTypes, Open: true})
	if err != nil {
		return nil, err
	}
	s.serverStatements[sql] = &plancache.Statement{Statement: parsed[0], Source: sql, ParamTypes: b.Params.Types}
	return s.serverStatements[sql], nil
}
