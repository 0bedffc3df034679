package catalog

import "github.com/tributarydb/tributary/sql/types"

// OperatorClass is a user's class of the method hash, which says how to divide rows among hash partitions. Its scope is a schema.
type OperatorClass struct {
	Header
	// Type is a built-in one.
	Type types.OID
	// Hash is the routine that takes a value and a seed to an int8: support function 2.
	Hash types.OID
	// Equality is a user's operator, or 0 for the type's own. It is recorded only, since no such key is pruned by.
	Equality types.OID `json:",omitempty"`
}

// Class implements Object.
func (*OperatorClass) Class() Class { return ClassOperatorClass }

// References implements Object.
func (o *OperatorClass) References() []types.OID { return []types.OID{o.Hash, o.Equality} }

// ClassHash is how a part of a partition key is hashed by an OperatorClass. The part's type is then int8, that of the hash.
type ClassHash struct {
	Class types.OID
	// Value computes the hash of a row, or NULL if the part is.
	Value Expression
}

// Prehashed marks the parts that have a ClassHash.
func (k *PartitionKey) Prehashed() []bool {
	marks := make([]bool, len(k.Parts))
	for i := range k.Hashes {
		marks[i] = true
	}
	return marks
}
