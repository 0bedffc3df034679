// Package ltree is the extension ltree: paths of labels, such as Top.Science.Astronomy, and two languages that match them.
// It is not offered as API.
package ltree

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/index"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	extension.Register(extension.Extension{
		OID: 9090, Name: "ltree", Version: "1.2", Comment: "paths in a tree of labels",
		Functions: slices.Concat(builtin.Comparisons("ltree_", Path, Path), functions(), relations()),
		Absent:    []string{"ltree_cmp"},
		OperatorClasses: []index.Class{
			{Name: "ltree_ops", Method: "btree", Type: Path, Default: true},
			{Name: "gist_ltree_ops", Method: "gist", Type: Path, Default: true, Support: indexSupport()},
			{Name: "gist__ltree_ops", Method: "gist", Type: builtin.ArrayType(Path), Default: true},
		},
	})
}

func functions() (all []builtin.Function) {
	text, int4 := types.Text, types.Int4
	add := func(name, op string, result types.Type, f builtin.RowFunc, args ...types.Type) {
		all = append(all, builtin.Scalar(name, result, builtin.PerRow(f), args...).WithOp(op).WithCost(20))
	}
	add("nlevel", "", int4, func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		return vector.IntValue(int64(depth(args[0].Bytes))), nil
	}, Path)
	add("text2ltree", "", Path, builtin.ParseAsResult, text)
	add("ltree2text", "", text, builtin.ParseAsResult, Path)
	add("subltree", "", Path, func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		return between(labels(args[0]), args[1].Word, args[2].Word)
	}, Path, int4, int4)
	add("subpath", "", Path, subpath, Path, int4)
	add("subpath", "", Path, subpath, Path, int4, int4)
	add("index", "", int4, findSubpath, Path, Path)
	add("index", "", int4, findSubpath, Path, Path, int4)
	add("ltree_addltree", "||", Path, concat, Path, Path)
	add("ltree_addtext", "||", Path, concat, Path, text)
	add("ltree_textadd", "||", Path, concat, text, Path)
	for n := 2; n <= 8; n++ {
		add("lca", "", Path, commonAncestor, slices.Repeat(builtin.Types{Path}, n)...)
	}
	add("lca", "", Path, func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
		paths, err := elements(args[0])
		if err != nil || len(paths) == 0 {
			return vector.Null, err
		}
		return commonAncestor(site, paths)
	}, builtin.ArrayType(Path))
	return all
}

func elements(array vector.Value) ([]vector.Value, error) {
	a := types.ReadArray(array)
	if len(a.Dimensions) > 1 {
		return nil, builtin.ErrSubscript("array must be one-dimensional")
	} else if slices.ContainsFunc(a.Elements, builtin.IsNull) {
		return nil, pgerr.New(pgerr.NullValueNotAllowed, "array must not contain nulls")
	}
	return a.Elements, nil
}

func joined(path []string) vector.Value { return vector.StringValue(strings.Join(path, ".")) }

func between(path []string, start, end int64) (vector.Value, error) {
	if start < 0 || start >= int64(len(path)) || start > end {
		return vector.Null, pgerr.New(pgerr.InvalidParameterValue, "invalid positions")
	}
	return joined(path[start:min(end, int64(len(path)))]), nil
}

// subpath counts a negative start, or a negative length, from the end.
func subpath(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	path, start, length := labels(args[0]), args[1].Word, builtin.WordOr(args, 2, maxLevels)
	for range 2 { // PostgreSQL goes round twice
		if start < 0 {
			start += int64(len(path))
		}
	}
	if length < 0 {
		return between(path, start, int64(len(path))+length)
	}
	return between(path, start, int64(int32(start+length)))
}

func findSubpath(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	path, wanted, start := labels(args[0]), labels(args[1]), int(builtin.WordOr(args, 2, 0))
	if start < 0 {
		start = max(start+len(path), 0)
	}
	for ; len(wanted) > 0 && start+len(wanted) <= len(path) && site.Interrupted() == nil; start++ {
		if slices.Equal(path[start:start+len(wanted)], wanted) {
			return vector.IntValue(int64(start)), nil
		}
	}
	return vector.IntValue(-1), site.Interrupted()
}

func concat(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	var parts [][]byte
	for _, arg := range args {
		if _, err := canonicalPath(arg.Bytes); err != nil {
			return vector.Null, err
		} else if len(arg.Bytes) > 0 {
			parts = append(parts, arg.Bytes)
		}
	}
	path := bytes.Join(parts, []byte("."))
	return vector.BytesValue(path), checkDepth("ltree levels", depth(path))
}

// commonAncestor finds the longest path that is above all of some, and so none of them itself.
func commonAncestor(_ *builtin.Site, paths []vector.Value) (vector.Value, error) {
	shared := labels(paths[0])
	for _, v := range paths {
		path, n := labels(v), 0
		if len(path) == 0 {
			return vector.Null, nil
		}
		for n < min(len(shared), len(path)-1) && shared[n] == path[n] {
			n++
		}
		shared = shared[:n]
	}
	return joined(shared), nil
}
