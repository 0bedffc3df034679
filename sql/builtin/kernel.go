package builtin

import (
	"context"

	"github.com/tributarydb/tributary/sql/pgerr"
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
				if len(result.Bytes) > vector.MaxBytes {
					return errTooLong
				}
				out.Set(i, result)
			}
			return nil
		}
	}
}

var errTooLong = pgerr.New(pgerr.ProgramLimitExceeded, "requested length too large")

// allow comes before a function builds a value that may be far larger than its arguments.
func (s *Site) allow(bytes int64) error {
	if bytes > vector.MaxBytes {
		return errTooLong
	}
	return s.Session.Reserve(bytes)
}
