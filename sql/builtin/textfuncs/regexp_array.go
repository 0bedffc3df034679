package textfuncs

import (
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions that return the matches of a regular expression as arrays.

func init() {
	texts, three := builtin.ArrayType(types.Text), builtin.Types{types.Text, types.Text, types.Text}
	builtin.RegisterOptional(regexFunction("regexp_match", texts, withRegex((*regexCache).firstMatch), three...), 2)
	builtin.RegisterOptional(builtin.Function{Name: "regexp_matches", Args: three, Result: texts, Table: builtin.ListedTable(func() builtin.ListFunc {
		return new(regexCache).allMatches
	}), MatchesText: true}.WithCtypes(), 2)
	builtin.RegisterOptional(regexFunction("regexp_split_to_array", texts, builtin.ListedArray(splitByRegex), three...), 2)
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

func (c *regexCache) firstMatch(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	if err := c.compile("regexp_match", args[1].Text(), builtin.TextOr(args, 2, "")); err != nil {
		return vector.Null, err
	}
	if match := c.Find(args[0].Bytes, 0); match != nil {
		return capturedGroups(args[0].Bytes, match), nil
	}
	return vector.Null, nil
}

func (c *regexCache) allMatches(dst []vector.Value, site *builtin.Site, args []vector.Value) ([]vector.Value, error) {
	c.site = site
	if err := c.compile("", args[1].Text(), builtin.TextOr(args, 2, "")); err != nil {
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

func splitByRegex() builtin.ListFunc {
	split, fields := &regexSplit{}, []*vector.Vector{vector.New(vector.Bytes)}
	return func(dst []vector.Value, site *builtin.Site, args []vector.Value) ([]vector.Value, error) {
		split.site = site
		err := split.compile("regexp_split_to_array", args[1].Text(), builtin.TextOr(args, 2, ""))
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
