package engine

import (
	"slices"

	"github.com/tributarydb/tributary/sql/binder"
	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Parse prepares a statement. A parameter whose type is 0, or is not given, takes one from its context.
func (s *Session) Parse(name, text string, paramTypes []uint32) error {
	return s.guard(text, func() error {
		if name == "" {
			delete(s.statements, "")
			if st := s.cachedUnnamed(text, paramTypes); st != nil {
				err := s.admit(st.Node)
				if err == nil {
					s.statements[""] = st
				}
				return err
			}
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
		st := &statement{source: text}
		for _, oid := range paramTypes {
			t, ok := s.Names().Type(types.OID(oid))
			if oid == 0 {
				t = types.Unknown
			} else if !ok {
				return pgerr.Unsupported("a parameter of the type with OID %d", oid)
			}
			st.paramTypes = append(st.paramTypes, t)
		}
		if len(parsed) == 1 {
			st.Statement = parsed[0]
		}
		if err := s.admit(st.Node); err != nil {
			return err
		}
		relations := s.relations()
		if err = s.prepare(name, st); err == nil && name == "" && len(text) <= maxCachedText {
			put(&s.cache.unnamed, text, &unnamedStatement{st, slices.Clone(paramTypes), relations, s.generation})
		}
		return err
	})
}

// prepare settles a statement's parameter types and columns, and keeps it under a name.
func (s *Session) prepare(name string, st *statement) (err error) {
	if s.statements[name] != nil {
		return pgerr.New(pgerr.DuplicatePreparedStatement, `prepared statement "%s" already exists`, name)
	}
	if query := innerQuery(st.Node); query != nil {
		b, err := s.bindStatement(query, binder.Params{Types: st.paramTypes, Open: true})
		if err != nil {
			return err
		}
		st.paramTypes = b.params.Types
		if query == st.Node {
			st.columns, st.promised = b.Output, true
		}
	}
	s.statements[name], st.prepared = st, s.statementTime
	return nil
}

func (s *Session) statement(name string) (*statement, error) {
	if st := s.statements[name]; st != nil {
		s.refreshTypes(st)
		return st, nil
	} else if name == "" {
		return nil, pgerr.New(pgerr.InvalidSQLStatementName, "unnamed prepared statement does not exist")
	}
	return nil, pgerr.New(pgerr.InvalidSQLStatementName, `prepared statement "%s" does not exist`, name)
}

func (s *Session) portal(name, kind string) (*portal, error) {
	if p := s.portals[name]; p != nil {
		return p, nil
	}
	return nil, pgerr.New(pgerr.InvalidCursorName, `%s "%s" does not exist`, kind, name)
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

func (s *Session) decodeParams(st *statement, formats []int16, raw [][]byte) ([]vector.Value, error) {
	binary, err := binaryFlags(formats, len(raw), "bind message has %d parameter formats but %d parameters")
	values := make([]vector.Value, len(raw))
	for i := 0; i < len(raw) && err == nil; i++ {
		if err := s.Reserve(builtin.ParseCost(st.paramTypes[i], raw[i])); err != nil {
			return nil, err
		}
		switch t := st.paramTypes[i]; {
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
	return s.guard(st.source, func() (err error) {
		if len(params) != len(st.paramTypes) {
			return pgerr.New(pgerr.ProtocolViolation, `bind message supplies %d parameters, but prepared statement "%s" requires %d`,
				len(params), statementName, len(st.paramTypes))
		}
		if err := s.admit(st.Node); err != nil {
			return err
		}
		if name != "" && s.portals[name] != nil {
			return pgerr.New(pgerr.DuplicateCursor, `cursor "%s" already exists`, name)
		}
		s.ClosePortal(name)
		p := &portal{session: s, statement: st, since: s.tx.Position(), result: Result{Columns: s.columnsOf(st), Format: &s.format}}
		if p.params, err = s.decodeParams(st, paramFormats, params); err != nil {
			return err
		}
		p.result.Binary, err = binaryFlags(resultFormats, len(p.result.Columns),
			"bind message has %d result formats but query has %d columns")
		if err != nil {
			return err
		}
		if planned(st.Node) {
			c, err := s.planFor(st, p.params)
			if err != nil {
				return err
			}
			if p.execution, err = s.start(c, p.params, nil); err != nil {
				return err
			}
		}
		s.portals[name] = p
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
	return st.paramTypes, result, err
}

// DescribePortal returns a portal's result, or nil.
func (s *Session) DescribePortal(name string) (*Result, error) {
	p, err := s.portal(name, "portal")
	if err != nil {
		return nil, s.Fail(err)
	}
	return s.resultOf(&p.result)
}

// Execute sends up to maxRows of a portal's rows, or all if that is 0.
func (s *Session) Execute(name string, maxRows int) (suspended bool, err error) {
	p, err := s.portal(name, "portal")
	if err != nil {
		return false, s.Fail(err)
	}
	err = s.guard(p.statement.source, func() error {
		defer func() {
			if p.ran && s.portals[name] != p { // it ended the transaction, and so closed itself before it had its rows
				p.close()
			}
		}()
		if p.statement.Node == nil {
			s.client.Empty()
			return nil
		}
		if err := s.admit(p.statement.Node); err != nil {
			return err
		}
		if p.ran && p.result.Columns == nil {
			return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `portal "%s" cannot be run`, name)
		}
		limit := int64(maxRows)
		if limit <= 0 {
			limit = all
		}
		if err := s.runAtOnce(p); err != nil {
			return err
		}
		if s.tx != nil {
			s.tx.shared = true
		}
		count, err := p.forward(limit, s.sender(p))
		if suspended = count == limit; err != nil || suspended {
			return err
		}
		if p.ran {
			s.client.Complete(p.tag)
		} else {
			s.client.Complete(commandTag("SELECT", count))
		}
		return nil
	})
	return suspended, err
}

// runAtOnce runs a statement that changes anything to its end, and stores its rows. A query is left to be read.
func (s *Session) runAtOnce(p *portal) error {
	p.ctx = s.ctx
	switch {
	case p.ran:
		return nil
	case p.plan == nil:
		return s.runUtility(p)
	case !p.plan.Modifies && p.watch == nil:
		return nil
	}
	p.ran, p.broken = true, true
	count, err := s.finish(&p.execution, p.store)
	p.tag = commandTag(p.plan.Command, count)
	return err
}

// CloseStatement forgets a prepared statement, if there is one of that name.
func (s *Session) CloseStatement(name string) { delete(s.statements, name) }

// Sync ends the implicit transaction.
func (s *Session) Sync() error {
	if s.tx == nil || s.tx.explicit {
		return nil
	}
	return s.guard("", s.commit)
}
