package builtin

import (
	"context"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/vector"
)

// AppendFunc appends one row's result to dst, which may already hold others.
type AppendFunc func(dst []byte, site *Site, args []vector.Value) ([]byte, error)

// TextInto is the Impl of a function that builds a string. It writes straight into the result's heap.
func TextInto(f AppendFunc) Impl { return TextIntoWith(func() AppendFunc { return f }) }

// TextIntoWith is TextInto for a function that keeps state for each site.
func TextIntoWith(newFunc func() AppendFunc) Impl {
	return func(site *Site) Kernel {
		f, values := newFunc(), make([]vector.Value, len(site.Args))
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
			ctx := site.Session.Context()
			for _, i := range rows {
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				expected := 64
				for a, arg := range args {
					values[a] = arg.Value(i)
					expected += len(values[a].Bytes)
				}
				// A large heap grows here, where it can be refused, and not by many steps within f.
				if len(out.Heap)+expected >= vector.Large {
					heap, err := site.Grow(out.Heap, int64(min(expected, vector.MaxBytes)))
					if err != nil {
						return err
					}
					out.Heap = heap
				}
				heap, err := f(out.Heap, site, values)
				switch {
				case err == ErrNullResult:
					out.SetNull(i)
				case err != nil:
					return err
				case len(heap)-len(out.Heap) > vector.MaxBytes:
					return ErrTooLong
				case len(heap) > maxBatchBytes:
					return errBatchTooLarge
				default:
					out.SetTail(i, heap)
				}
			}
			return nil
		}
	}
}

// maxBatchBytes keeps a batch of huge strings from taking all memory.
const maxBatchBytes = 2 * vector.MaxBytes

var (
	errBatchTooLarge = pgerr.New(pgerr.OutOfMemory, "out of memory").WithDetail("The strings of one batch of rows exceed 2 GB.")
	// ErrNullResult is how an AppendFunc returns NULL.
	ErrNullResult error = pgerr.Internal("null result")
)

// MapBytes is the Impl of a function from one string to another, which it appends to dst.
func MapBytes(f func(dst, src []byte) []byte) Impl {
	return TextInto(func(dst []byte, _ *Site, args []vector.Value) ([]byte, error) { return f(dst, args[0].Bytes), nil })
}
