package builtin

import (
	"bytes"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/tributarydb/tributary/sql/decimal"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Version is what version() returns. Clients read PostgreSQL's version from its start.
const Version = "PostgreSQL 16.4 (Tributary) on " + runtime.GOARCH + "-" + runtime.GOOS

func init() {
	text, name, boolean := types.Text, types.Name, types.Bool
	fact := func(function string, result types.Type, f func(Session) vector.Value) {
		register(scalar(function, result, perRow(func(site *Site, _ []vector.Value) (vector.Value, error) {
			return f(site.Session), nil
		})).withVolatility(Stable))
	}
	fact("version", text, func(Session) vector.Value { return vector.StringValue(Version) })
	fact("current_database", name, func(s Session) vector.Value { return vector.StringValue(s.Identity().Database) })
	fact("current_user", name, func(s Session) vector.Value { return vector.StringValue(s.Identity().User) })
	fact("session_user", name, func(s Session) vector.Value { return vector.StringValue(s.Identity().SessionUser) })
	fact("current_schema", name, currentSchema)
	fact("pg_backend_pid", types.Int4, func(s Session) vector.Value { return vector.IntValue(int64(s.Identity().PID)) })
	registerOptional(scalar("current_setting", text, perRow(currentSetting), text, boolean).withVolatility(Stable), 1)
	registerOptional(volatileRow("setval", types.Int8, setSequence, types.Regclass, types.Int8, boolean).onSequence(), 2)
	configure := volatileRow("set_config", text, setConfig, text, text, boolean).calledOnNull()
	configure.Configures = true
	register(
		configure,
		volatileRow("pg_sleep", types.Void, sleepSeconds, types.Float8),
		volatileRow("nextval", types.Int8, readSequence(Session.NextValue), types.Regclass).onSequence(),
		volatileRow("currval", types.Int8, readSequence(Session.CurrentValue), types.Regclass).onSequence(),
		volatileRow("lastval", types.Int8, lastSequenceValue),
		scalar("pg_get_serial_sequence", text, perRow(serialSequence), text, text).withVolatility(Stable),
		scalar("pg_typeof", types.Regtype, perRow(typeOfArgument), types.Any).withVolatility(Stable).calledOnNull(),
		scalar("num_nulls", types.Int4, countNulls(true), types.Any).variadic().calledOnNull(),
		scalar("num_nonnulls", types.Int4, countNulls(false), types.Any).variadic().calledOnNull(),
		scalar("pg_size_pretty", text, textInto(prettySize), types.Int8),
		scalar("pg_size_pretty", text, textInto(prettySize), types.Numeric),
	)
}

func volatileRow(name string, result types.Type, f rowFunc, args ...types.Type) Function {
	return scalar(name, result, perRow(f), args...).withVolatility(Volatile)
}

func currentSchema(s Session) vector.Value {
	if path := s.SearchPath(false); len(path) > 0 {
		return vector.StringValue(path[0])
	}
	return vector.Null
}

func currentSetting(site *Site, args []vector.Value) (vector.Value, error) {
	value, err := site.Session.Setting(string(args[0].Bytes))
	if missingOK := wordOr(args, 1, 0) != 0; missingOK && pgerr.Is(err, pgerr.UndefinedObject) {
		return vector.Null, nil
	}
	return vector.StringValue(value), err
}

func setConfig(site *Site, args []vector.Value) (vector.Value, error) {
	switch {
	case args[0].Null:
		return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "SET requires parameter name")
	case args[1].Null && !bytes.ContainsRune(args[0].Bytes, '.'):
		// NULL resets a setting, which for a custom one means the empty string.
		return vector.Null, pgerr.Unsupported("resetting a setting with set_config")
	}
	value, err := site.Session.SetSetting(string(args[0].Bytes), string(args[1].Bytes), args[2].True())
	return vector.StringValue(value), err
}

func sleepSeconds(site *Site, args []vector.Value) (vector.Value, error) {
	if seconds := args[0].Float(); seconds > 0 {
		return vector.Value{}, site.Session.Sleep(time.Duration(min(seconds, math.MaxInt32) * float64(time.Second)))
	}
	return vector.Value{}, nil
}

func readSequence(read func(Session, types.OID) (int64, error)) rowFunc {
	return func(site *Site, args []vector.Value) (vector.Value, error) {
		n, err := read(site.Session, types.OID(args[0].Word))
		return vector.IntValue(n), err
	}
}

func lastSequenceValue(site *Site, _ []vector.Value) (vector.Value, error) {
	n, err := site.Session.LastValue()
	return vector.IntValue(n), err
}

func setSequence(site *Site, args []vector.Value) (vector.Value, error) {
	return args[1], site.Session.SetValue(types.OID(args[0].Word), args[1].Word, wordOr(args, 2, 1) != 0)
}

func serialSequence(site *Site, args []vector.Value) (vector.Value, error) {
	table, err := site.Session.RelationOID(string(args[0].Bytes))
	if err != nil {
		return vector.Null, err
	}
	name, found, err := site.Session.SerialSequence(table, string(args[1].Bytes))
	return vector.Value{Bytes: []byte(name), Null: !found}, err
}

func typeOfArgument(site *Site, _ []vector.Value) (vector.Value, error) {
	return vector.IntValue(int64(site.Args[0].ID())), nil
}

func countNulls(null bool) Impl {
	return perRow(func(_ *Site, args []vector.Value) (count vector.Value, _ error) {
		for _, arg := range args {
			count.Word += vector.BoolWord(arg.Null == null)
		}
		return count, nil
	})
}

// prettySize picks the first unit in which the size is below 10240.
func prettySize(dst []byte, site *Site, args []vector.Value) ([]byte, error) {
	size := args[0]
	if site.Args[0].Is(types.Int8) {
		size = decimal.FromInt64(size.Word)
	}
	var c calculation
	shown, unit := size, "bytes"
	for i, larger := range [...]string{"kB", "MB", "GB", "TB", "PB"} {
		if decimal.Compare(decimal.Abs(shown), decimal.FromInt64(10240)) < 0 {
			break
		}
		halves := c.apply(decimal.DivTrunc, size, decimal.FromInt64(512<<(10*i)))
		halves = c.apply(decimal.Add, halves, decimal.FromInt64(int64(decimal.Sign(size))))
		shown, unit = c.apply(decimal.DivTrunc, halves, decimal.FromInt64(2)), larger
	}
	return fmt.Appendf(decimal.Append(dst, shown), " %s", unit), c.err
}
