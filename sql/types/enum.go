package types

import (
	"cmp"
	"slices"
	"sync"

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

// NewEnum returns an enum whose labels are in order. older is its previous definition, if it has one.
func NewEnum(oid, arrayOID OID, name string, labels []Label, older *Def) Type {
	codec := &enumCodec{ranks: make(map[string]int64, len(labels)), latest: &sync.Map{}}
	if older != nil {
		codec.latest = older.Codec.(*enumCodec).latest
	}
	for _, label := range labels {
		codec.latest.Store(label.Rank, label.Name)
		codec.ranks[label.Name] = label.Rank
	}
	def := &Def{OID: oid, Name: name, SQLName: quote.QuoteIdent(name), Category: CategoryEnum, Size: 4, Labels: labels, Codec: codec}
	return defineUser(def, name, arrayOID)
}

type enumCodec struct {
	wordOrder
	ranks map[string]int64
	// latest has the names by rank, for all of the type's definitions. A statement can meet a row that is newer than its plan.
	latest *sync.Map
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

// labelOf returns the place of an enum's value among its labels.
func (t Type) labelOf(v vector.Value) (int, bool) {
	return slices.BinarySearchFunc(t.Labels, v.Word, func(l Label, rank int64) int { return cmp.Compare(l.Rank, rank) })
}

func (c *enumCodec) AppendText(dst []byte, v vector.Value, t Type, _ *Format) []byte {
	return c.AppendBinary(dst, v, t)
}

func (c *enumCodec) AppendBinary(dst []byte, v vector.Value, t Type) []byte {
	if i, found := t.labelOf(v); found {
		dst = append(dst, t.Labels[i].Name...)
	} else if name, found := c.latest.Load(v.Word); found {
		dst = append(dst, name.(string)...)
	}
	return dst
}
