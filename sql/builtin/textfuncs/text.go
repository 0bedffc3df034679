package textfuncs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/tributarydb/tributary/sql/builtin"
	"github.com/tributarydb/tributary/sql/locale"
	"github.com/tributarydb/tributary/sql/pgerr"
	"github.com/tributarydb/tributary/sql/threshold"
	"github.com/tributarydb/tributary/sql/types"
	"github.com/tributarydb/tributary/sql/vector"
)

func init() {
	text, bytea, int4 := types.Text, types.Bytea, types.Int4
	for _, name := range []string{"length", "char_length", "character_length"} {
		builtin.Register(
			builtin.Scalar(name, int4, measureText(countCharacters), text).RunsOnShards().NeverFails().WithCost(10),
			builtin.Scalar(name, int4, measureText(func(b []byte) int { return countCharacters(types.TrimPadding(b)) }), types.Bpchar).RunsOnShards().NeverFails().WithCost(10),
		)
	}
	size := measureText(func(b []byte) int { return len(b) })
	builtin.Register(builtin.Scalar("length", int4, size, bytea).RunsOnShards().NeverFails(), builtin.Scalar("octet_length", int4, size, types.Bpchar).RunsOnShards().NeverFails())
	for _, t := range (builtin.Types{text, bytea}) {
		u := unit(t.Is(text))
		builtin.Register(
			builtin.Scalar(t.Name+"cat", t, builtin.TextInto(appendAll), t, t).WithOp("||").RunsOnShards().NeverFails().WithCost(10),
			builtin.Scalar("octet_length", int4, size, t).RunsOnShards().NeverFails(),
			builtin.Scalar("bit_length", int4, measureText(func(b []byte) int { return 8 * len(b) }), t).RunsOnShards().NeverFails(),
			builtin.Scalar("position", int4, builtin.PerRow(u.position), t, t).MatchingText().RunsOnShards().NeverFails().WithCost(10),
		)
		for _, name := range []string{"substring", "substr"} {
			builtin.Register(
				builtin.Scalar(name, t, partOfText(u.substring), t, int4).RunsOnShards().NeverFails().WithCost(10),
				builtin.Scalar(name, t, partOfText(u.substring), t, int4, int4).RunsOnShards().WithCost(10), // the length may be negative
			)
		}
		builtin.RegisterOptional(builtin.Scalar("overlay", t, builtin.TextInto(u.overlay), t, t, int4, int4).WithCost(10), 3)
		required, oneSided := 2, uint8(14)
		if t.Is(text) {
			required, oneSided = 1, 0
		}
		builtin.RegisterOptional(builtin.Scalar("btrim", t, u.trim(true, true), t, t).RunsOnShards().NeverFails().WithCost(10), required)
		builtin.RegisterOptional(builtin.Scalar("ltrim", t, u.trim(true, false), t, t).RunsOnShards().AvailableSince(oneSided).NeverFails().WithCost(10), required)
		builtin.RegisterOptional(builtin.Scalar("rtrim", t, u.trim(false, true), t, t).RunsOnShards().AvailableSince(oneSided).NeverFails().WithCost(10), required)
	}
	builtin.RegisterOptional(builtin.Scalar("lpad", text, padText(true), text, int4, text).RunsOnShards().WithCost(10), 2)
	builtin.RegisterOptional(builtin.Scalar("rpad", text, padText(false), text, int4, text).RunsOnShards().WithCost(10), 2)
	startsWith := builtin.Scalar("starts_with", types.Bool, builtin.PerRow(func(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
		return vector.BoolValue(bytes.HasPrefix(args[0].Bytes, args[1].Bytes)), nil
	}), text, text).MatchingText().RunsOnShards().NeverFails().WithCost(5)
	builtin.Register(
		startsWith.WithOp("^@"),
		builtin.Scalar("lower", text, mapCase(locale.Ctype.AppendLower), text).WithCtypes().RunsOnShards().NeverFails().WithCost(10),
		builtin.Scalar("upper", text, mapCase(locale.Ctype.AppendUpper), text).WithCtypes().RunsOnShards().NeverFails().WithCost(10),
		builtin.Scalar("initcap", text, mapCase(locale.Ctype.AppendInitcap), text).WithCtypes().RunsOnShards().NeverFails().WithCost(10),
		builtin.Scalar("reverse", text, builtin.MapBytes(appendReversed), text).RunsOnShards().NeverFails().WithCost(10),
		builtin.Scalar("strpos", int4, builtin.PerRow(inCharacters.position), text, text).MatchingText().RunsOnShards().NeverFails().WithCost(10),
		builtin.Scalar("left", text, partOfText(leftText), text, int4).RunsOnShards().NeverFails().WithCost(10),
		builtin.Scalar("right", text, partOfText(rightText), text, int4).RunsOnShards().NeverFails().WithCost(10),
		builtin.Scalar("replace", text, builtin.TextInto(replaceText), text, text, text).MatchingText().RunsOnShards().NeverFails().WithCost(10),
		builtin.Scalar("translate", text, builtin.TextInto(translateText), text, text, text).RunsOnShards().NeverFails().WithCost(10),
		builtin.Scalar("repeat", text, builtin.TextInto(repeatText), text, int4).RunsOnShards().WithCost(10),
		builtin.Scalar("split_part", text, partOfText(splitPart), text, text, int4).MatchingText().RunsOnShards().AvailableSince(14).WithCost(10),
		builtin.Scalar("ascii", int4, measureText(firstCodePoint), text).RunsOnShards().NeverFails(),
		builtin.Scalar("chr", text, builtin.TextInto(appendCodePoint), int4),
	)
}

