package builtin

import (
	"bytes"
	"slices"

	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions that go between strings and arrays.

func init() {
	text, texts := types.Text, arrayType(types.Text)
	three := Types{text, text, text}
	registerOptional(scalar("array_to_string", text, textInto(joinElements), types.AnyArray, text, text).calledOnNull().withVolatility(Stable), 2)
	registerOptional(scalar("string_to_array", texts, perRow(stringToArray), three...).calledOnNull(), 2)
	registerOptional(tableOf("string_to_table", text, splitString, three...).calledOnNull(), 2)
	registerOptional(scalar("regexp_match", texts, withRegex((*regexCache).firstMatch), three...), 2)
	registerOptional(Function{Name: "regexp_matches", Args: three, Result: texts, Table: listedTable(func() listFunc {
		return new(regexCache).allMatches
	})}, 2)
	registerOptional(scalar("regexp_split_to_array", texts, listedArray(splitByRegex), three...), 2)
	register(scalar("current_schemas", arrayType(types.Name), listedArray(func() listFunc { return currentSchemas }), types.Bool).withVolatility(Stable))
}

func joinElements(dst []byte, site *Site, args []vector.Value) (_ []byte, err error) {
	if args[0].Null || args[1].Null {
		return nil, errNullResult
	}
	start, separator := len(dst), []byte(nil)
	for v := range types.Elements(args[0]) {
		switch dst, err = site.grow(dst, int64(len(separator)+len(v.Bytes)+len(textOr(args, 2, "")))); {
		case err != nil:
			return nil, err
		case len(dst)-start > vector.MaxBytes:
			return nil, errTooLong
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
func splitString(dst []vector.Value, _ *Site, args []vector.Value) ([]vector.Value, error) {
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

func stringToArray(site *Site, args []vector.Value) (vector.Value, error) {
	if args[0].Null {
		return vector.Null, nil
	}
	fields, err := splitString(nil, site, args)
	return types.List(fields).Value(), err
}

// capturedGroups returns the array of a match's groups, or of the whole match if it has none.
func capturedGroups(text []byte, match []int) vector.Value {
	if len(match) > 2 {
		match = match[2:]
	}
	groups := make([]vector.Value, 0, len(match)/2)
	for span := range slices.Chunk(match, 2) {
		if span[0] < 0 {
			span = nil
		}
		groups = append(groups, textSpan(text, span))
	}
	return types.List(groups).Value()
}

func (c *regexCache) firstMatch(_ *Site, args []vector.Value) (vector.Value, error) {
	if err := c.compile("regexp_match", args[1].Text(), textOr(args, 2, "")); err != nil {
		return vector.Null, err
	}
	if match := c.Find(args[0].Bytes, 0); match != nil {
		return capturedGroups(args[0].Bytes, match), nil
	}
	return vector.Null, nil
}

func (c *regexCache) allMatches(dst []vector.Value, site *Site, args []vector.Value) ([]vector.Value, error) {
	c.site = site
	if err := c.compile("", args[1].Text(), textOr(args, 2, "")); err != nil {
		return nil, err
	}
	text := args[0].Bytes
	for match := c.Find(text, 0); match != nil; match = c.Next(text, match) {
		dst = append(dst, capturedGroups(text, match))
		if !c.global {
			break
		}
	}
	return dst, c.Err()
}

func splitByRegex() listFunc {
	split, fields := &regexSplit{}, []*vector.Vector{vector.New(vector.Bytes)}
	return func(dst []vector.Value, site *Site, args []vector.Value) ([]vector.Value, error) {
		split.site = site
		err := split.compile("regexp_split_to_array", args[1].Text(), textOr(args, 2, ""))
		if err == nil {
			err = split.Start(args)
		}
		for fields[0].Reset(0); err == nil && split.start >= 0; {
			_, err = split.Next(fields, 1)
			dst = append(dst, fields[0].Value(int32(len(dst))))
		}
		return dst, err
	}
}

func currentSchemas(dst []vector.Value, site *Site, args []vector.Value) ([]vector.Value, error) {
	for _, name := range site.Session.SearchPath(args[0].True()) {
		dst = append(dst, vector.StringValue(name))
	}
	return dst, nil
}
