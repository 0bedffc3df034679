package types

import (
	"bytes"
	"sync"

	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/vector"
)

// Collation is a locale under a name. There is one of each, so they are compared as pointers.
// A string type that has none is in its database's, which then orders by code point.
type Collation struct {
	collationKey
	collator *locale.Collator
}

type collationKey struct {
	OID OID
	locale.Locale
}

// The OIDs of "default" and "C".
const (
	DefaultCollationOID OID = 100
	CCollationOID       OID = 950
)

var collations sync.Map

// NewCollation returns the collation of a catalog object.
func NewCollation(oid OID, l locale.Locale) *Collation {
	c := &Collation{collationKey: collationKey{oid, l}}
	if known, found := collations.Load(c.collationKey); found {
		return known.(*Collation)
	}
	if l.Order != "" {
		c.collator = locale.NewCollator(l)
	}
	known, _ := collations.LoadOrStore(c.collationKey, c)
	return known.(*Collation)
}

// Linguistic reports whether c, which may be nil, orders otherwise than by code point.
func (c *Collation) Linguistic() bool { return c != nil && c.collator != nil }

// Deterministic reports whether strings are equal under c, which may be nil, only if their bytes are.
func (c *Collation) Deterministic() bool { return c == nil || !c.Nondeterministic }

// IsDefault reports whether c, which may be nil, is the database's.
func (c *Collation) IsDefault() bool { return c == nil || c.OID == DefaultCollationOID }

// OrdersLike reports whether two collations, which may be nil, have one order.
func (c *Collation) OrdersLike(o *Collation) bool {
	if !c.Linguistic() || !o.Linguistic() {
		return c.Linguistic() == o.Linguistic()
	}
	return c.Order == o.Order && c.Nondeterministic == o.Nondeterministic
}

// Collatable reports whether t's values are strings, or arrays of them.
func (t Type) Collatable() bool {
	return t.Category == CategoryString || t.Elem != nil && t.Element().Collatable()
}

// WithCollation returns t in another collation.
func (t Type) WithCollation(c *Collation) Type {
	t.Collation = c
	return t
}

// Normalized is the Codec of a string type that compares a form of its values, and not their own bytes.
type Normalized interface {
	// Normalize returns that form, which may share memory with text.
	Normalize(text []byte) []byte
}

// linguisticOrder breaks a collator's ties by the bytes, unless it is nondeterministic.
type linguisticOrder struct {
	*Collation
	form Normalized // or nil
}

func (o linguisticOrder) text(v vector.Value) []byte {
	if o.form != nil {
		return o.form.Normalize(v.Bytes)
	}
	return v.Bytes
}

func (o linguisticOrder) Compare(a, b vector.Value) int {
	x, y := o.text(a), o.text(b)
	tie := bytes.Compare(x, y)
	if tie == 0 {
		return 0
	} else if order := o.collator.Compare(x, y); order != 0 || o.Nondeterministic {
		return order
	}
	return tie
}

func (o linguisticOrder) AppendKey(dst []byte, v vector.Value) []byte {
	text := o.text(v)
	if dst = o.collator.AppendKey(dst, text, AppendBytesKey); o.Nondeterministic {
		return dst
	}
	return AppendBytesKey(dst, text)
}

// linguisticOrder is that of a string type, or an array of one, whose collation is linguistic.
func (t Type) linguisticOrder() Ordered {
	if t.Elem != nil {
		return arrayCodec{t.Element()}
	}
	form, _ := t.Codec.(Normalized)
	return linguisticOrder{t.Collation, form}
}
