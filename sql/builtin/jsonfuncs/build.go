package jsonfuncs

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/datetime"
	"github.com/tributarydb/tributary/sql/internal/jsonb"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions that make documents of SQL values. They write text, which for jsonb is then parsed.

func init() {
	texts := builtin.ArrayType(types.Text)
	for _, t := range (builtin.Types{types.JSON, types.JSONB}) {
		stable := func(name string, write builtin.AppendFunc, args ...types.Type) builtin.Function {
			return builtin.Scalar(name, t, writingJSON(write), args...).PrintsArguments().WithVolatility(builtin.Stable).WithCost(200)
		}
		builtin.Register(
			stable("to_"+t.Name, toJSON, types.AnyElement),
			stable(t.Name+"_build_array", buildArray),
			stable(t.Name+"_build_array", buildArray, types.Any).WithVariadic().NotStrict(),
			stable(t.Name+"_build_object", buildObject),
			stable(t.Name+"_build_object", buildObject, types.Any).WithVariadic().NotStrict(),
			builtin.Collecting(t.Name+"_agg", t, addElement, enclose("[", "]"), types.AnyElement).PrintsArguments().WithVolatility(builtin.Stable),
			builtin.Collecting(t.Name+"_object_agg", t, addMember, enclose("{ ", " }"), types.Any, types.Any).PrintsArguments().WithVolatility(builtin.Stable),
		)
		builtin.RegisterOptional(builtin.Scalar(t.Name+"_object", t, writingJSON(objectOfArrays), texts, texts).WithCost(200), 1)
	}
	builtin.RegisterOptional(builtin.Scalar("row_to_json", types.JSON, builtin.TextInto(toJSON), types.Record, types.Bool).WithVolatility(builtin.Stable).WithCost(200), 1)
	builtin.RegisterOptional(builtin.Scalar("array_to_json", types.JSON, builtin.TextInto(toJSON), types.AnyArray, types.Bool).WithVolatility(builtin.Stable).WithCost(200), 1)
}

func writingJSON(write builtin.AppendFunc) builtin.Impl {
	return builtin.TextIntoWith(func() builtin.AppendFunc {
		var text []byte
		return func(dst []byte, site *builtin.Site, args []vector.Value) (_ []byte, err error) {
			if site.Result.Is(types.JSON) {
				return write(dst, site, args)
			}
			var size int64
			for _, arg := range args {
				size += int64(len(arg.Bytes))
			}
			if text, err = site.Grow(text[:0], min(size+size/8, vector.MaxBytes)); err != nil {
				return nil, err
			}
			if text, err = write(text, site, args); err != nil {
				return nil, err
			}
			if err := site.Session.Reserve(builtin.ParseCost(site.Result, text)); err != nil {
				return nil, err
			}
			return jsonb.Parse(dst, text)
		}
	})
}

func toJSON(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	separator := ","
	if builtin.WordOr(args, 1, 0) != 0 {
		separator = ",\n "
	}
	return appendJSON(dst, site, args[0], site.Args[0], separator), nil
}

// appendJSON appends any value. separator goes between the outermost parts of an array or a row.
func appendJSON(dst []byte, site *builtin.Site, v vector.Value, t types.Type, separator string) []byte {
	switch {
	case v.Null:
		return append(dst, "null"...)
	case t.Is(types.Bool):
		return strconv.AppendBool(dst, v.True())
	case t.Is(types.JSON) || t.Is(types.JSONB):
		return t.AppendText(dst, v, nil)
	case t.Category == types.CategoryString:
		return jsonb.AppendQuoted(dst, v.Bytes)
	case t.Elem != nil:
		return appendJSONArray(dst, site, types.ReadArray(v), t.Element(), separator)
	case t.IsRow():
		dst, before := append(dst, '{'), ""
		for field, v := range t.FieldsOf(v) {
			dst = append(jsonb.AppendQuoted(append(dst, before...), vector.ViewString(field.Name)), ':')
			dst, before = appendJSON(dst, site, v, field.Type, ","), separator
		}
		return append(dst, '}')
	case t.Is(types.Date) || t.Is(types.Timestamp) || t.Is(types.Timestamptz):
		return append(appendXSDTime(append(dst, '"'), site, v, t), '"')
	}
	if cast := builtin.FindCast(t, types.JSON); cast != nil && cast.Extension != "" {
		if document, err := site.Caller(cast)(v); err == nil { // it fails only if the statement must stop
			return append(dst, document.Bytes...)
		}
	}
	start := len(dst)
	dst = t.AppendText(dst, v, site.Session.Format())
	if t.Category == types.CategoryNumeric && !t.Is(types.OIDType) && !t.IsReg() && jsonb.IsNumber(dst[start:]) {
		return dst
	}
	return quoteJSONTail(dst, start)
}

// quoteJSONTail makes a JSON string of dst[start:].
func quoteJSONTail(dst []byte, start int) []byte {
	end := len(dst)
	dst = jsonb.AppendQuoted(dst, dst[start:])
	return append(dst[:start], dst[end:]...)
}

