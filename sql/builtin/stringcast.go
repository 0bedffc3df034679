package builtin

import (
	"context"
	"strconv"

	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	text := types.Text
	varchar := types.Varchar
	bpchar := types.Bpchar
	name := types.Name
	char := types.Char
	unpad := mapValues(func(v vector.Value) vector.Value { return vector.BytesValue(types.TrimPadding(v.Bytes)) })
	input := perRow(parseAsResult)
	register(
		castRow("", text, varchar, Implicit, nil),
		castRow("", text, bpchar, Implicit, nil),
		castRow("", varchar, text, Implicit, nil),
		castRow("", varchar, bpchar, Implicit, nil),
		castRow("", types.NodeTree, text, Implicit, nil),
		castRow("text", bpchar, text, Implicit, unpad),
		castRow("", bpchar, varchar, Implicit, unpad),
		castRow("text", name, text, Implicit, nil),
		castRow("varchar", name, varchar, Assignment, nil),
		castRow("bpchar", name, bpchar, Assignment, nil),
		castRow("name", text, name, Implicit, input),
		castRow("name", varchar, name, Implicit, input),
		castRow("name", bpchar, name, Implicit, tryValues(bpcharToName)),
		castRow("text", char, text, Implicit, textInto(appendChar)),
		castRow("", char, varchar, Assignment, textInto(appendChar)),
		castRow("bpchar", char, bpchar, Assignment, textInto(appendChar)),
		castRow("char", text, char, Assignment, input),
		castRow("", varchar, char, Assignment, input),
		castRow("", bpchar, char, Assignment, input),
		castRow("char", types.Int4, char, Explicit, tryValues(intToChar)),
		castRow("int4", char, types.Int4, Explicit, mapValues(func(v vector.Value) vector.Value {
			return vector.IntValue(int64(int8(v.Word)))
		})),
		castRow("text", types.Bool, text, Assignment, textInto(appendBoolWord)),
		castRow("", types.Bool, varchar, Assignment, textInto(appendBoolWord)),
		castRow("", types.Bool, bpchar, Assignment, textInto(appendBoolWord)),
		castRow("regclass", text, types.Regclass, Implicit, perRow(relationByName)).withVolatility(Stable),
		castRow("", varchar, types.Regclass, Implicit, perRow(relationByName)).withVolatility(Stable),
	)

	for _, f := range comparisons("text", text, text) {
		if f.Compare != Equal && f.Compare != NotEqual {
			f.Name = "text_" + f.Compare.suffix()
		}
		register(f)
	}
	for _, f := range append(comparisons("name", name, text), comparisons("text", text, name)...) {
		f.Name += f.Args[1].Name
		register(f)
	}
	for _, t := range (Types{bpchar, name, char, types.Bytea}) {
		register(comparisons(t.Name, t, t)...)
	}
	register(comparisons("uuid_", types.UUID, types.UUID)...)
}

// appendFunc appends one row's result to dst, which may already hold others.
type appendFunc func(dst []byte, site *Site, args []vector.Value) ([]byte, error)

// textInto is the Impl of a function that builds a string. It writes straight into the result's heap.
func textInto(f appendFunc) Impl { return textIntoWith(func() appendFunc { return f }) }

// textIntoWith is textInto for a function that keeps state for each site.
func textIntoWith(newFunc func() appendFunc) Impl {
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
					heap, err := site.grow(out.Heap, int64(min(expected, vector.MaxBytes)))
					if err != nil {
						return err
					}
					out.Heap = heap
				}
				heap, err := f(out.Heap, site, values)
				switch {
				case err == errNullResult:
					out.SetNull(i)
				case err != nil:
					return err
				case len(heap)-len(out.Heap) > vector.MaxBytes:
					return errTooLong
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
	// errNullResult is how an appendFunc returns NULL.
	errNullResult error = pgerr.Internal("null result")
)

func parseAsResult(site *Site, args []vector.Value) (vector.Value, error) {
	return site.Result.ParseText(args[0].Bytes, nil)
}

func bpcharToName(v vector.Value) (vector.Value, error) {
	v, err := types.Name.ParseText(v.Bytes, nil)
	return vector.BytesValue(types.TrimPadding(v.Bytes)), err
}

func appendChar(dst []byte, _ *Site, args []vector.Value) ([]byte, error) {
	return types.Char.AppendText(dst, args[0], nil), nil
}

func appendBoolWord(dst []byte, _ *Site, args []vector.Value) ([]byte, error) {
	return strconv.AppendBool(dst, args[0].True()), nil
}

func intToChar(v vector.Value) (vector.Value, error) {
	if int64(int8(v.Word)) != v.Word {
		return vector.Null, errIntRange(types.Char)
	}
	return vector.IntValue(v.Word & 0xff), nil
}

func relationByName(site *Site, args []vector.Value) (vector.Value, error) {
	return types.Regclass.ParseText(args[0].Bytes, &types.Format{Relations: site.Session})
}
