package sessionfuncs

import (
	"bytes"
	"math"
	"runtime"
	"time"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// Version is what version() returns. Clients read PostgreSQL's version from its start.
const Version = "PostgreSQL 16.4 (Tributary) on " + runtime.GOARCH + "-" + runtime.GOOS

func init() {
	text, name, boolean := types.Text, types.Name, types.Bool
	fact := func(function string, result types.Type, f func(builtin.Session) vector.Value) {
		builtin.Register(builtin.Scalar(function, result, builtin.PerRow(func(site *builtin.Site, _ []vector.Value) (vector.Value, error) {
			return f(site.Session), nil
		})).WithVolatility(builtin.Stable).NeverFails())
	}
	fact("version", text, func(builtin.Session) vector.Value { return vector.StringValue(Version) })
	fact("current_database", name, func(s builtin.Session) vector.Value { return vector.StringValue(s.Identity().Database) })
	fact("current_user", name, func(s builtin.Session) vector.Value { return vector.StringValue(s.Identity().User) })
	fact("session_user", name, func(s builtin.Session) vector.Value { return vector.StringValue(s.Identity().SessionUser) })
	fact("current_schema", name, currentSchema)
	builtin.Register(builtin.Scalar("current_schemas", builtin.ArrayType(types.Name), builtin.ListedArray(func() builtin.ListFunc { return currentSchemas }), types.Bool).WithVolatility(builtin.Stable))
	fact("pg_backend_pid", types.Int4, func(s builtin.Session) vector.Value { return vector.IntValue(int64(s.Identity().PID)) })
	builtin.RegisterOptional(builtin.Scalar("current_setting", text, builtin.PerRow(currentSetting), text, boolean).WithVolatility(builtin.Stable), 1)
	builtin.RegisterOptional(builtin.VolatileOf("setval", types.Int8, setSequence, types.Regclass, types.Int8, boolean).UsingSequence(), 2)
	configure := builtin.VolatileOf("set_config", text, setConfig, text, text, boolean).NotStrict()
	configure.Configures = true
	builtin.Register(
		configure,
		builtin.VolatileOf("pg_sleep", types.Void, sleepSeconds, types.Float8),
		builtin.VolatileOf("nextval", types.Int8, readSequence(builtin.Sequences.NextValue), types.Regclass).UsingSequence(),
		builtin.VolatileOf("currval", types.Int8, readSequence(builtin.Sequences.CurrentValue), types.Regclass).UsingSequence(),
		builtin.VolatileOf("lastval", types.Int8, lastSequenceValue),
		builtin.Scalar("pg_get_serial_sequence", text, builtin.PerRow(serialSequence), text, text).WithVolatility(builtin.Stable),
	)
}

func currentSchema(s builtin.Session) vector.Value {
	if path := s.SearchPath(false); len(path) > 0 {
		return vector.StringValue(path[0])
	}
	return vector.Null
}

func currentSetting(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	value, err := site.Session.Setting(string(args[0].Bytes))
	if missingOK := builtin.WordOr(args, 1, 0) != 0; missingOK && pgerr.Is(err, pgerr.UndefinedObject) {
		return vector.Null, nil
	}
	return vector.StringValue(value), err
}

func setConfig(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	switch {
	case args[0].Null:
		return vector.Null, pgerr.New(pgerr.NullValueNotAllowed, "SET requires parameter name")
	case args[1].Null && !bytes.ContainsRune(args[0].Bytes, '.'):
		// NULL resets a setting, which for a custom one means the empty string.
		return vector.Null, pgerr.Unsupported("resetting a setting with set_config")
	}
	value, err := site.Live().SetSetting(string(args[0].Bytes), string(args[1].Bytes), args[2].True())
	return vector.StringValue(value), err
}

func sleepSeconds(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	if seconds := args[0].Float(); seconds > 0 {
		return vector.Value{}, site.Live().Sleep(time.Duration(min(seconds, math.MaxInt32) * float64(time.Second)))
	}
	return vector.Value{}, nil
}

func readSequence(read func(builtin.Sequences, types.OID) (int64, error)) builtin.RowFunc {
	return func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
		n, err := read(site.Live().Sequences(), types.OID(args[0].Word))
		return vector.IntValue(n), err
	}
}

func lastSequenceValue(site *builtin.Site, _ []vector.Value) (vector.Value, error) {
	n, err := site.Live().Sequences().LastValue()
	return vector.IntValue(n), err
}

func setSequence(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	return args[1], site.Live().Sequences().SetValue(types.OID(args[0].Word), args[1].Word, builtin.WordOr(args, 2, 1) != 0)
}

func serialSequence(site *builtin.Site, args []vector.Value) (vector.Value, error) {
	table, err := site.Session.RelationOID(string(args[0].Bytes))
	if err != nil {
		return vector.Null, err
	}
	name, found, err := site.Session.SerialSequence(table, string(args[1].Bytes))
	return vector.Value{Bytes: []byte(name), Null: !found}, err
}

func currentSchemas(dst []vector.Value, site *builtin.Site, args []vector.Value) ([]vector.Value, error) {
	for _, name := range site.Session.SearchPath(args[0].True()) {
		dst = append(dst, vector.StringValue(name))
	}
	return dst, nil
}
