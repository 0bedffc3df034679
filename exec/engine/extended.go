package engine

import (
	"slices"

	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// namedStatement is what a client has prepared. Those of one text share their statement, and so its plans and their operators.
type namedStatement struct {
	statement  *plancache.Statement
	preparedAt int64
}

// Parse prepares a statement. A parameter whose type is 0, or is not given, takes one from its context.
func (s *Session) Parse(name, text string, paramTypes []uint32) error {
	return s.guard(text, func() error {
		if name == "" {
			delete(s.statements, "")
		}
		if st := s.plans.CachedPrepared(text, paramTypes); st != nil && s.statements[name].statement == nil {
			err := s.admit(st.Node)
			if err == nil {
				s.statements[name] = namedStatement{st, s.statementTime}
			}
			return err
		}
		if err := s.Reserve(parser.Cost(text)); err != nil {
			return err
		}
		parsed, err := parser.Parse(text)
		if err != nil {
			return err
		} else if len(parsed) > 1 {
			return pgerr.New(pgerr.SyntaxError, "cannot insert multiple commands into a prepared statement")
		}
		st := &plancache.Statement{Source: text}
		for _, oid := range paramTypes {
			t, ok := s.Names().Type(types.OID(oid))
			if oid == 0 {
				t = types.Unknown
			} else if !ok {
				return pgerr.Unsupported("a parameter of the type with OID %d", oid)
			}
			st.ParamTypes = append(st.ParamTypes, t)
		}
		if len(parsed) == 1 {
			st.Statement = parsed[0]
		}
		if err := s.admit(st.Node); err != nil {
			return err
		}
		relations := s.relations()
		if err = s.prepare(name, st); err == nil {
			s.plans.RememberPrepared(st, paramTypes, relations)
		}
		return err
	})
}

// prepare settles a statement's parameter types and columns, and keeps it under a name.
func (s *Session) prepare(name string, st *plancache.Statement) (err error) {
	if s.statements[name].statement != nil {
		return pgerr.New(pgerr.DuplicatePreparedStatement, `prepared statement "%s" already exists`, name)
	}
	if query := innerQuery(st.Node); query != nil {
		b, err := s.plans.BindStatement(query, binder.Params{Types: st.ParamTypes, Open: true})
		if err != nil {
			return err
		}
		st.ParamTypes = b.Params.Types
		if query == st.Node {
			st.Columns, st.Promised = b.Output, true
		}
	}
	s.statements[name] = namedStatement{st, s.statementTime}
	return nil
}

func (s *Session) statement(name string) (*plancache.Statement, error) {
	if st := s.statements[name].statement; st != nil {
		s.plans.RefreshTypes(st)
		return st, nil
	} else if name == "" {
		return nil, pgerr.New(pgerr.InvalidSQLStatementName, "unnamed prepared statement does not exist")
	}
	return nil, pgerr.New(pgerr.InvalidSQLStatementName, `prepared statement "%s" does not exist`, name)
}

// binaryFlags expands a list of format codes to one for each of n values. It returns nil if all are text.
func binaryFlags(codes []int16, n int, mismatch string) ([]bool, error) {
	if len(codes) > 1 && len(codes) != n {
		return nil, pgerr.New(pgerr.ProtocolViolation, mismatch, len(codes), n)
	}
	if !slices.ContainsFunc(codes, func(code int16) bool { return code != 0 }) {
		return nil, nil
	}
	flags := make([]bool, n)
	for i := range flags {
		code := codes[min(i, len(codes)-1)]
		flags[i] = code == 1
		if code != 0 && code != 1 {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "unsupported format code: %d", code)
		}
	}
	return flags, nil
}

func (s *Session) decodeParams(st *plancache.Statement, formats []int16, raw [][]byte) ([]vector.Value, error) {
	binary, err := binaryFlags(formats, len(raw), "bind message has %d parameter formats but %d parameters")
	values := make([]vector.Value, len(raw))
	for i := 0; i < len(raw) && err == nil; i++ {
		if err := s.Reserve(builtin.ParseCost(st.ParamTypes[i], raw[i])); err != nil {
			return nil, err
		}
		switch t := st.ParamTypes[i]; {
		case raw[i] == nil:
			values[i] = vector.Null
		case binary != nil && binary[i]:
			values[i], err = t.ParseBinary(raw[i])
		default:
			if err = types.CheckEncoding(raw[i]); err == nil {
				values[i], err = t.ParseText(raw[i], &s.format)
			}
		}
		values[i] = values[i].Clone()
		if err != nil {
			err = pgerr.From(err).WithWhere("parameter $%d", i+1)
		}
	}
	return values, err
}

