package jsonfuncs

import (
	"context"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/internal/jsonb"
	"github.com/tributarydb/tributary/sql/internal/jsonpath"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	args := builtin.Types{types.JSONB, types.JSONPath, types.JSONB, types.Bool}
	for suffix, volatility := range map[string]builtin.Volatility{"": builtin.Immutable, "_tz": builtin.Stable} {
		add := func(f builtin.Function) {
			f.Name, f.Args = "jsonb_path_"+f.Name+suffix, args
			builtin.RegisterOptional(f.WithVolatility(volatility), 2)
		}
		add(builtin.Scalar("exists", types.Bool, pathFunction(pathCall.exists, false)).WithCost(100))
		add(builtin.Scalar("match", types.Bool, pathFunction(pathCall.match, false)).WithCost(100))
		add(builtin.Scalar("query_first", types.JSONB, pathFunction(pathCall.first, false)).WithCost(100))
		add(builtin.Scalar("query_array", types.JSONB, pathFunction(pathCall.array, false)).WithCost(100))
		add(builtin.Function{Name: "query", Result: types.JSONB, Table: builtin.ListedTable(listPathItems)})
	}
	builtin.Register(
		builtin.Scalar("jsonb_path_exists_opr", types.Bool, pathFunction(pathCall.exists, true), args[:2]...).WithOp("@?").WithCost(100),
		builtin.Scalar("jsonb_path_match_opr", types.Bool, pathFunction(pathCall.match, true), args[:2]...).WithOp("@@").WithCost(100),
	)
}

// pathCall is the arguments of a function that runs a path.
type pathCall struct {
	ctx            context.Context
	path           *jsonpath.Path
	document, vars jsonb.Value
	silent         bool
}

func newPathCall(last *builtin.LastParsed[*jsonpath.Path], site *builtin.Site, args []vector.Value) (c pathCall, err error) {
	c = pathCall{ctx: site.Session.Context(), document: args[0].Bytes, silent: len(args) > 3 && args[3].True()}
	if len(args) > 2 {
		c.vars = args[2].Bytes
	}
	c.path, err = last.Get(args[1].Bytes, jsonpath.Parse)
	return c, err
}

func pathFunction(f func(pathCall) (vector.Value, error), silent bool) builtin.Impl {
	return builtin.PerRowWith(func() builtin.RowFunc {
		var last builtin.LastParsed[*jsonpath.Path]
		return func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			c, err := newPathCall(&last, site, args)
			c.silent = c.silent || silent
			if err != nil {
				return vector.Null, err
			}
			return f(c)
		}
	})
}

func listPathItems() builtin.ListFunc {
	var last builtin.LastParsed[*jsonpath.Path]
	return func(dst []vector.Value, site *builtin.Site, args []vector.Value) ([]vector.Value, error) {
		c, err := newPathCall(&last, site, args)
		if err != nil {
			return nil, err
		}
		items, err := c.items()
		for _, item := range items {
			dst = append(dst, vector.BytesValue(item))
		}
		return dst, err
	}
}

func (c pathCall) hushed(err error) error {
	if c.silent && jsonpath.Suppressible(err) {
		return nil
	}
	return err
}

func (c pathCall) items() ([]jsonb.Value, error) {
	items, err := c.path.Query(c.ctx, c.document, c.vars)
	return items, c.hushed(err)
}

func (c pathCall) exists() (vector.Value, error) {
	found, err := c.path.Exists(c.ctx, c.document, c.vars)
	if err != nil {
		return vector.Null, c.hushed(err)
	}
	return vector.BoolValue(found), nil
}

func (c pathCall) match() (vector.Value, error) {
	switch items, err := c.items(); {
	case err != nil, len(items) == 1 && items[0].Kind() == jsonb.Null:
		return vector.Null, err
	case len(items) == 1 && items[0].Kind() == jsonb.Bool:
		return vector.BoolValue(items[0].True()), nil
	}
	return vector.Null, c.hushed(pgerr.New(pgerr.SingletonSQLJSONItemRequired, "single boolean result is expected"))
}

func (c pathCall) first() (vector.Value, error) {
	items, err := c.items()
	if len(items) == 0 {
		return vector.Null, err
	}
	return vector.BytesValue(items[0]), err
}

func (c pathCall) array() (vector.Value, error) {
	items, err := c.items()
	members := make([]jsonb.Member[jsonb.Value], len(items))
	for i, item := range items {
		members[i].Value = item
	}
	return vector.BytesValue(jsonb.Build(jsonb.Array, members)), err
}
