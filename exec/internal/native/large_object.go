package native

import (
	"io"
	"math"

	"github.com/tributarydb/tributary/exec/internal/largeobject"
	"github.com/tributarydb/tributary/exec/internal/routine"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	oid, int4, int8, bytea := types.OIDType, types.Int4, types.Int8, types.Bytea
	definitions = append(definitions,
		onObjects(15010, "lo_creat", writes, oid, func(c objectCall) (vector.Value, error) { return c.create(0) }, int4),
		onObjects(15011, "lo_create", writes, oid, func(c objectCall) (vector.Value, error) { return c.create(c.loid()) }, oid),
		onObjects(15012, "lo_unlink", writes, int4, func(c objectCall) (vector.Value, error) { return vector.IntValue(1), c.Unlink(c.loid()) }, oid),
		onObjects(15013, "lo_open", reads, int4, objectCall.open, oid, int4),
		onObjects(15014, "lo_close", reads, int4, byDescriptor(closeObject), int4),
		onObjects(15015, "loread", reads, bytea, byDescriptor(readObject), int4, int4),
		onObjects(15016, "lowrite", writes, int4, byDescriptor(writeObject), int4, bytea),
		onObjects(15017, "lo_lseek", reads, int4, byDescriptor(seekObject), int4, int4, int4),
		onObjects(15018, "lo_lseek64", reads, int8, byDescriptor(seekObject), int4, int8, int4),
		onObjects(15019, "lo_tell", reads, int4, byDescriptor(tellObject), int4),
		onObjects(15020, "lo_tell64", reads, int8, byDescriptor(tellObject), int4),
		onObjects(15021, "lo_truncate", writes, int4, byDescriptor(truncateObject), int4, int4),
		onObjects(15022, "lo_truncate64", writes, int4, byDescriptor(truncateObject), int4, int8),
		onObjects(15023, "lo_from_bytea", writes, oid, objectCall.fromBytes, oid, bytea),
		onObjects(15024, "lo_get", reads, bytea, func(c objectCall) (vector.Value, error) { return c.get(0, math.MaxInt64) }, oid),
		onObjects(15025, "lo_get", reads, bytea, objectCall.getPart, oid, int8, int4),
		onObjects(15026, "lo_put", writes, types.Void, func(c objectCall) (vector.Value, error) {
			return vector.Value{}, c.put(c.loid(), c.args[1].Word, c.args[2].Bytes)
		}, oid, int8, bytea),
	)
}

const reads, writes = false, true

// objectCall is one call of such a function.
type objectCall struct {
	*largeobject.Store
	session routine.Session
	shape   routine.Shape
	args    []vector.Value
}

type objectFunc func(objectCall) (vector.Value, error)

func onObjects(oid types.OID, name string, changes bool, result types.Type, f objectFunc, args ...types.Type) definition {
	var params []catalog.Parameter
	for _, t := range args {
		params = append(params, input("", t))
	}
	return definition{oid, name, params, result, func(s routine.Session, shape routine.Shape) body {
		return func(c routine.Call) (vector.Value, error) {
			if changes {
				if err := s.RefuseIfReadOnly(name + "()"); err != nil {
					return vector.Null, err
				}
			}
			return f(objectCall{s.LargeObjects(), s, shape, c.Args})
		}
	}}
}

func (c objectCall) loid() types.OID { return types.OID(c.args[0].Word) }

func (c objectCall) create(loid types.OID) (vector.Value, error) {
	loid, err := c.Create(loid)
	return vector.IntValue(int64(loid)), err
}

func (c objectCall) open() (vector.Value, error) {
	if c.args[1].Word&largeobject.ModeWrite != 0 {
		if err := c.session.RefuseIfReadOnly("lo_open(INV_WRITE)"); err != nil {
			return vector.Null, err
		}
	}
	d, err := c.Open(c.loid(), c.args[1].Word)
	if err != nil {
		return vector.Null, err
	}
	return vector.IntValue(int64(d.Number)), nil
}

// at opens an object at an offset, for the length of use.
func (c objectCall) at(loid types.OID, mode, offset int64, use func(*largeobject.Descriptor) error) error {
	d, err := c.Open(loid, mode)
	if err != nil {
		return err
	}
	defer d.Close()
	if err := d.MoveTo(offset, io.SeekStart); err != nil {
		return err
	}
	return use(d)
}

func (c objectCall) get(offset, n int64) (v vector.Value, err error) {
	err = c.at(c.loid(), largeobject.ModeRead, offset, func(d *largeobject.Descriptor) (err error) {
		v.Bytes, err = d.Read(n)
		return err
	})
	return v, err
}

func (c objectCall) getPart() (vector.Value, error) {
	if c.args[2].Word < 0 {
		return vector.Null, pgerr.New(pgerr.InvalidParameterValue, "requested length cannot be negative")
	}
	return c.get(c.args[1].Word, c.args[2].Word)
}

func (c objectCall) put(loid types.OID, offset int64, data []byte) error {
	return c.at(loid, largeobject.ModeWrite, offset, func(d *largeobject.Descriptor) error { return d.Write(data) })
}

func (c objectCall) fromBytes() (vector.Value, error) {
	loid, err := c.create(c.loid())
	if err != nil {
		return vector.Null, err
	}
	return loid, c.put(types.OID(loid.Word), 0, c.args[1].Bytes)
}

// byDescriptor is for a function whose first argument is one.
func byDescriptor(f func(objectCall, *largeobject.Descriptor) (vector.Value, error)) objectFunc {
	return func(c objectCall) (vector.Value, error) {
		d, err := c.Descriptor(c.args[0].Word)
		if err != nil {
			return vector.Null, err
		}
		return f(c, d)
	}
}

func closeObject(_ objectCall, d *largeobject.Descriptor) (vector.Value, error) {
	d.Close()
	return vector.IntValue(0), nil
}

func readObject(c objectCall, d *largeobject.Descriptor) (vector.Value, error) {
	data, err := d.Read(c.args[1].Word)
	return vector.Value{Bytes: data}, err
}

func writeObject(c objectCall, d *largeobject.Descriptor) (vector.Value, error) {
	return vector.IntValue(int64(len(c.args[1].Bytes))), d.Write(c.args[1].Bytes)
}

func seekObject(c objectCall, d *largeobject.Descriptor) (vector.Value, error) {
	if err := d.MoveTo(c.args[1].Word, c.args[2].Word); err != nil {
		return vector.Null, err
	}
	return tellObject(c, d)
}

func tellObject(c objectCall, d *largeobject.Descriptor) (vector.Value, error) {
	if c.shape.Result.Is(types.Int4) && d.Tell() > math.MaxInt32 {
		return vector.Null, pgerr.New(pgerr.NumericValueOutOfRange, "%s result out of range for large-object descriptor %d", c.shape.Name, d.Number)
	}
	return vector.IntValue(d.Tell()), nil
}

func truncateObject(c objectCall, d *largeobject.Descriptor) (vector.Value, error) {
	return vector.IntValue(0), d.Truncate(c.args[1].Word)
}