// longText is the length from which even one pass over each row is worth interrupting.
var longText = threshold.Of(64<<10, 4)

func measureText(f func([]byte) int) builtin.Impl {
	return func(site *builtin.Site) builtin.Kernel {
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
			for _, i := range rows {
				text := args[0].Bytes(i)
				out.Words[i] = int64(f(text))
				if len(text) >= longText && site.Interrupted() != nil {
					return site.Interrupted()
				}
			}
			return nil
		}
	}
}

// partOfText is the Impl of a function that cuts a part out of its first argument, given row i of all of them.
func partOfText(cut func(text []byte, args []*vector.Vector, i int32) ([]byte, error)) builtin.Impl {
	return func(site *builtin.Site) builtin.Kernel {
		return func(out *vector.Vector, args []*vector.Vector, rows []int32) error {
			for _, i := range rows {
				text := args[0].Bytes(i)
				part, err := cut(text, args, i)
				if err != nil {
					return err
				} else if len(text) < longText && len(out.Heap) < vector.Large/2 {
					out.SetBytes(i, part)
				} else if err := cmp.Or(site.Interrupted(), builtin.Store(site.Session, out, i, vector.BytesValue(part))); err != nil {
					return err
				}
			}
			return nil
		}
	}
}

func appendAll(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	dst, err := site.Grow(dst, int64(len(args[0].Bytes)+len(args[1].Bytes)))
	if err != nil {
		return nil, err
	}
	return append(append(dst, args[0].Bytes...), args[1].Bytes...), nil
}

// unit is what positions count: the characters of text, or the bytes of bytea.
type unit bool

const inCharacters unit = true

func (u unit) count(b []byte) int64 {
	if u == inCharacters {
		return int64(countCharacters(b))
	}
	return int64(len(b))
}

// countCharacters takes valid UTF-8. It leaves out the bytes 10xxxxxx, which continue a character, eight at a time.
func countCharacters(text []byte) int {
	const tops = 0x8080808080808080
	count := len(text)
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		count -= bits.OnesCount64(word &^ (word << 1) & tops)
	}
	for _, b := range text {
		count -= builtin.OneIf(!utf8.RuneStart(b))
	}
	return count
}

// split cuts b after n units.
func (u unit) split(b []byte, n int64) (head, tail []byte) {
	at := int(min(max(n, 0), int64(len(b))))
	if u == inCharacters {
		at = types.CharOffset(b, at)
	}
	return b[:at], b[at:]
}

