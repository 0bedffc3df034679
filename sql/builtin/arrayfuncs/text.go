package arrayfuncs

import (
	"bytes"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions that go between strings and arrays.

func init() {
	text, texts := types.Text, builtin.ArrayType(types.Text)
	three := builtin.Types{text, text, text}
	builtin.RegisterOptional(builtin.Scalar("array_to_string", text, builtin.TextInto(joinElements), types.AnyArray, text, text).PrintsArguments().NotStrict().WithVolatility(builtin.Stable).NeverFails().WithCost(50), 2)
	builtin.RegisterOptional(builtin.Scalar("string_to_array", texts, builtin.PerRow(stringToArray), three...).RunsOnShards().MatchingText().NotStrict().WithCost(50), 2)
	builtin.RegisterOptional(builtin.TableOf("string_to_table", text, splitString, three...).MatchingText().NotStrict(), 2)
}

func joinElements(dst []byte, site *builtin.Site, args []vector.Value) (_ []byte, err error) {
	if args[0].Null || args[1].Null {
		return nil, builtin.ErrNullResult
	}
	start, separator := len(dst), []byte(nil)
	for v := range types.Elements(args[0]) {
		switch dst, err = site.Grow(dst, int64(len(separator)+len(v.Bytes)+len(builtin.TextOr(args, 2, "")))); {
		case err != nil:
			return nil, err
		case len(dst)-start > vector.MaxBytes:
			return nil, builtin.ErrTooLong
		case !v.Null:
			dst = site.Args[0].Element().AppendText(append(dst, separator...), v, site.Session.Format())
		case len(args) > 2 && !args[2].Null:
			dst = append(append(dst, separator...), args[2].Bytes...)
		default:
			continue
		}
		separator = args[1].Bytes
	}
	return dst, nil
}

// splitString splits into characters if the separator is NULL, and not at all if it is empty.
func splitString(dst []vector.Value, _ *builtin.Site, args []vector.Value) ([]vector.Value, error) {
	text, separator := args[0].Bytes, args[1].Bytes
	if len(text) == 0 {
		return dst, nil
	}
	if len(separator) == 0 && !args[1].Null {
		separator = []byte{0} // no text holds it
	}
	for field := range bytes.SplitSeq(text, separator) {
		if len(dst) == maxElements {
			return nil, errArrayTooLarge
		}
		dst = append(dst, vector.Value{Bytes: field, Null: len(args) > 2 && !args[2].Null && bytes.Equal(field, args[2].Bytes)})
	}
	return dst, nil
}

func stringToArray(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	if args[0].Null {
		return vector.Null, nil
	}
	fields, err := splitString(nil, site, args)
	return types.List(fields).Value(), err
}
