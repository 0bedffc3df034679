package citext

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/extension"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// matches returns the functions that search text. Each is one of the server's own, told to ignore case.
func matches() (all []builtin.Function) {
	text := types.Text
	texts := builtin.ArrayType(text)
	for _, m := range [...][2]string{{"texticlike", "~~"}, {"texticnlike", "!~~"}, {"texticregexeq", "~"}, {"texticregexne", "!~"}} {
		impl := func(site *builtin.Site) builtin.Kernel {
			return extension.Overload(builtin.Named(m[0]), text, text).Impl(site)
		}
		for _, pattern := range (builtin.Types{Type, text}) {
			f := builtin.Scalar(m[0], types.Bool, impl, Type, pattern).WithCost(50)
			all = append(all, f.WithOp(m[1]), f.Alias("").WithOp(m[1]+"*"))
		}
	}
	for _, flags := range []builtin.Types{{}, {text}} {
		args := append(builtin.Types{Type, Type}, flags...)
		all = append(all,
			adapted("regexp_match", texts, ignoringCase(2), args...),
			adapted("regexp_split_to_array", texts, ignoringCase(2), args...),
			adapted("regexp_replace", text, ignoringCase(3), append(builtin.Types{Type, Type, text}, flags...)...),
			adaptedTable("regexp_matches", texts, args...),
			adaptedTable("regexp_split_to_table", text, args...),
		)
	}
	return append(all,
		adapted("strpos", types.Int4, func(args []vector.Value) []vector.Value {
			return []vector.Value{vector.BytesValue(lower(args[0].Bytes)), vector.BytesValue(lower(args[1].Bytes))}
		}, Type, Type),
		adapted("regexp_replace", text, func(args []vector.Value) []vector.Value {
			return []vector.Value{args[0], quoted(args[1]), args[2], vector.StringValue("gi")}
		}, Type, Type, Type).Alias("replace"),
		builtin.Scalar("split_part", text, splitPart, Type, Type, types.Int4).WithCost(100),
		builtin.Scalar("translate", text, translate, Type, Type, text).WithCost(20),
	)
}

// adapter turns a call's arguments into those of a function of text.
type adapter func(args []vector.Value) []vector.Value

// ignoringCase adds to the flags, which may be absent, unless they ask for case to count.
func ignoringCase(flagsAt int) adapter {
	return func(args []vector.Value) []vector.Value {
		flags := []byte(builtin.TextOr(args, flagsAt, ""))
		if !bytes.ContainsRune(flags, 'c') {
			flags = append(flags, 'i')
		}
		return append(slices.Clip(args[:flagsAt]), vector.BytesValue(flags))
	}
}

func allText(n int) builtin.Types { return slices.Repeat(builtin.Types{types.Text}, n) }

func quoted(v vector.Value) vector.Value { return vector.StringValue(regexp.QuoteMeta(v.Text())) }

func adapted(name string, result types.Type, adapt adapter, args ...types.Type) builtin.Function {
	return builtin.Scalar(name, result, builtin.PerRowWith(func() builtin.RowFunc {
		var call func(...vector.Value) (vector.Value, error)
		return func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
			if args = adapt(args); call == nil {
				call = extension.Borrow(site, builtin.Named(name), allText(len(args))...)
			}
			return call(args...)
		}
	}), args...).WithCost(100)
}

func adaptedTable(name string, result types.Type, args ...types.Type) builtin.Function {
	return builtin.Function{Name: name, Args: args, Result: result, Table: &builtin.Table{New: func(site *builtin.Site) builtin.RowSource {
		inner := &builtin.Site{Args: allText(3), Result: result, Session: site.Session}
		return caselessRows{extension.Overload(builtin.Named(name), inner.Args...).Table.New(inner)}
	}}}
}

type caselessRows struct{ builtin.RowSource }

func (r caselessRows) Start(args []vector.Value) error {
	return r.RowSource.Start(ignoringCase(2)(args))
}

func splitPart(site *builtin.Site) builtin.Kernel {
	split := extension.Borrow(site, builtin.Named("regexp_split_to_array"), allText(3)...)
	return builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		array, err := split(args[0], quoted(args[1]), vector.StringValue("i"))
		if err != nil {
			return vector.Null, err
		}
		if parts, n := types.ReadArray(array).Elements, int(args[2].Word); n >= 1 && n <= len(parts) {
			return parts[n-1], nil
		}
		return vector.Null, nil
	})(site)
}

func translate(site *builtin.Site) builtin.Kernel {
	call := extension.Borrow(site, builtin.Named("translate"), allText(3)...)
	return builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		once, err := call(args[0], vector.BytesValue(lower(args[1].Bytes)), args[2])
		if err != nil {
			return vector.Null, err
		}
		return call(once, vector.BytesValue(locale.Unicode.AppendUpper(nil, args[1].Bytes)), args[2])
	})(site)
}
