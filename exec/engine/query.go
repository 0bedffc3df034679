package engine

import (
	"github.com/tributarydb/tributary/exec/engine/internal/plancache"
	"github.com/tributarydb/tributary/exec/engine/internal/portals"
	"github.com/tributarydb/tributary/exec/internal/counters"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/vector"
)

// Query runs the statements of a simple-protocol message, in one implicit transaction.
func (s *Session) Query(text string) error {
	delete(s.statements, "")
	s.ClosePortal("")
	var rest []parser.Statement
	err := s.guard(text, func() (err error) {
		s.begin()
		if err := s.Reserve(parser.Cost(text)); err != nil {
			return err
		}
		cacheable := !s.tx.failed && s.plans.Lift(text)
		if cacheable {
			if st, values := s.plans.Cached(text); st != nil {
				return s.runSimple(st, values, true)
			}
		}
		parsed, err := parser.Parse(text)
		switch {
		case err != nil:
			return err
		case len(parsed) == 0:
			s.client.Empty()
			return s.endImplicit()
		case cacheable:
			if err := s.plans.Remember(parsed[0], text); err != nil {
				return err
			}
			if st, values := s.plans.Cached(text); st != nil {
				return s.runSimple(st, values, true)
			}
		}
		rest, s.tx.shared = parsed[1:], len(parsed) > 1
		return s.runSimple(&plancache.Statement{Statement: parsed[0], Source: text}, nil, len(rest) == 0)
	})
	for i := 0; i < len(rest) && err == nil; i++ {
		err = s.guard(text, func() error {
			s.begin()
			s.tx.shared = true
			return s.runSimple(&plancache.Statement{Statement: rest[i], Source: text}, nil, i == len(rest)-1)
		})
	}
	return err
}

// runSimple runs one statement and sends all of its result. The last of a message completes only once it has committed.
func (s *Session) runSimple(st *plancache.Statement, values []vector.Value, last bool) (err error) {
	if err := s.admit(st.Node); err != nil {
		return err
	}
	var tag string
	if plancache.HasPlan(st.Node) {
		tag, err = s.stream(st, values, last)
	} else {
		p := s.portals.New(st)
		defer p.Close()
		if err = s.runUtility(p); err == nil && p.Result.Columns != nil {
			s.client.Describe(&p.Result)
			_, err = p.Forward(portals.All, s.sender(p))
		}
		tag = p.Tag
	}
	if err == nil {
		s.trackCall(st, rowsIn(tag), counters.Work{})
	}
	if err == nil && last {
		err = s.endImplicit()
	}
	if err == nil {
		s.client.Complete(tag)
	}
	return err
}

// stream runs a planned statement straight to the client.
func (s *Session) stream(st *plancache.Statement, values []vector.Value, last bool) (string, error) {
	c, err := s.plans.PlanFor(st, values)
	if err != nil {
		return "", err
	}
	s.result = (Result{Columns: c.Output, Format: &s.format})
	if c.Output != nil {
		s.client.Describe(&s.result)
	}
	x, err := s.start(c, values, nil)
	if err != nil {
		return "", err
	} else if last {
		s.noteLast(&x)
	}
	count, err := s.finish(&x, func(b *vector.Batch) error { return s.client.Rows(&s.result, b) })
	return portals.CommandTag(c.Command, count), err
}

func (s *Session) sender(p *portals.Portal) func(*vector.Batch) error {
	return func(b *vector.Batch) error { return s.client.Rows(&p.Result, b) }
}
