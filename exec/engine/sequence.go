package engine

import (
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/storage"
	"github.com/tributarydb/tributary/txn"
)

// sequenceMemory is what currval and lastval return.
type sequenceMemory struct {
	current map[types.OID]int64
	last    types.OID
}

func (m *sequenceMemory) note(oid types.OID, value int64) {
	if m.current == nil {
		m.current = map[types.OID]int64{}
	}
	m.current[oid] = value
}

// sequence locks a sequence against DDL, and opens it.
func (s *Session) sequence(oid types.OID) (*catalog.Sequence, *storage.Sequence, error) {
	if _, err := s.tx.Lock(s.ctx, txn.ObjectTag(uint32(oid)), txn.RowExclusive, true); err != nil {
		return nil, nil, err
	}
	object := s.relations().Catalog.Object(oid)
	definition, ok := object.(*catalog.Sequence)
	if object == nil {
		return nil, nil, pgerr.New(pgerr.UndefinedTable, "could not open relation with OID %d", oid)
	} else if !ok {
		return nil, nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not a sequence`, object.Head().Name)
	}
	initial := storage.SequenceState{Last: definition.First, Called: definition.FirstCalled}
	sequence, err := s.engine.store.Sequence(storage.ID(definition.Storage), initial)
	return definition, sequence, err
}

func (s *Session) writableSequence(oid types.OID, function string) (*catalog.Sequence, *storage.Sequence, error) {
	definition, sequence, err := s.sequence(oid)
	if err == nil && !definition.Temporary {
		err = s.refuseIfReadOnly(function)
	}
	return definition, sequence, err
}

// NextValue implements builtin.Sequences.
func (s *Session) NextValue(oid types.OID) (int64, error) {
	definition, sequence, err := s.writableSequence(oid, "nextval()")
	if err != nil {
		return 0, err
	}
	if err := s.checkSequence(definition, catalog.Usage|catalog.Update); err != nil && !s.fillsIdentity(definition) {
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
	s.sequences.note(oid, value)
	s.sequences.last = oid
	return value, nil
}

// CurrentValue implements builtin.Sequences.
func (s *Session) CurrentValue(oid types.OID) (int64, error) {
	definition, _, err := s.sequence(oid)
	if err == nil {
		err = s.checkSequence(definition, catalog.Usage|catalog.Select)
	}
	value, ok := s.sequences.current[oid]
	if err == nil && !ok {
		err = pgerr.New(pgerr.ObjectNotInPrerequisiteState, `currval of sequence "%s" is not yet defined in this session`, definition.Name)
	}
	return value, err
}

// LastValue implements builtin.Sequences.
func (s *Session) LastValue() (int64, error) {
	if s.relations().Catalog.Object(s.sequences.last) == nil {
		return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
	}
	return s.CurrentValue(s.sequences.last)
}

// SetValue implements builtin.Sequences.
func (s *Session) SetValue(oid types.OID, value int64, called bool) error {
	definition, sequence, err := s.writableSequence(oid, "setval()")
	if err == nil {
		err = s.checkSequence(definition, catalog.Update)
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
		s.sequences.note(oid, value)
	}
	return nil
}
