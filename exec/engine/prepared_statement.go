package engine

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// prepareCommand is PREPARE. Its statements share their names with those of the protocol.
func (s *Session) prepareCommand(stmt *pg.PrepareStmt, from *plancache.Statement) error {
	if !plancache.HasPlan(stmt.Query) {
		return pgerr.Unsupported("PREPARE of SELECT INTO")
	}
	st := &plancache.Statement{Statement: parser.Statement{Node: stmt.Query}, Source: from.Source, PreparedBy: from.Text}
	for _, node := range stmt.Argtypes {
		t, err := s.Binder().Type(node.GetTypeName())
		if err != nil {
			return err
		}
		st.ParamTypes = append(st.ParamTypes, t.Plain())
	}
	return s.prepare(stmt.Name, st)
}

// arguments finds the statement of an EXECUTE, and computes its parameters.
func (s *Session) arguments(stmt *pg.ExecuteStmt) (*plancache.Statement, []vector.Value, error) {
	st, err := s.statement(stmt.Name)
	if err != nil {
		return nil, nil, err
	}
	if len(stmt.Params) != len(st.ParamTypes) {
		return nil, nil, pgerr.New(pgerr.SyntaxError, `wrong number of parameters for prepared statement "%s"`, stmt.Name).
			WithDetail("Expected %d parameters but got %d.", len(st.ParamTypes), len(stmt.Params))
	}
	values, b := make([]vector.Value, len(stmt.Params)), s.Binder()
	for i, node := range stmt.Params {
		e, err := b.Argument(node, i, st.ParamTypes[i])
		if err == nil {
			values[i], err = s.Evaluate(e)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	return st, values, nil
}

func (s *Session) executeCommand(stmt *pg.ExecuteStmt, p *portals.Portal) error {
	st, values, err := s.arguments(stmt)
	if err != nil {
		return err
	}
	if !plancache.HasPlan(st.Node) {
		return pgerr.Unsupported("EXECUTE of a utility statement")
	}
	c, err := s.plans.PlanFor(st, values)
	if err != nil {
		return err
	}
	count, err := s.run(c, values, p.Store)
	p.Tag = portals.CommandTag(c.Command, count)
	return err
}

func (s *Session) deallocate(name string) (string, error) {
	if name == "" {
		clear(s.statements)
		return "DEALLOCATE ALL", nil
	}
	_, err := s.statement(name)
	s.CloseStatement(name)
	return "DEALLOCATE", err
}

// resolveQuery looks through an EXECUTE to the query that it runs.
func (s *Session) resolveQuery(node *pg.Node, params binder.Params) (*pg.Node, binder.Params, error) {
	if node.GetExecuteStmt() == nil {
		return node, params, nil
	}
	st, values, err := s.arguments(node.GetExecuteStmt())
	if err != nil {
		return nil, params, err
	}
	return st.Node, binder.Params{Types: st.ParamTypes, Values: values}, nil
}