var errSubstringLength = pgerr.New(pgerr.SubstringError, "negative substring length not allowed")

func (u unit) substring(text []byte, args []*vector.Vector, i int32) ([]byte, error) {
	skip := args[1].Words[i] - 1
	_, rest := u.split(text, skip)
	if len(args) > 2 {
		if args[2].Words[i] < 0 {
			return nil, errSubstringLength
		}
		rest, _ = u.split(rest, args[2].Words[i]+min(skip, 0))
	}
	return rest, nil
}

func (u unit) position(_ *builtin.Site, args []vector.Value) (vector.Value, error) {
	before, _, found := bytes.Cut(args[0].Bytes, args[1].Bytes)
	return vector.IntValue((u.count(before) + 1) * vector.BoolWord(found)), nil
}

func (u unit) overlay(dst []byte, _ *builtin.Site, args []vector.Value) ([]byte, error) {
	start := args[2].Word
	end := start + builtin.WordOr(args, 3, u.count(args[1].Bytes))
	switch {
	case start <= 0:
		return nil, errSubstringLength
	case end != int64(int32(end)):
		return nil, builtin.ErrIntRange(types.Int4)
	}
	head, _ := u.split(args[0].Bytes, start-1)
	_, tail := u.split(args[0].Bytes, end-1)
	return append(append(append(dst, head...), args[1].Bytes...), tail...), nil
}

func (u unit) trim(left, right bool) builtin.Impl {
	return builtin.PerRow(func(site *builtin.Site, args []vector.Value) (vector.Value, error) {
		b, set := args[0].Bytes, vector.ViewString(builtin.TextOr(args, 1, " "))
		if len(set) == 1 { // ASCII, if it is text, and so no part of another character
			for left && len(b) > 0 && b[0] == set[0] {
				b = b[1:]
			}
			for right && len(b) > 0 && b[len(b)-1] == set[0] {
				b = b[:len(b)-1]
			}
			return vector.BytesValue(b), nil
		}
		trims := func(piece []byte) bool {
			return bytes.Contains(set, piece) && (len(set) < longText/64 || site.Interrupted() == nil)
		}
		for left && len(b) > 0 {
			first, rest := u.split(b, 1)
			if !trims(first) {
				break
			}
			b = rest
		}
		for right && len(b) > 0 {
			last := len(b) - 1
			for u == inCharacters && last > 0 && !utf8.RuneStart(b[last]) {
				last--
			}
			if !trims(b[last:]) {
				break
			}
			b = b[:last]
		}
		return vector.BytesValue(b), site.Interrupted()
	})
}

func leftText(text []byte, args []*vector.Vector, i int32) ([]byte, error) {
	n := args[1].Words[i]
	if n < 0 {
		n += inCharacters.count(text)
	}
	head, _ := inCharacters.split(text, n)
	return head, nil
}

func rightText(text []byte, args []*vector.Vector, i int32) ([]byte, error) {
	skip := -args[1].Words[i]
	if skip <= 0 {
		skip += inCharacters.count(text)
	}
	_, tail := inCharacters.split(text, skip)
	return tail, nil
}

// appendRepeated appends n copies of b.
func appendRepeated(dst, b []byte, n int64) []byte {
	start, size := len(dst), len(b)*int(max(n, 0))
	dst = slices.Grow(dst, size)[:start+size]
	for done := copy(dst[start:], b); done < size; {
		done += copy(dst[start+done:], dst[start:start+done])
	}
	return dst
}

// lengthWord counts toward the size of a value in PostgreSQL.
const lengthWord = 4

func repeatText(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	dst, err := site.Grow(dst, int64(len(args[0].Bytes))*args[1].Word+lengthWord)
	if err != nil {
		return nil, err
	}
	return appendRepeated(dst, args[0].Bytes, args[1].Word), nil
}

var oneSpace = []byte{' '}

