package engine

import (
	"slices"

	"github.com/tributarydb/tributary/exec"
	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/sql/optimizer/pass"
	"github.com/tributarydb/tributary/sql/vector"
)

// drainWatched is drain for a statement that has a watch. It keeps the rows back until it knows that they stand.
func (s *Session) drainWatched(x *plancache.Execution, consume func(*vector.Batch) error) (int64, error) {
	position := s.tx.Savepoint()
	defer s.tx.Release(position)
	rows := s.portals.New(nil)
	defer rows.Close()
	count, err := s.drain(x, rows.Store)
	if err == nil && x.Watch.End() {
		if x.Plan.Source == nil || x.Plan.IsRerun {
			return 0, plancache.ErrMetCommit
		}
		params := x.Run.Params
		x.End()
		s.tx.RollbackTo(position)
		c, err := s.planWithout(pass.PushRemoteWrite, x.Plan.Source, params)
		if err != nil {
			return 0, err
		}
		c.IsRerun = true
		again, err := s.start(c, params, exec.Build(c.Statement, s.newRun(c.Relations), s, false))
		if err != nil {
			return 0, err
		}
		*x = again
		if x.Watch != nil {
			return s.drainWatched(x, consume)
		}
		return s.drain(x, consume)
	}
	if err == nil {
		_, err = rows.Forward(portals.All, consume)
	}
	return count, err
}

// planWithout plans one run of a statement, with a rule switched off.
func (s *Session) planWithout(rule pass.Rule, st *plancache.Statement, params []vector.Value) (*plancache.Plan, error) {
	usual, values := s.values, *s.values
	values.DisabledRules = append(slices.Clip(values.DisabledRules), string(rule))
	s.values = &values
	defer func() { s.values = usual }()
	return s.plans.PlanFor(st.Uncached(), params)
}
