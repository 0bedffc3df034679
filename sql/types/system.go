package types

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"regexp"

	"github.com/tributarydb/tributary/sql/vector"
)

// The types that the system catalogs' columns need.
var (
	// Int2Vector and OIDVector are arrays that count from 0, and are written with spaces between their elements.
	Int2Vector = defineVector(22, "int2vector", Int2)
	OIDVector  = defineVector(30, "oidvector", OIDType)
	// NodeTree stands for an expression in the catalog, for pg_get_expr to print.
	NodeTree = define(Def{OID: 194, Name: "pg_node_tree", Kind: vector.Bytes, Category: CategoryInternal, Size: -1, Codec: nodeTreeCodec{}})
	// ACLItem is one grant, held as its text.
	ACLItem = define(Def{
		OID:      1033,
		ArrayOID: 1034,
		Name:     "aclitem",
		Kind:     vector.Bytes,
		Category: CategoryUser,
		Size:     -1,
		Codec:    aclCodec{},
	})
	XID = define(Def{OID: 28, ArrayOID: 1011, Name: "xid", Category: CategoryUser, Size: 4, Codec: oidCodec{}})
	// TID words are block<<16 | offset.
	TID = define(Def{OID: 27, ArrayOID: 1010, Name: "tid", Category: CategoryUser, Size: 6, Codec: tidCodec{}})
)

func defineVector(oid OID, name string, element Type) Type {
	return define(Def{
		OID:      oid,
		Name:     name,
		Kind:     vector.Bytes,
		Category: CategoryArray,
		Size:     -1,
		Elem:     element.Def,
		Codec:    vectorCodec{arrayCodec{element}},
	})
}

// IsVector reports whether t is int2vector or oidvector.
func (t Type) IsVector() bool {
	_, ok := t.Codec.(vectorCodec)
	return ok
}

// VectorValue returns an int2vector or an oidvector.
func VectorValue(elements []vector.Value) vector.Value {
	return Array{[]Dimension{{Length: int32(len(elements))}}, elements}.Value()
}

type vectorCodec struct{ arrayCodec }

func (c vectorCodec) ParseText(text []byte, _ Type, f *Format) (vector.Value, error) {
	var elements []vector.Value
	for word := range bytes.FieldsSeq(text) {
		v, err := c.element.ParseText(word, f)
		if err != nil {
			return v, err
		}
		elements = append(elements, v)
	}
	return VectorValue(elements), nil
}

func (c vectorCodec) AppendText(dst []byte, v vector.Value, _ Type, f *Format) []byte {
	for i, element := range ReadArray(v).Elements {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = c.element.AppendText(dst, element, f)
	}
	return dst
}

type nodeTreeCodec struct{ textCodec }

func (nodeTreeCodec) ParseText(text []byte, t Type, f *Format) (vector.Value, error) {
	return polymorphicCodec{}.ParseText(text, t, f)
}

type aclCodec struct{ textCodec }

var aclSyntax = regexp.MustCompile(`^(\w*|("[^"]*")+)=([arwdDxtXUCTcsA]\*?)*/(\w+|("[^"]*")+)$`)

func (aclCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	if !aclSyntax.Match(text) {
		return vector.Null, errInvalidText(t, text)
	}
	return vector.BytesValue(text), nil
}

type tidCodec struct{ wordOrder }

func (tidCodec) ParseText(text []byte, t Type, _ *Format) (vector.Value, error) {
	var block uint32
	var offset uint16
	if _, err := fmt.Sscanf(string(text), "(%d,%d)", &block, &offset); err != nil {
		return vector.Null, errInvalidText(t, text)
	}
	return vector.IntValue(int64(block)<<16 | int64(offset)), nil
}

func (tidCodec) AppendText(dst []byte, v vector.Value, _ Type, _ *Format) []byte {
	return fmt.Appendf(dst, "(%d,%d)", v.Word>>16, uint16(v.Word))
}

func (tidCodec) ParseBinary(data []byte, t Type) (vector.Value, error) {
	if err := checkSize(data, t); err != nil {
		return vector.Null, err
	}
	return vector.IntValue(int64(binary.BigEndian.Uint32(data))<<16 | int64(binary.BigEndian.Uint16(data[4:]))), nil
}

func (tidCodec) AppendBinary(dst []byte, v vector.Value, _ Type) []byte {
	return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(dst, uint32(v.Word>>16)), uint16(v.Word))
}
