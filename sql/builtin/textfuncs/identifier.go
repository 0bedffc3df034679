package textfuncs

import (
	"bytes"
	"regexp"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	builtin.RegisterOptional(builtin.Scalar("parse_ident", builtin.ArrayType(types.Text), builtin.PerRow(parseIdent), types.Text, types.Bool).WithCost(30), 1)
}

// leadingIdentifier matches one that is quoted, or else a plain one, with the spaces around it.
var leadingIdentifier = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([A-Za-z_[:^ascii:]][\w$[:^ascii:]]*))\s*`)

// parseIdent splits a qualified name. Unless it is strict, it ignores what follows the name.
func parseIdent(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	var parts []vector.Value
	for rest, strict := args[0].Bytes, builtin.WordOr(args, 1, 1) != 0; ; rest = rest[1:] {
		match := leadingIdentifier.FindSubmatch(rest)
		if match == nil {
			break
		}
		part := bytes.ReplaceAll(match[1], []byte(`""`), []byte(`"`))
		for _, b := range match[2] {
			if 'A' <= b && b <= 'Z' {
				b += 'a' - 'A'
			}
			part = append(part, b)
		}
		parts, rest = append(parts, vector.BytesValue(part)), rest[len(match[0]):]
		if len(rest) == 0 || rest[0] != '.' && !strict && (rest[0] != '"' || match[1] == nil) {
			return types.List(parts).Value(), nil
		} else if rest[0] != '.' {
			break
		}
	}
	return vector.Null, pgerr.New(pgerr.InvalidParameterValue, `string is not a valid identifier: "%s"`, args[0].Bytes)
}
