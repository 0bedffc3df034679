package engine

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/syntax"
	"github.com/tributarydb/tributary/sql/types"
)

// Context implements builtin.Session.
func (s *Session) Context() context.Context { return *s.sharedCtx.Load() }

// Sleep implements builtin.Session.
func (s *Session) Sleep(d time.Duration) error {
	s.sleeping.Store(true)
	defer s.sleeping.Store(false)
	select {
	case <-time.After(d):
		return nil
	case <-s.Context().Done():
		return context.Cause(s.Context())
	}
}

// Format implements builtin.Session.
func (s *Session) Format() *types.Format { return &s.format }

// Identity implements builtin.Session.
func (s *Session) Identity() builtin.Identity {
	names := s.Names()
	return builtin.Identity{
		User:        names.User,
		SessionUser: names.RoleName(s.values.SessionUser),
		Database:    s.database.Name,
		PID:         s.owner.PID,
	}
}

// StatementTime implements builtin.Session.
func (s *Session) StatementTime() int64 { return s.statementTime }

// Random implements builtin.Seedable.
func (s *Session) Random() *rand.PCG { return s.random }

// SearchPath implements builtin.Session.
func (s *Session) SearchPath(implicit bool) (names []string) {
	for _, schema := range s.Names().Path(implicit) {
		names = append(names, schema.Name)
	}
	return names
}

// RelationOID implements types.RelationNames.
func (s *Session) RelationOID(text string) (types.OID, error) {
	parts, ok := quote.SplitName(text)
	if !ok {
		return 0, pgerr.New(pgerr.InvalidName, "invalid name syntax")
	}
	name, err := syntax.DottedName(parts)
	if err != nil {
		return 0, err
	}
	object, err := s.Names().Relation(name)
	if err != nil {
		return 0, err
	}
	return object.Head().OID, nil
}

// RelationName implements types.RelationNames.
func (s *Session) RelationName(oid types.OID) (string, bool) {
	names := s.Names()
	if object := names.Object(oid); object != nil && object.Class().Namespace() == catalog.Relations {
		return names.ShortName(object), true
	}
	return "", false
}
