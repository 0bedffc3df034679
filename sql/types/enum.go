package types

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/vector"
)

// Label is one value of an enum.
type Label struct {
	OID  OID
	Name string
	// Rank is the value as it is stored and compared. It never changes, so ranks are far apart, to leave room for later labels.
	Rank int64
}

// NewEnum returns an enum whose labels are in order.
func NewEnum(oid, arrayOID OID, name string, labels []Label) Type {
	codec := &enumCodec{ranks: make(map[string]int64, len(labels))}
	for _, label := range labels {
		codec.ranks[label.Name] = label.Rank
	}
	def := &Def{OID: oid, Name: name, SQLName: quote.QuoteIdent(name), Category: CategoryEnum, Size: 4, Labels: labels, Codec: codec}
	return defineUser(def, name, arrayOID)
}

type enumCodec struct {
	wordOrder
	ranks map[string]int64
}

func (c *enumCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	rank, found := c.ranks[string(text)]
	if !found {
		return vector.Null, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input value for enum %s: "%s"`, t.SQLName, text)
	}
	return vector.IntValue(rank), nil
}

func (c *enumCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if err := CheckEncoding(data); err != nil {
		return vector.Null, err
	}
	return c.ParseText(data, t, nil)
}

// LabelOf returns the place of an enum's value among its labels.
func (t Type) LabelOf(v vector.Value) (int, bool) {
	return slices.BinarySearchFunc(t.Labels, v.Word, func(l Label, rank int64) int { return cmp.Compare(l.Rank, rank) })
}

func (c *enumCodec) AppendText(dst []byte, v vector.Value, t Type, _ *Format) []byte {
	return c.AppendBinary(dst, v, t)
}

// AppendBinary always finds the label, since adding one waits for the statements that read the type's columns.
func (*enumCodec) AppendBinary(dst []byte, v vector.Value, t Type) []byte {
	if i, found := t.LabelOf(v); found {
		dst = append(dst, t.Labels[i].Name...)
	}
	return dst
}