// appendXSDTime appends the ISO form with a T, and with the minutes of an offset even if they are zero.
func appendXSDTime(dst []byte, site *builtin.Site, v vector.Value, t types.Type) []byte {
	start, format := len(dst), *site.Session.Format()
	format.Time.Style = datetime.StyleISO
	dst = t.AppendText(dst, v, &format)
	space := bytes.IndexByte(dst[start:], ' ')
	if space < 0 || t.Is(types.Date) {
		return dst
	}
	dst[start+space] = 'T'
	if end := len(bytes.TrimSuffix(dst, []byte(" BC"))); t.Is(types.Timestamptz) && dst[end-3] != ':' {
		dst = slices.Insert(dst, end, ':', '0', '0')
	}
	return dst
}

func appendJSONArray(dst []byte, site *builtin.Site, a types.Array, t types.Type, separator string) []byte {
	switch {
	case len(a.Elements) == 0:
		return append(dst, "[]"...)
	case len(a.Dimensions) == 0:
		return appendJSON(dst, site, a.Elements[0], t, ",")
	}
	before := "["
	for part := range slices.Chunk(a.Elements, len(a.Elements)/int(a.Dimensions[0].Length)) {
		dst = appendJSONArray(append(dst, before...), site, types.Array{Dimensions: a.Dimensions[1:], Elements: part}, t, ",")
		before = separator
	}
	return append(dst, ']')
}

func buildArray(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	dst, separator := append(dst, '['), ""
	for i, v := range args {
		dst = appendJSON(append(dst, separator...), site, v, site.Args[i], ",")
		separator = ", "
	}
	return append(dst, ']'), nil
}

func structured(t types.Type) bool { return t.Elem != nil || t.IsRow() }

var errNullKey = pgerr.New(pgerr.NullValueNotAllowed, "null value not allowed for object key")

// appendMember appends arguments i and i+1 as a key and its value.
func appendMember(dst []byte, site *builtin.Site, args []vector.Value, i int) ([]byte, error) {
	switch t := site.Args[i]; {
	case args[i].Null:
		return dst, errNullKey
	case structured(t) || t.Is(types.JSON) || t.Is(types.JSONB):
		return dst, errJSONArgument("key value must be scalar, not array, composite, or json")
	}
	start := len(dst)
	if dst = appendJSON(dst, site, args[i], site.Args[i], ""); dst[start] != '"' {
		dst = quoteJSONTail(dst, start)
	}
	return appendJSON(append(dst, " : "...), site, args[i+1], site.Args[i+1], ","), nil
}

func buildObject(dst []byte, site *builtin.Site, args []vector.Value) (_ []byte, err error) {
	if len(args)%2 != 0 {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "argument list must have even number of elements").
			WithHint("The arguments of %s_build_object() must consist of alternating keys and values.", site.Result.Name)
	}
	dst, separator := append(dst, '{'), ""
	for i := 0; i < len(args) && err == nil; i, separator = i+2, ", " {
		if args[i].Null && site.Result.Is(types.JSONB) {
			return nil, errJSONArgument("argument %d: key must not be null", i+1)
		}
		dst, err = appendMember(append(dst, separator...), site, args, i)
	}
	return append(dst, '}'), err
}

// objectOfArrays takes keys and values in turn from one array, or from one each.
func objectOfArrays(dst []byte, site *builtin.Site, args []vector.Value) (_ []byte, err error) {
	first, last := types.ReadArray(args[0]), types.ReadArray(args[len(args)-1])
	switch dimensions := len(first.Dimensions); {
	case dimensions > 3-len(args) || dimensions != len(last.Dimensions):
		return nil, builtin.ErrSubscriptCount
	case len(first.Elements) != len(last.Elements):
		return nil, builtin.ErrSubscript("mismatched array dimensions")
	case dimensions == 2 && first.Dimensions[1].Length != 2:
		return nil, builtin.ErrSubscript("array must have two columns")
	case len(args) == 1 && len(first.Elements)%2 != 0:
		return nil, builtin.ErrSubscript("array must have even number of elements")
	}
	pairs := &builtin.Site{Args: builtin.Types{types.Text, types.Text}, Session: site.Session}
	dst, separator, stride := append(dst, '{'), "", 3-len(args)
	for i := 0; i < len(first.Elements) && err == nil; i, separator = i+stride, ", " {
		dst, err = appendMember(append(dst, separator...), pairs, []vector.Value{first.Elements[i], last.Elements[i+stride-1]}, 0)
	}
	return append(dst, '}'), err
}

// The aggregates put a separator ahead of every row, so that partial results can be concatenated.
const aggregateSeparator, aggregateLineBreak = ", ", "\n "

func addElement(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	dst = append(dst, aggregateSeparator...)
	if structured(site.Args[0]) && !args[0].Null {
		dst = append(dst, aggregateLineBreak...)
	}
	return toJSON(dst, site, args)
}

func addMember(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	if args[0].Null && site.Result.Is(types.JSONB) {
		return dst, errJSONArgument("field name must not be null")
	}
	return appendMember(append(dst, aggregateSeparator...), site, args, 0)
}

func enclose(opening, closing string) builtin.FinishFunc {
	return func(site *builtin.Site, collected []byte) (vector.Value, error) {
		collected = collected[len(aggregateSeparator):]
		if structured(site.Args[0]) {
			collected = bytes.TrimPrefix(collected, []byte(aggregateLineBreak))
		}
		return site.Result.ParseText(slices.Concat([]byte(opening), collected, []byte(closing)), nil)
	}
}
