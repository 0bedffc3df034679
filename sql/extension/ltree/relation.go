package ltree

import (
	"bytes"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// relation tests a path against some other value. A site makes its own, which may remember what it has parsed.
type relation func(site *builtin.Site, path, other vector.Value) (bool, error)

// relations returns the operators that test a path, or an array of paths, with their operands either way round.
func relations() (all []builtin.Function) {
	paths := builtin.ArrayType(Path)
	above := func() relation {
		return func(_ *builtin.Site, a, b vector.Value) (bool, error) { return isAncestor(a.Bytes, b.Bytes), nil }
	}
	below := func() relation {
		return func(_ *builtin.Site, a, b vector.Value) (bool, error) { return isAncestor(b.Bytes, a.Bytes), nil }
	}
	for _, r := range []struct {
		name, op, flippedName, flippedOp, extract string
		other                                     types.Type
		new                                       func() relation
	}{
		{"ltree_isparent", "@>", "ltree_r_isparent", "<@", "_ltree_extract_isparent", Path, above},
		{"ltree_risparent", "<@", "ltree_r_risparent", "@>", "_ltree_extract_risparent", Path, below},
		{"ltq_regex", "~", "ltq_rregex", "~", "_ltq_extract_regex", Pattern, matching(parsePattern)},
		{"ltxtq_exec", "@", "ltxtq_rexec", "@", "_ltxtq_extract_exec", Search, matching(parseSearch)},
		{"lt_q_regex", "?", "lt_q_rregex", "?", "", builtin.ArrayType(Pattern), matchingAny},
	} {
		one := builtin.Scalar(r.name, types.Bool, testing(r.new), Path, r.other).WithOp(r.op).WithCost(20)
		many := builtin.Scalar("_"+r.name, types.Bool, searching(r.new), paths, r.other).WithOp(r.op).WithCost(50)
		forms := []builtin.Function{one, many, many.Flipped("_" + r.flippedName).WithOp(r.flippedOp)}
		if !r.other.Is(Path) {
			forms = append(forms, one.Flipped(r.flippedName))
		}
		for _, f := range forms { // in PostgreSQL, a caret keeps an index from being used
			all = append(all, f, f.Alias("").WithOp("^"+f.Op))
		}
		if r.extract != "" {
			all = append(all, builtin.Scalar(r.extract, Path, searching(r.new), paths, r.other).WithOp("?"+r.op).WithCost(50))
		}
	}
	return all
}

func isAncestor(ancestor, path []byte) bool {
	rest, found := bytes.CutPrefix(path, ancestor)
	return found && (len(ancestor) == 0 || len(rest) == 0 || rest[0] == '.')
}

type matcher interface {
	matches(site *builtin.Site, path []string) (bool, error)
}

func matching[M matcher](parse func(string) (M, error)) func() relation {
	return func() relation {
		var last builtin.LastParsed[M]
		return func(site *builtin.Site, path, text vector.Value) (bool, error) {
			m, err := last.Get(text.Bytes, parse)
			if err != nil {
				return false, err
			}
			return m.matches(site, labels(path))
		}
	}
}

func matchingAny() relation {
	matches := matching(parsePattern)()
	return func(site *builtin.Site, path, array vector.Value) (found bool, _ error) {
		patterns, err := elements(array)
		for i := 0; i < len(patterns) && !found && err == nil; i++ {
			found, err = matches(site, path, patterns[i])
		}
		return found, err
	}
}

func testing(newRelation func() relation) builtin.Impl {
	return builtin.PerRowWith(func() builtin.RowFunc {
		holds := newRelation()
		return func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			found, err := holds(site, args[0], args[1])
			return vector.BoolValue(found), err
		}
	})
}

// searching gives the first path of an array that passes a test, or if the result is boolean, whether there is one.
func searching(newRelation func() relation) builtin.Impl {
	return builtin.PerRowWith(func() builtin.RowFunc {
		holds := newRelation()
		return func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			paths, err := elements(args[0])
			first := vector.Null
			for i := 0; i < len(paths) && first.Null && err == nil; i++ {
				var found bool
				if found, err = holds(site, paths[i], args[1]); found {
					first = paths[i]
				}
			}
			if site.Result.Is(types.Bool) {
				return vector.BoolValue(!first.Null), err
			}
			return first, err
		}
	})
}
