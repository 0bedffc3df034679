package builtin

import (
	"bytes"
	"context"
	"slices"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// stateless is the Impl of a kernel that needs nothing from its site.
func stateless(kernel Kernel) Impl { return func(*Site) Kernel { return kernel } }

// rowFunc computes one row. The result is copied, so it may share memory with args or a reused buffer.
type rowFunc func(site *Site, args []vector.Value) (vector.Value, error)

// perRow is the Impl of a function that is written for one row. It costs a call per row,
// so arithmetic and other hot functions have kernels of their own.
func perRow(f rowFunc) Impl { return perRowWith(func() rowFunc { return f }) }

// perRowWith is perRow for a function that keeps state, such as a buffer, for each site.
func perRowWith(newFunc func() rowFunc) Impl {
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

// stopped is the statement's error once it must stop.
func (s *Site) stopped() error {
	if ctx := s.Session.Context(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return nil
}

// Store sets a row of a function's result, if there is memory for it.
func Store(session Session, out *vector.Vector, row int32, v vector.Value) error {
	if len(v.Bytes) > vector.MaxBytes {
		return errTooLong
	} else if size := len(out.Heap) + len(v.Bytes); size > cap(out.Heap) && size >= vector.Large {
		if err := session.Reserve(int64(size + len(out.Heap)/4)); err != nil {
			return err
		}
	}
	out.Set(row, v)
	return nil
}

var errTooLong = pgerr.New(pgerr.ProgramLimitExceeded, "requested length too large")

// grow makes room in dst for a value that may be far larger than the function's arguments.
func (s *Site) grow(dst []byte, bytes int64) ([]byte, error) {
	if bytes > vector.MaxBytes {
		return nil, errTooLong
	} else if bytes <= int64(cap(dst)-len(dst)) {
		return dst, nil
	} else if err := s.Session.Reserve(bytes + int64(len(dst)+len(dst)/4)); err != nil {
		return nil, err
	}
	return slices.Grow(dst, int(bytes)), nil
}
