package typefuncs

import (
	"cmp"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions of enums and domains.

func init() {
	enum := types.AnyEnum
	ofType := func(name string, result types.Type, f builtin.RowFunc, args ...types.Type) builtin.Function {
		return builtin.Scalar(name, result, builtin.PerRow(f), args...).NotStrict().WithVolatility(builtin.Stable)
	}
	builtin.Register(builtin.Comparisons("enum_", enum, enum)...)
	builtin.Register(
		ofType("enum_first", enum, endOfEnum(false), enum),
		ofType("enum_last", enum, endOfEnum(true), enum),
		ofType("enum_range", types.AnyArray, enumRange, enum),
		ofType("enum_range", types.AnyArray, enumRange, enum, enum),
		builtin.Scalar("enum_cmp", types.Int4, builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
			return vector.IntValue(int64(cmp.Compare(args[0].Word, args[1].Word))), nil
		}), enum, enum).NeverFails(),
	)
}

func endOfEnum(last bool) builtin.RowFunc {
	return func(site *builtin.Site, _ []vector.Value) (vector.Value, error) {
		labels := site.Args[0].Labels
		if len(labels) == 0 {
			return vector.Null, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "enum %s contains no values", site.Args[0])
		}
		return vector.IntValue(labels[builtin.OneIf(last)*(len(labels)-1)].Rank), nil
	}
}

// enumRange lists the labels between two, either of which may be NULL. With one argument it lists all.
func enumRange(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	var values []vector.Value
	for _, label := range site.Args[0].Labels {
		if len(args) == 1 || (args[0].Null || args[0].Word <= label.Rank) && (args[1].Null || label.Rank <= args[1].Word) {
			values = append(values, vector.IntValue(label.Rank))
		}
	}
	return types.List(values).Value(), nil
}

// CheckDomain fails if its first argument is false. The others name the domain, and the constraint unless that is NOT NULL.
var CheckDomain = &builtin.Function{
	Name: "check_domain", Args: builtin.Types{types.Bool, types.Text, types.Text}, Result: types.Bool,
	Impl: builtin.Stateless(func(_ *vector.Vector, args []*vector.Vector, rows []int32) error {
		if !slices.ContainsFunc(rows, func(i int32) bool { return args[0].Words[i] == 0 }) {
			return nil
		}
		domain, constraint := args[1].Bytes(rows[0]), string(args[2].Bytes(rows[0]))
		if constraint == "" {
			return pgerr.New(pgerr.NotNullViolation, "domain %s does not allow null values", domain)
		}
		return pgerr.New(pgerr.CheckViolation, `value for domain %s violates check constraint "%s"`, domain, constraint).
			WithObject("", "", "", constraint)
	}),
}
