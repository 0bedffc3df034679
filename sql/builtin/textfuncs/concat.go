package textfuncs

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/quote"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

// This file has the functions that turn values of any type into text.

func init() {
	text := types.Text
	stable := func(name string, f builtin.AppendFunc, args ...types.Type) builtin.Function {
		return builtin.Scalar(name, text, builtin.TextInto(f), args...).WithVolatility(builtin.Stable).WithCost(25)
	}
	builtin.Register(
		stable("textanycat", concatCasts, text, types.AnyNonArray).WithOp("||").PrintsArguments().NeverFails(),
		stable("anytextcat", concatCasts, types.AnyNonArray, text).WithOp("||").PrintsArguments().NeverFails(),
		stable("concat", concatOutputs(0), types.Any).WithVariadic().PrintsArguments().NotStrict().NeverFails(),
		stable("concat_ws", concatOutputs(1), text, types.Any).WithVariadic().PrintsArguments().NotStrict().NeverFails(),
		stable("format", formatText, text, types.Any).WithVariadic().NotStrict(),
		stable("format", formatText, text).NotStrict(),
		stable("quote_literal", quoteValue, types.AnyElement).NeverFails(),
		stable("quote_nullable", quoteValue, types.AnyElement).NotStrict().NeverFails(),
		builtin.Scalar("quote_literal", text, builtin.TextInto(quoteValue), text).NeverFails().WithCost(25),
		builtin.Scalar("quote_nullable", text, builtin.TextInto(quoteValue), text).NotStrict().NeverFails().WithCost(25),
		builtin.Scalar("quote_ident", text, builtin.MapBytes(func(dst, name []byte) []byte { return append(dst, quote.QuoteIdent(string(name))...) }), text).NeverFails().WithCost(25),
	)
}

// appendOutput appends argument i as a client would see it.
func appendOutput(dst []byte, site *builtin.Site, args []vector.Value, i int) []byte {
	if site.Args[i].Category == types.CategoryString {
		return append(dst, args[i].Bytes...)
	}
	return site.Args[i].AppendText(dst, args[i], site.Session.Format())
}

// appendCast appends argument i cast to text, which for two types is not their output.
func appendCast(dst []byte, site *builtin.Site, args []vector.Value, i int) []byte {
	switch t := site.Args[i]; {
	case t.Is(types.Bool):
		return strconv.AppendBool(dst, args[i].True())
	case t.Is(types.Bpchar):
		return append(dst, types.TrimPadding(args[i].Bytes)...)
	}
	return appendOutput(dst, site, args, i)
}

func concatCasts(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	return appendCast(appendCast(dst, site, args, 0), site, args, 1), nil
}

// concatOutputs joins the arguments from first on. If that is 1, argument 0 separates them.
func concatOutputs(first int) builtin.AppendFunc {
	return func(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
		if first > 0 && args[0].Null {
			return nil, builtin.ErrNullResult
		}
		var separator []byte
		for i, start := first, len(dst); i < len(args); i++ {
			if args[i].Null {
				continue
			}
			if dst = appendOutput(append(dst, separator...), site, args, i); len(dst)-start > vector.MaxBytes {
				return nil, builtin.ErrTooLong
			}
			if first > 0 {
				separator = args[0].Bytes
			}
		}
		return dst, nil
	}
}

func quoteValue(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	if args[0].Null {
		return append(dst, "NULL"...), nil
	}
	return quoteTail(appendCast(dst, site, args, 0), len(dst), quote.QuoteLiteral), nil
}

// quoteTail replaces text[start:] with its quoted form.
func quoteTail(text []byte, start int, quoted func(string) string) []byte {
	return append(text[:start], quoted(string(text[start:]))...)
}

// formatter reads the specifiers of format(): %[position$][-][width]type.
type formatter struct {
	site *builtin.Site
	args []vector.Value
	rest []byte
	last int // the argument used last
	err  error
}

const percentHint = `For a single "%%" use "%%%%".`

var errFormatNumber = pgerr.New(pgerr.NumericValueOutOfRange, "number is out of range")

func formatText(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	if args[0].Null {
		return nil, builtin.ErrNullResult
	}
	f := formatter{site: site, args: args, rest: args[0].Bytes}
	for start := len(dst); f.err == nil; {
		literal, rest, found := bytes.Cut(f.rest, []byte{'%'})
		dst, f.rest = append(dst, literal...), rest
		if !found {
			break
		}
		if f.accept('%') {
			dst = append(dst, '%')
		} else {
			dst = f.appendSpecifier(dst, start+vector.MaxBytes)
		}
	}
	return dst, f.err
}

