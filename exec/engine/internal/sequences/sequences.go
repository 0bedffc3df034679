// Package sequences carries out nextval and its kin for one session.
// No rollback undoes what they do, but each locks its sequence against DDL until the transaction ends.
package sequences

import (
	"context"

	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// Session is the connection that uses the sequences.
type Session interface {
	Context() context.Context
	Txn() *txn.Txn
	Store() *storage.Store
	Version() routine.Version
	Names() catalog.Resolver
	RefuseIfReadOnly(command string) error
}

// Access implements builtin.Sequences.
type Access struct {
	session Session
	// current has what currval returns. last is the sequence that lastval means.
	current map[types.OID]int64
	last    types.OID
}

// New returns the access of a session that has used no sequence.
func New(session Session) Access { return Access{session: session} }

// Discard forgets the values that the session has been given.
func (a *Access) Discard() { a.current, a.last = nil, 0 }

func (a *Access) note(oid types.OID, value int64) {
	if a.current == nil {
		a.current = map[types.OID]int64{}
	}
	a.current[oid] = value
}

// Open locks a sequence against DDL, and opens it.
func (a *Access) Open(oid types.OID) (*catalog.Sequence, *storage.Sequence, error) {
	if _, err := a.session.Txn().Lock(a.session.Context(), txn.ObjectTag(uint32(oid)), txn.RowExclusive, true); err != nil {
		return nil, nil, err
	}
	object := a.session.Version().Relations.Catalog.Object(oid)
	definition, ok := object.(*catalog.Sequence)
	if object == nil {
		return nil, nil, pgerr.New(pgerr.UndefinedTable, "could not open relation with OID %d", oid)
	} else if !ok {
		return nil, nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not a sequence`, object.Head().Name)
	}
	initial := storage.SequenceState{Last: definition.First, Called: definition.FirstCalled}
	sequence, err := a.session.Store().Sequence(storage.ID(definition.Storage), initial)
	return definition, sequence, err
}

func (a *Access) openToWrite(oid types.OID, function string) (*catalog.Sequence, *storage.Sequence, error) {
	definition, sequence, err := a.Open(oid)
	if err == nil && !definition.Temporary {
		err = a.session.RefuseIfReadOnly(function)
	}
	return definition, sequence, err
}

// NextValue implements builtin.Sequences.
func (a *Access) NextValue(oid types.OID) (int64, error) {
	definition, sequence, err := a.openToWrite(oid, "nextval()")
	if err != nil {
		return 0, err
	}
	if err := a.checkPrivilege(definition, catalog.Usage|catalog.Update); err != nil && !a.fillsIdentity(definition) {
		return 0, err
	}
	value, ok := sequence.Next(definition.After)
	if !ok {
		end, limit := "maximum", definition.Max
		if definition.Increment < 0 {
			end, limit = "minimum", definition.Min
		}
		return 0, pgerr.New(pgerr.SequenceGeneratorLimitExceeded,
			`nextval: reached %s value of sequence "%s" (%d)`, end, definition.Name, limit)
	}
	a.note(oid, value)
	a.last = oid
	return value, nil
}

// CurrentValue implements builtin.Sequences.
func (a *Access) CurrentValue(oid types.OID) (int64, error) {
	definition, _, err := a.Open(oid)
	if err == nil {
		err = a.checkPrivilege(definition, catalog.Usage|catalog.Select)
	}
	value, ok := a.current[oid]
	if err == nil && !ok {
		err = pgerr.New(pgerr.ObjectNotInPrerequisiteState, `currval of sequence "%s" is not yet defined in this session`, definition.Name)
	}
	return value, err
}

// LastValue implements builtin.Sequences.
func (a *Access) LastValue() (int64, error) {
	if a.session.Version().Relations.Catalog.Object(a.last) == nil {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
	}
	return a.CurrentValue(a.last)
}

// SetValue implements builtin.Sequences.
func (a *Access) SetValue(oid types.OID, value int64, called bool) error {
	definition, sequence, err := a.openToWrite(oid, "setval()")
	if err == nil {
		err = a.checkPrivilege(definition, catalog.Update)
	}
	if err != nil {
		return err
	}
	if value < definition.Min || value > definition.Max {
		return pgerr.New(pgerr.NumericValueOutOfRange, `setval: value %d is out of bounds for sequence "%s" (%d..%d)`,
			value, definition.Name, definition.Min, definition.Max)
	}
	sequence.Set(storage.SequenceState{Last: value, Called: called})
	if called {
		a.note(oid, value)
	}
	return nil
}

// Position returns the last value that a sequence gave, if it has given any and the current user may know.
func (a *Access) Position(definition *catalog.Sequence) (int64, bool) {
	_, sequence, err := a.Open(definition.OID)
	if err != nil || a.checkPrivilege(definition, catalog.Usage|catalog.Select) != nil {
		return 0, false
	}
	state := sequence.State()
	return state.Last, state.Called
}