// Bind makes a portal. A query's snapshot is taken now.
func (s *Session) Bind(name, statementName string, paramFormats []int16, params [][]byte, resultFormats []int16) error {
	st, err := s.statement(statementName)
	if err != nil {
		return s.Fail(err)
	}
	return s.guard(st.Source, func() (err error) {
		if len(params) != len(st.ParamTypes) {
			return pgerr.New(pgerr.ProtocolViolation, `bind message supplies %d parameters, but prepared statement "%s" requires %d`,
				len(params), statementName, len(st.ParamTypes))
		}
		if err := s.admit(st.Node); err != nil {
			return err
		}
		if name != "" && s.portals.Find(name) != nil {
			return pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already exists`, name)
		}
		s.ClosePortal(name)
		p := s.portals.New(st)
		p.Since = s.tx.Position()
		p.Result = Result{Columns: s.columnsOf(st), Format: &s.format}
		if p.Params, err = s.decodeParams(st, paramFormats, params); err != nil {
			return err
		}
		p.Result.Binary, err = binaryFlags(resultFormats, len(p.Result.Columns),
			"bind message has %d result formats but query has %d columns")
		if err != nil {
			return err
		}
		if plancache.HasPlan(st.Node) {
			c, err := s.plans.PlanFor(st, p.Params)
			if err != nil {
				return err
			}
			if p.Execution, err = s.start(c, p.Params, nil); err != nil {
				return err
			}
		}
		s.portals.Add(name, p)
		p.Binding = s.workSoFar()
		return nil
	})
}

func (s *Session) resultOf(result *Result) (*Result, error) {
	if result.Columns == nil {
		return nil, nil
	} else if s.tx != nil && s.tx.failed {
		return nil, errFailedTransaction
	}
	return result, nil
}

// DescribeStatement returns a statement's parameter types, and its result or nil.
func (s *Session) DescribeStatement(name string) ([]types.Type, *Result, error) {
	st, err := s.statement(name)
	if err != nil {
		return nil, nil, s.Fail(err)
	}
	result, err := s.resultOf(&Result{Columns: s.columnsOf(st), Format: &s.format})
	return st.ParamTypes, result, err
}

// DescribePortal returns a portal's result, or nil.
func (s *Session) DescribePortal(name string) (*Result, error) {
	p, err := s.portals.Get(name, "portal")
	if err != nil {
		return nil, s.Fail(err)
	}
	return s.resultOf(&p.Result)
}

// Execute sends up to maxRows of a portal's rows, or all if that is 0. last says that Sync is known to come next.
func (s *Session) Execute(name string, maxRows int, last bool) (suspended bool, err error) {
	p, err := s.portals.Get(name, "portal")
	if err != nil {
		return false, s.Fail(err)
	}
	err = s.guard(p.Statement.Source, func() error {
		defer func() {
			if p.Ran && s.portals.Find(name) != p { // it ended the transaction, and so closed itself before it had its rows
				p.Close()
			}
		}()
		if p.Statement.Node == nil {
			s.client.Empty()
			return nil
		}
		if err := s.admit(p.Statement.Node); err != nil {
			return err
		}
		if p.Ran && p.Result.Columns == nil {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, name)
		}
		limit := int64(maxRows)
		if limit <= 0 {
			limit = portals.All
		}
		if last && !p.Ran && p.Tree != nil {
			s.noteLast(&p.Execution)
		}
		if err := s.runAtOnce(p); err != nil {
			return err
		}
		if s.tx != nil {
			s.tx.shared = true
		}
		count, err := p.Forward(limit, s.sender(p))
		if err == nil {
			s.trackPortal(p, count)
		}
		if suspended = count == limit; err != nil || suspended {
			return err
		}
		if p.Ran {
			s.client.Complete(p.Tag)
		} else {
			s.client.Complete(portals.CommandTag("SELECT", count))
		}
		return nil
	})
	return suspended, err
}

// runAtOnce runs a statement that changes anything to its end, and stores its rows. A query is left to be read.
func (s *Session) runAtOnce(p *portals.Portal) error {
	p.Context = s.ctx
	switch {
	case p.Ran:
		return nil
	case p.Plan == nil:
		return s.runUtility(p)
	case !p.Plan.Modifies && p.Watch == nil:
		return nil
	}
	p.Ran, p.Failed = true, true
	count, err := s.finish(&p.Execution, p.Store)
	p.Tag = portals.CommandTag(p.Plan.Command, count)
	return err
}

// CloseStatement forgets a prepared statement, if there is one of that name.
func (s *Session) CloseStatement(name string) { delete(s.statements, name) }

// Sync ends the implicit transaction.
func (s *Session) Sync() error {
	if s.tx == nil || s.tx.explicit {
		return nil
	}
	return s.guard("", func() error {
		s.tracking.untimed = true // unless the commit has work to do
		return s.commitImplicit()
	})
}

// ClosePortal closes a portal, if there is one of that name.
func (s *Session) ClosePortal(name string) { s.portals.Close(name) }
