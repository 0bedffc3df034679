package catalogs

import (
	"strings"

	"github.com/tributarydb/tributary/exec/internal/syscat"
	"github.com/tributarydb/tributary/sql/catalog"
	"github.com/tributarydb/tributary/sql/parser"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	syscat.DefineFunction("pg_cancel_backend(int4) bool volatile", func(c syscat.Call) (vector.Value, error) {
		found, err := c.Live().Signal(int32(c.Args[0].Word), false)
		return vector.BoolValue(found), err
	})
	syscat.DefineFunction("pg_terminate_backend(int4, int8?) bool volatile", func(c syscat.Call) (vector.Value, error) {
		found, err := c.Live().Signal(int32(c.Args[0].Word), true)
		return vector.BoolValue(found), err
	})
	syscat.DefineFunction("pg_my_temp_schema() oid", func(c syscat.Call) (vector.Value, error) {
		if schema := c.Names().Schema("pg_temp"); schema != nil {
			return syscat.OIDValue(schema.OID), nil
		}
		return vector.IntValue(0), nil
	})
	syscat.DefineFunction("pg_is_other_temp_schema(oid) bool", func(c syscat.Call) (vector.Value, error) {
		schema := syscat.Object[*catalog.Schema](c)
		return vector.BoolValue(schema != nil && schema.Temporary && schema.OID != c.Names().TempSchema), nil
	})
	syscat.DefineFunction("pg_sequence_last_value(regclass) int8 volatile", func(c syscat.Call) (vector.Value, error) {
		if sequence := syscat.Object[*catalog.Sequence](c); sequence != nil {
			last, called := c.Live().SequencePosition(sequence)
			return vector.Value{Word: last, Null: !called}, nil
		}
		return vector.Null, nil
	})
	syscat.DefineFunction("pg_relation_is_updatable(regclass, bool) int4", func(c syscat.Call) (vector.Value, error) {
		const everyCommand = 28 // a bit each for UPDATE, INSERT and DELETE
		switch table := syscat.Object[*catalog.Table](c); {
		case table == nil || table.BuiltIn() || table.Kind == catalog.Composite || table.Relkind() == catalog.Materialized:
			return vector.IntValue(0), nil
		case table.View != nil:
			obstacle, err := c.Binder().WriteObstacle(table)
			return vector.IntValue(everyCommand * vector.BoolWord(obstacle == "")), err
		}
		return vector.IntValue(everyCommand), nil
	})
	syscat.DefineFunction("pg_encoding_to_char(int4) name", func(c syscat.Call) (vector.Value, error) {
		return vector.StringValue(encodings[c.Args[0].Word]), nil
	})
	syscat.DefineFunction("pg_char_to_encoding(name) int4", func(c syscat.Call) (vector.Value, error) {
		for number, called := range encodings {
			if strings.EqualFold(called, strings.ReplaceAll(c.Args[0].Text(), "-", "")) {
				return vector.IntValue(number), nil
			}
		}
		return vector.IntValue(-1), nil
	})
	syscat.DefineTextFunction("pg_client_encoding() name", func(c syscat.Call) (string, error) { return c.Setting("client_encoding") })
	syscat.DefineConstant(vector.StringValue(encodings[utf8Encoding]), "getdatabaseencoding() name")
	syscat.DefineConstant(vector.StringValue(""), "pg_tablespace_location(oid) text")
	syscat.DefineConstant(vector.BoolValue(false), "pg_jit_available() bool")
	syscat.DefineTableFunction("pg_options_to_table(_text) record", "option_name text, option_value text", optionsTable)
	syscat.DefineTableFunction("pg_get_keywords() record", "word text, catcode char, barelabel bool, catdesc text, baredesc text", keywordsTable)
	syscat.DefineTableFunction("_pg_expandarray(anyarray) record", "x anyelement, n int4", func(c syscat.Call) (values []vector.Value, _ error) {
		for element := range types.Elements(c.Args[0]) {
			values = append(values, element, vector.IntValue(int64(len(values)/2+1)))
		}
		return values, nil
	})
}

var encodings = map[int64]string{0: "SQL_ASCII", utf8Encoding: "UTF8", 8: "LATIN1", 16: "LATIN9", 24: "WIN1252"}

func optionsTable(c syscat.Call) (values []vector.Value, _ error) {
	for option := range types.Elements(c.Args[0]) {
		called, value, given := strings.Cut(option.Text(), "=")
		values = append(values, vector.StringValue(called), vector.Value{Bytes: []byte(value), Null: !given})
	}
	return values, nil
}

var keywordCategories = map[byte]string{
	'U': "unreserved", 'C': "unreserved (cannot be function or type name)", 'T': "reserved (can be function or type name)", 'R': "reserved",
}

func keywordsTable(syscat.Call) (values []vector.Value, _ error) {
	for _, k := range parser.Keywords() {
		label := "requires AS"
		if k.BareLabel {
			label = "can be bare label"
		}
		values = append(values, vector.StringValue(k.Word), vector.IntValue(int64(k.Category)), vector.BoolValue(k.BareLabel),
			vector.StringValue(keywordCategories[k.Category]), vector.StringValue(label))
	}
	return values, nil
}
