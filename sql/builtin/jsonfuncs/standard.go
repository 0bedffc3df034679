package jsonfuncs

import (
	"bytes"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/internal/jsonb"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions behind the SQL/JSON constructors and IS JSON. Their clauses are constant arguments, which come last or before the variadic ones.

func init() {
	for _, t := range (builtin.Types{types.JSON, types.JSONB}) {
		constructor := func(name string, write builtin.AppendFunc, clauses ...types.Type) {
			f := builtin.Scalar("tributary_"+t.Name+name, t, writingJSON(write), clauses...).WithVolatility(builtin.Stable).WithCost(200).NotStrict()
			listing := f.WithVariadic()
			listing.Args = append(slices.Clone(clauses), types.Any)
			builtin.Register(f, listing)
		}
		constructor("_array", constructArray, types.Bool)
		constructor("_object", constructObject, types.Bool, types.Bool)
		aggregate := func(name string, add builtin.AppendFunc, finish builtin.FinishFunc, args ...types.Type) {
			builtin.Register(builtin.Collecting(t.Name+name, t, add, finish, args...).PrintsArguments().WithVolatility(builtin.Stable).AvailableSince(16))
		}
		aggregate("_agg_strict", addElementUnlessNull, encloseKept("[", "]", false), types.AnyElement)
		aggregate("_object_agg_strict", addMemberUnlessNull, encloseKept("{ ", " }", false), types.Any, types.Any)
		aggregate("_object_agg_unique", addMember, encloseKept("{ ", " }", true), types.Any, types.Any)
		aggregate("_object_agg_unique_strict", addMemberUnlessNull, encloseKept("{ ", " }", true), types.Any, types.Any)
	}
	for _, t := range (builtin.Types{types.Text, types.JSON, types.JSONB}) {
		builtin.Register(builtin.Scalar("tributary_is_json", types.Bool, builtin.PerRow(isJSON), t, types.Text, types.Bool).WithCost(100))
	}
}

// isJSON takes the kind of document that is wanted, and whether its keys must be unique.
func isJSON(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	document, kind := args[0].Bytes, jsonb.Null
	if site.Args[0].Is(types.JSONB) {
		kind = jsonb.Value(document).Kind()
	} else if _, err := types.JSON.ParseText(document, nil); pgerr.Is(err, pgerr.InvalidTextRepresentation) {
		return vector.BoolValue(false), nil
	} else if err != nil {
		return vector.Null, err
	} else if kind = jsonb.Text(bytes.TrimSpace(document)).Kind(); args[2].True() {
		if err := site.Session.Reserve(builtin.ParseCost(types.JSONB, document)); err != nil || jsonb.HasRepeatedKey(document) {
			return vector.BoolValue(false), err
		}
	}
	switch args[1].Text() {
	case "OBJECT":
		return vector.BoolValue(kind == jsonb.Object), nil
	case "ARRAY":
		return vector.BoolValue(kind == jsonb.Array), nil
	case "SCALAR":
		return vector.BoolValue(kind.Scalar()), nil
	}
	return vector.BoolValue(true), nil
}

// constructArray takes ABSENT ON NULL.
func constructArray(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	dst, separator := append(dst, '['), ""
	for i := 1; i < len(args); i++ {
		if !args[i].Null || !args[0].True() {
			dst, separator = appendJSON(append(dst, separator...), site, args[i], site.Args[i], ","), ", "
		}
	}
	return append(dst, ']'), nil
}

// constructObject takes ABSENT ON NULL and WITH UNIQUE KEYS.
func constructObject(dst []byte, site *builtin.Site, args []vector.Value) (_ []byte, err error) {
	const clauses = 2
	if len(args)%2 != 0 {
		return nil, errJSONArgument("argument list must have even number of elements")
	}
	dst, separator, keys := append(dst, '{'), "", keySet{}
	for i := clauses; i < len(args); i += 2 {
		if args[i].Null && site.Result.Is(types.JSONB) {
			return nil, errJSONArgument("argument %d: key must not be null", i+1-clauses)
		}
		start := len(dst)
		if dst, err = appendMember(append(dst, separator...), site, args, i); err == nil && args[1].True() {
			err = keys.add(site, dst[start+len(separator):])
		}
		if err != nil {
			return nil, err
		} else if args[i+1].Null && args[0].True() {
			dst = dst[:start]
		} else {
			separator = ", "
		}
	}
	return append(dst, '}'), nil
}

// keySet enforces WITH UNIQUE KEYS.
type keySet map[string]bool

// add takes a list of members.
func (keys keySet) add(site *builtin.Site, members []byte) error {
	for m := range jsonb.Text(slices.Concat([]byte("{"), members, []byte("}"))).Members() {
		switch {
		case !keys[string(m.Key)]:
			keys[string(m.Key)] = true
		case site.Result.Is(types.JSONB):
			return pgerr.New(pgerr.DuplicateJSONObjectKeyValue, "duplicate JSON object key value")
		default:
			return pgerr.New(pgerr.DuplicateJSONObjectKeyValue, "duplicate JSON object key value: %s", jsonb.AppendQuoted(nil, m.Key))
		}
	}
	return nil
}

// absentMark encloses what an aggregate has collected of a row that it leaves out, whose key must still be unique. No JSON text has the byte.
const absentMark = 0

func addElementUnlessNull(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	if args[0].Null {
		return append(dst, absentMark, absentMark), nil
	}
	return addElement(dst, site, args)
}

func addMemberUnlessNull(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	if !args[1].Null {
		return addMember(dst, site, args)
	}
	dst, err := addMember(append(dst, absentMark), site, args)
	return append(dst, absentMark), err
}

func encloseKept(opening, closing string, unique bool) builtin.FinishFunc {
	finish := enclose(opening, closing)
	return func(site *builtin.Site, collected []byte) (vector.Value, error) {
		var kept []byte
		keys, present := keySet{}, false
		for part := range bytes.SplitSeq(collected, []byte{absentMark}) {
			if unique && len(part) > 0 {
				if err := keys.add(site, part[len(aggregateSeparator):]); err != nil {
					return vector.Null, err
				}
			}
			if present = !present; present {
				kept = append(kept, part...)
			}
		}
		if len(kept) == 0 {
			kept = []byte(aggregateSeparator)
		}
		return finish(site, kept)
	}
}