func padText(left bool) builtin.Impl {
	return builtin.TextInto(func(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
		width, fill := args[1].Word, oneSpace
		if len(args) > 2 {
			fill = args[2].Bytes
		}
		text, _ := inCharacters.split(args[0].Bytes, width)
		missing, period := width-inCharacters.count(text), inCharacters.count(fill)
		switch {
		case missing <= 0 || period == 0:
			return append(dst, text...), nil
		case width*utf8.UTFMax > vector.MaxBytes-lengthWord:
			return nil, builtin.ErrTooLong
		}
		dst, err := site.Grow(dst, int64(len(text))+missing/period*int64(len(fill))+min(int64(len(fill)), missing%period*utf8.UTFMax))
		if err != nil {
			return nil, err
		}
		part, _ := inCharacters.split(fill, missing%period)
		if left {
			return append(append(appendRepeated(dst, fill, missing/period), part...), text...), nil
		}
		return append(appendRepeated(append(dst, text...), fill, missing/period), part...), nil
	})
}

func mapCase(convert func(c locale.Ctype, dst, text []byte) []byte) builtin.Impl {
	return builtin.TextInto(func(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
		return convert(site.Ctype, dst, args[0].Bytes), nil
	})
}

func appendReversed(dst, src []byte) []byte {
	for len(src) > 0 {
		_, size := utf8.DecodeLastRune(src)
		dst = append(dst, src[len(src)-size:]...)
		src = src[:len(src)-size]
	}
	return dst
}

func replaceText(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	text, from, to := args[0].Bytes, args[1].Bytes, args[2].Bytes
	if len(from) == 0 {
		return append(dst, text...), nil
	}
	if growth := len(to) - len(from); growth > 0 {
		var err error
		if dst, err = site.Grow(dst, int64(len(text)+growth*bytes.Count(text, from))); err != nil {
			return nil, err
		}
	}
	for {
		before, after, found := bytes.Cut(text, from)
		dst = append(dst, before...)
		if !found {
			return dst, nil
		}
		dst, text = append(dst, to...), after
	}
}

func translateText(dst []byte, site *builtin.Site, args []vector.Value) ([]byte, error) {
	from, to, ctx := args[1].Bytes, args[2].Bytes, site.Session.Context()
	for _, r := range args[0].Text() {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		at := bytes.IndexRune(from, r)
		if at < 0 {
			dst = utf8.AppendRune(dst, r)
			continue
		}
		_, rest := inCharacters.split(to, inCharacters.count(from[:at]))
		replacement, _ := inCharacters.split(rest, 1)
		dst = append(dst, replacement...)
	}
	return dst, nil
}

func splitPart(text []byte, args []*vector.Vector, i int32) ([]byte, error) {
	separator, n := args[1].Bytes(i), args[2].Words[i]
	switch {
	case n == 0:
		return nil, pgerr.New(pgerr.InvalidParameterValue, "field position must not be zero")
	case len(separator) == 0:
		return text[:len(text)*builtin.OneIf(n == 1 || n == -1)], nil
	case n < 0:
		n += int64(bytes.Count(text, separator)) + 2
	}
	for ; n > 0 && len(text) > 0; n-- {
		var field []byte
		field, text, _ = bytes.Cut(text, separator)
		if n == 1 {
			return field, nil
		}
	}
	return nil, nil
}

func firstCodePoint(text []byte) int {
	r, size := utf8.DecodeRune(text)
	return int(r) * builtin.OneIf(size > 0)
}

func appendCodePoint(dst []byte, _ *builtin.Site, args []vector.Value) ([]byte, error) {
	switch n := args[0].Word; {
	case n < 0:
		return nil, pgerr.New(pgerr.InvalidParameterValue, "character number must be positive")
	case n == 0:
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "null character not permitted")
	case n > utf8.MaxRune:
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "requested character too large for encoding: %d", n)
	case !utf8.ValidRune(rune(n)):
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "requested character not valid for encoding: %d", n)
	}
	return utf8.AppendRune(dst, rune(args[0].Word)), nil
}
