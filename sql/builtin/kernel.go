package builtin

import (
	"bytes"
	"context"
	"slices"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Stateless is the Impl of a kernel that needs nothing from its site.
func Stateless(kernel Kernel) Impl { return func(*Site) Kernel { return kernel } }

// RowFunc computes one row. The result is copied, so it may share memory with args or a reused buffer.
type RowFunc func(site *Site, args []vector.Value) (vector.Value, error)

// PerRow is the Impl of a function that is written for one row. It costs a call per row,
// so arithmetic and other hot functions have kernels of their own.
func PerRow(f RowFunc) Impl { return PerRowWith(func() RowFunc { return f }) }

// PerRowWith is PerRow for a function that keeps state, such as a buffer, for each site.
func PerRowWith(newFunc func() RowFunc) Impl {
	return func(site *Site) Kernel {
		f, values := newFunc(), make([]vector.Value, len(site.Args))
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
			ctx := site.Session.Context()
			for _, i := range rows {
				if ctx.Err() != nil { // one row can take long, or much memory
					return context.Cause(ctx)
				}
				for a, arg := range args {
					values[a] = arg.Value(i)
				}
				result, err := f(site, values)
				if err != nil {
					return err
				}
				if err := Store(site.Session, out, i, result); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

// ParseCost estimates the memory for reading a large value of some type from its text.
func ParseCost(t types.Type, text []byte) int64 {
	const perElement = 100 // in a list that grows by copying
	size := int64(len(text))
	if len(text) >= vector.Large/perElement && (t.Elem != nil || t.Is(types.JSONB)) {
		return 2*size + perElement*int64(bytes.Count(text, []byte{','}))
	}
	return size
}

// Interrupted is the statement's error once it must stop.
func (s *Site) Interrupted() error {
	if ctx := s.Session.Context(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return nil
}

// Store sets a row of a function's result, if there is memory for it.
func Store(session Session, out *vector.Vector, row int32, v vector.Value) error {
	if len(v.Bytes) > vector.MaxBytes {
		return ErrTooLong
	} else if size := len(out.Heap) + len(v.Bytes); size > cap(out.Heap) && size >= vector.Large {
		if err := session.Reserve(int64(size + len(out.Heap)/4)); err != nil {
			return err
		}
	}
	out.Set(row, v)
	return nil
}

// Grow makes room in dst for a value that may be far larger than the function's arguments.
func (s *Site) Grow(dst []byte, bytes int64) ([]byte, error) {
	if bytes > vector.MaxBytes {
		return nil, ErrTooLong
	} else if bytes <= int64(cap(dst)-len(dst)) {
		return dst, nil
	} else if err := s.Session.Reserve(bytes + int64(len(dst)+len(dst)/4)); err != nil {
		return nil, err
	}
	return slices.Grow(dst, int(bytes)), nil
}

// MapValues is the Impl of a function of one value that cannot fail.
func MapValues(f func(vector.Value) vector.Value) Impl {
	return Stateless(func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
		for _, i := range rows {
			out.Set(i, f(args[0].Value(i)))
		}
		return nil
	})
}

// TryValues is MapValues for a function that can fail.
func TryValues(f func(vector.Value) (vector.Value, error)) Impl {
	return PerRow(func(_ *Site, args []vector.Value) (vector.Value, error) { return f(args[0]) })
}

// TryPairs is the Impl of a function of two values.
func TryPairs(f func(a, b vector.Value) (vector.Value, error)) Impl {
	return PerRow(func(_ *Site, args []vector.Value) (vector.Value, error) { return f(args[0], args[1]) })
}

// MapPairs is TryPairs for a function that cannot fail.
func MapPairs(f func(a, b vector.Value) vector.Value) Impl {
	return PerRow(func(_ *Site, args []vector.Value) (vector.Value, error) { return f(args[0], args[1]), nil })
}

// TestPairs is MapPairs for a condition.
func TestPairs(holds func(a, b vector.Value) bool) Impl {
	return MapPairs(func(a, b vector.Value) vector.Value { return vector.BoolValue(holds(a, b)) })
}

// CopyArgument is the kernel of a function that returns its first argument.
func CopyArgument(out *vector.Vector, args []*vector.Vector, rows []int32) error {
	out.CopyRows(args[0], rows)
	return nil
}

// ParseAsResult reads the first argument as the text form of the result's type.
func ParseAsResult(site *Site, args []vector.Value) (vector.Value, error) {
	return site.Result.ParseText(args[0].Bytes, nil)
}

// OneIf is 1 or 0. It advances a selection without a branch, which an unpredictable filter would miss half the time.
func OneIf(keep bool) int { return int(vector.BoolWord(keep)) }

// Caller lets the function at a site call another, which is not polymorphic, for one row. A result lasts until the next call.
func (s *Site) Caller(f *Function) func(...vector.Value) (vector.Value, error) {
	kernel, out := f.Impl(&Site{Args: f.Args, Result: f.Result, Session: s.Session}), vector.New(f.Result.Kind)
	in := make([]*vector.Vector, len(f.Args))
	for i, t := range f.Args {
		in[i] = vector.New(t.Kind)
	}
	return func(values ...vector.Value) (vector.Value, error) {
		for i, v := range values {
			in[i].Fill(v, 1)
		}
		out.Reset(1)
		if err := kernel(out, in, vector.All(1)); err != nil {
			return vector.Null, err
		}
		return out.Value(0), nil
	}
}