func (f *formatter) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

func (f *formatter) accept(c byte) bool {
	if len(f.rest) == 0 {
		f.fail(pgerr.New(pgerr.InvalidParameterValue, "unterminated format() type specifier").WithHint(percentHint))
	}
	found := len(f.rest) > 0 && f.rest[0] == c
	f.rest = f.rest[builtin.OneIf(found):]
	return found
}

func (f *formatter) number() (n int, found bool) {
	for ; len(f.rest) > 0 && f.rest[0]-'0' < 10; f.rest = f.rest[1:] {
		n, found = n*10+int(f.rest[0]-'0'), true
		if n > math.MaxInt32 {
			f.fail(errFormatNumber)
		}
	}
	return n, found
}

// position reads an argument's number and its dollar sign. It returns 0, having read nothing, if there is none.
func (f *formatter) position() int {
	before := f.rest
	n, found := f.number()
	switch {
	case !found || !f.accept('$'):
		f.rest, n = before, 0
	case n == 0:
		f.fail(pgerr.New(pgerr.InvalidParameterValue, "format specifies argument 0, but arguments are numbered from 1"))
	}
	return n
}

// take makes f.last the argument at position, or the next one, and reports whether all is well.
func (f *formatter) take(position int) bool {
	f.last++
	if position > 0 {
		f.last = position
	}
	if f.last >= len(f.args) {
		f.fail(pgerr.New(pgerr.InvalidParameterValue, "too few arguments for format()"))
	}
	return f.err == nil
}

func (f *formatter) widthArgument(position int) int {
	if !f.take(position) || f.args[f.last].Null {
		return 0
	}
	width, err := types.Int4.ParseText(appendOutput(nil, f.site, f.args, f.last), nil)
	f.fail(err)
	if width.Word == math.MinInt32 {
		f.fail(errFormatNumber)
	}
	return int(width.Word)
}

func (f *formatter) appendSpecifier(dst []byte, limit int) []byte {
	position, alignLeft, widthAt := f.position(), false, 0
	for f.accept('-') {
		alignLeft = true
	}
	indirect := f.accept('*')
	if indirect {
		widthAt = f.position()
	}
	width, written := f.number()
	f.accept(0)
	if indirect && written {
		f.fail(pgerr.New(pgerr.InvalidParameterValue, `width argument position must be ended by "$"`))
	}
	kind, size := utf8.DecodeRune(f.rest)
	f.rest = f.rest[size:]
	if kind != 's' && kind != 'I' && kind != 'L' {
		f.fail(pgerr.New(pgerr.InvalidParameterValue, `unrecognized format() type specifier "%c"`, kind).WithHint(percentHint))
	}
	if indirect {
		width = f.widthArgument(widthAt)
	}
	if !f.take(position) {
		return dst
	}
	start := len(dst)
	dst, err := f.site.Grow(dst, int64(len(f.args[f.last].Bytes)))
	f.fail(err)
	if err != nil {
		return nil
	}
	dst = f.appendArgument(dst, kind)
	missing := max(max(width, -width)-utf8.RuneCount(dst[start:]), 0)
	if len(dst)+missing > limit {
		f.fail(builtin.ErrTooLong)
		return dst
	}
	padded, err := f.site.Grow(dst, int64(missing))
	f.fail(cmp.Or(err, f.site.Interrupted()))
	if f.err != nil {
		return dst
	}
	padded = appendRepeated(padded, oneSpace, int64(missing))
	if !alignLeft && width > 0 {
		copy(padded[start+missing:], padded[start:len(dst)])
		appendRepeated(padded[:start], oneSpace, int64(missing))
	}
	return padded
}

func (f *formatter) appendArgument(dst []byte, kind rune) []byte {
	if f.args[f.last].Null {
		switch kind {
		case 'L':
			return append(dst, "NULL"...)
		case 'I':
			f.fail(pgerr.New(pgerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier"))
		}
		return dst
	}
	text := appendOutput(dst, f.site, f.args, f.last)
	switch kind {
	case 'L':
		return quoteTail(text, len(dst), quote.QuoteLiteral)
	case 'I':
		return quoteTail(text, len(dst), quote.QuoteIdent)
	}
	return text
}
